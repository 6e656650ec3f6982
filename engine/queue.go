package engine

import (
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/units"
)

// queue is a queue that stores. The messages of one that is not local lie on its lanes.
type queue struct {
	q        *QueueManager
	def      *defs.Queue
	observer QueueObserver
	// depth counts locked and unconfirmed messages too.
	depth int64
	// reserved is the room that is kept for the puts of units of work.
	reserved int64
	stirred  bool
	// absent marks a dynamic queue that has not been made, or is gone, and stream the broker's queue.
	absent, stream bool
	// events are those that are enabled.
	events defs.Events

	// gate is set if it has a schedule or a rule.
	gate *gate

	// stalled are the inlets that wait for room, in turn.
	stalled   collections.FIFO[*inlet]
	fullSince time.Duration
	patience  channel.Timer

	keeping collections.Table[defs.Name, *keeping] // for a queue that is pulled from
	lanes   []*lane

	// The rest is for local queues.

	place     *place
	ready     backlog
	getters   collections.FIFO[getter]
	index     *index
	listeners []Caller
	awaited   *waitingRoom // nil until a getter waits apart
	// tickets counts the getters that have waited.
	tickets int64
	// returned is the entry that a rollback last gave back. It may be gone.
	returned *entry
	// readers counts the sessions that have it open.
	readers int
	trigger *trigger // nil until it has had a monitor
	// heldUp is why the broker cannot deal with the stream's next message.
	heldUp defs.Reason
}

// queueOf finds or makes a queue. One that is not defined still holds what the journal has for it.
func (q *QueueManager) queueOf(key route.QueueKey) *queue {
	found := q.queues.Get(key)
	if found == nil {
		found = &queue{q: q, stream: key == route.QueueKey{Name: defs.StreamQ}}
		found.define(key)
		found.absent = found.def.Lifetime != 0 && q.notes[noteKey{queueNote, string(key.Name)}] == nil
		if q.queues.Add(key, found); key == q.adminQueue() {
			found.listeners = []Caller{q.administrator()}
		}
	}
	return found
}

// define gives the queue its definition from the table.
func (queue *queue) define(key route.QueueKey) {
	q, old := queue.q, queue.def
	if queue.def = q.table.Queue(key); queue.def == nil {
		queue.def = q.table.Undefined(key)
	}
	if old == nil || old.Events != queue.def.Events {
		queue.events = queue.def.Events.Enabled
	}
	if queue.observer = q.observer.Watch(queue.def); key.Type == defs.Local {
		if queue.place == nil {
			queue.place = &place{}
		}
		*queue.place = q.makePlace(queue, placeKey{queueKey: key})
	}
	if rule := q.rules.Queues[key.Name]; queue.gate == nil && (rule != nil || queue.def.Schedule != nil) {
		queue.gate = &gate{queue: queue, rule: rule}
	}
	if queue.stalled.Len() > 0 {
		queue.stir() // it may have more room
	}
}

// refusal says why a place on a queue cannot take a message of this size now.
func (p *place) refusal(size units.Size) defs.Reason {
	switch reason := route.Forbids(p.queue.def, size); {
	case p.queue.absent:
		return defs.UnknownQueue
	case reason != defs.OK:
		return reason
	case p.queue.full():
		p.queue.raise(defs.Full)
		return defs.QueueFull
	case !p.queue.q.hasRoom(p, size):
		return defs.DiskFull
	}
	return defs.OK
}

func (queue *queue) full() bool {
	return queue.def.MaxDepth != 0 && queue.depth+queue.reserved >= queue.def.MaxDepth
}

func (queue *queue) resize(change int64) {
	queue.depth += change
	if queue.observer.Depth(queue.depth); queue.events != 0 {
		queue.watchDepth(change)
	}
	if change > 0 && queue.full() {
		queue.fullSince = queue.q.host.Now()
	} else if change < 0 && queue.stalled.Len() > 0 {
		queue.stir()
	}
}

// stir has the queue's waiting inlets and getters served before the call ends.
func (queue *queue) stir() {
	if !queue.stirred {
		queue.stirred, queue.q.stirred = true, append(queue.q.stirred, queue)
	}
}

func (q *QueueManager) serveStirred() {
	for i := 0; i < len(q.stirred); i++ {
		queue := q.stirred[i]
		queue.stirred = false
		queue.serveGetters()
		queue.serveStalled()
		if queue.trigger != nil {
			queue.serveTrigger()
		}
		if queue.stream {
			q.brokerOf().serveStream(queue)
		}
	}
	q.stirred = q.stirred[:0]
}

// enter makes an entry of the encoded message in e.data, which m describes, at a place on a queue.
// The queue's priority and expiry stand in for the message's own.
func (q *QueueManager) enter(e *entry, m *message.Message, p *place) {
	def := p.queue.def
	if m.Priority == 0 {
		m.Priority = defs.PriorityOf(def.Priority.Level())
		message.SetPriority(e.data, m.Priority)
	}
	e.describe(m)
	e.place, e.fleeting, e.level = p, e.fleeting || p.inMemory || p.express, p.queue.levelOf(e)
	if p.reason != defs.OK {
		e.expires = 0 // a dead letter waits for somebody to look at it
	}
	if e.expires == 0 && def.Expiry > 0 && !m.Kind.BetweenBrokers() { // a broker says each thing once
		e.expires = q.host.Wall().Add(def.Expiry)
	}
	q.add(e)
	p.queue.resize(+1)
}

// levelOf is the priority by which an entry takes its turn. Under MSGDLVSQ(FIFO) all have the same.
func (queue *queue) levelOf(e *entry) uint8 {
	if def := queue.def.IBM; def != nil && def.FIFO {
		return uint8(def.Priority)
	}
	return e.level
}

// announce tells the observer that a message is now on its queue for all to see.
func (q *QueueManager) announce(p *place, m *message.Message, hops int64, relays []wire.Relay) {
	q.pool.arrival = Arrival{m, hops, relays, p.reason}
	if p.queue.arrived(&q.pool.arrival); m.Reports != 0 {
		q.reportStoring(p, m)
	}
}

func (queue *queue) arrived(a *Arrival) {
	if queue.observer.Arrived(a); queue.trigger != nil && a.Message.Priority.Level() >= queue.def.Trigger.Priority {
		queue.trigger.arrivals++
	}
}

// makeReady lets an entry that is in no list be got or sent.
func (q *QueueManager) makeReady(e *entry) {
	e.state = ready
	if l := e.place.lane; l != nil {
		l.take(e)
		return
	}
	e.place.queue.ready.insert(e)
	q.offer(e)
}

// offer is for an entry that has joined its local queue's ready ones.
func (q *QueueManager) offer(e *entry) {
	queue := e.place.queue
	woken := false
	if queue.index != nil {
		keys := queue.index.add(e, 0)
		woken = queue.awaited != nil && queue.awaited.wake(keys)
	}
	q.expiries.add(q, e)
	if len(queue.listeners) > 0 {
		queue.tellListeners(e)
	}
	if queue.stream {
		q.inTransit++
	}
	if queue.trigger != nil {
		queue.count(e, +1)
	}
	if woken || queue.getters.Len() > 0 || queue.trigger != nil || queue.stream && queue.heldUp == defs.OK {
		queue.stir()
	}
}

// withdraw takes a ready entry that is not numbered out of its list.
func (q *QueueManager) withdraw(e *entry) {
	q.expiries.remove(e)
	if l := e.place.lane; l != nil {
		l.waiting.remove(e)
		l.released = l.released && !l.waiting.empty()
		q.inTransit--
		return
	}
	queue := e.place.queue
	if queue.ready.remove(e); queue.stream {
		q.inTransit--
	}
	if queue.index.remove(e); queue.trigger != nil {
		queue.count(e, -1)
	}
}

// discard ends an entry that is in no list.
func (q *QueueManager) discard(e *entry) {
	if queue := e.place.queue; queue != nil && e.state != receipt {
		queue.resize(-1)
	}
	q.delete(e)
	q.retire(e)
}
