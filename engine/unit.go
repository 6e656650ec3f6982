package engine

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/units"
)

// unit is a unit of work. Nothing of it is journalled until it commits, and then all in one record,
// so a crash rolls it back by doing nothing.
type unit struct {
	gets list
	// ahead has, for each get, the entry that lay before it. Under a filter that may be far from the front.
	ahead []*entry
	// puts have room reserved on their queues.
	puts []*entry
	// publications become puts at the commit, so that they miss no subscription made before it.
	publications []publication
}

// publication is one that a unit is to spread.
type publication struct {
	message.Message
	// held has its bytes, unless they are those of the call that commits it.
	held *entry
}

// take adds an entry that has just been withdrawn.
func (u *unit) take(e *entry) {
	u.ahead = append(u.ahead, e.prev)
	u.gets.push(e)
}

// waitsAhead reports whether an entry, which may be nil or gone, is ready on the same queue as another, and goes before it.
func (e *entry) waitsAhead(of *entry) bool {
	return e != nil && e.state == ready && !e.retired && e.next != nil && e.place.queue == of.place.queue && e.level == of.level && e.order < of.order
}

// giveBack is makeReady. It searches from the entry that lay ahead, or that was last given back, if that is still there.
func (q *QueueManager) giveBack(e, ahead *entry) {
	queue := e.place.queue
	if last := queue.returned; last.waitsAhead(e) && (!ahead.waitsAhead(e) || ahead.order < last.order) {
		ahead = last
	}
	if queue.returned = e; !ahead.waitsAhead(e) {
		q.makeReady(e)
		return
	}
	level := &queue.ready.levels[e.level]
	for next := level.after(ahead); next != nil && next.order < e.order; next = level.after(ahead) {
		ahead = next
	}
	e.state = ready
	e.linkBefore(ahead.next)
	q.offer(e)
}

// storing is the place for a message that no application will wait for. Where the way is
// synchronous it is on a queue of the queue manager's own.
func (q *QueueManager) storing(address defs.Address, m *message.Message) (*place, refusal) {
	if q.ibm != nil {
		o := q.ibm.outputs.Get(address)
		if o == nil {
			o = q.OpenOutput(address)
			q.ibm.outputs.Add(address, o)
		}
		return o.storing(m)
	}
	d := q.destinationOf(address)
	if d.reason != defs.OK {
		return nil, refusal{reason: d.reason}
	}
	p := d.place
	if p.queue == nil {
		if d.outbound == nil {
			d.outbound = q.outbound(p.address)
		}
		p = d.outbound
	}
	if d.through != nil {
		m.Priority = cmp.Or(m.Priority, d.through.Priority)
	}
	return p, refusal{reason: cmp.Or(route.Forbids(d.through, m.Size()), p.refusalOf(m, m.Size()))}
}

func (q *QueueManager) outbound(address defs.Address) *place {
	return q.placeOf(placeKey{queueKey: route.QueueKey{Type: defs.Remote, Name: defs.OutboundQ, QMgr: address.QMgr}, address: address})
}

func (q *QueueManager) encode(m *message.Message) *entry {
	e := q.newEntry()
	e.data = m.Append(e.data)
	return e
}

// stage adds a put to a unit.
func (q *QueueManager) stage(u *unit, p *place, m *message.Message) {
	e := q.encode(m)
	e.place, e.size, u.puts = p, m.Size(), append(u.puts, e)
	if p.queue.reserved++; p.queue.full() {
		p.queue.fullSince = q.host.Now()
	}
}

// prepare says why a unit cannot commit, if it cannot.
func (q *QueueManager) prepare(u *unit) refusal {
	for i := range u.publications {
		if why := q.brokerOf().spread(u, &u.publications[i].Message); why.reason != defs.OK {
			return why
		}
	}
	if slices.ContainsFunc(u.puts, func(e *entry) bool { return e.place.queue.absent }) {
		return refusal{reason: defs.UnknownQueue} // a temporary queue has gone meanwhile
	}
	if !q.hasRoomFor(u) {
		return refusal{reason: defs.DiskFull}
	}
	return refusal{}
}

// commit makes a prepared unit final.
func (q *QueueManager) commit(u *unit) {
	for i := range u.publications {
		q.broker.retain(&u.publications[i].Message)
	}
	q.dropPublications(u)
	for _, e := range u.puts {
		e.place.queue.reserved--
		q.lastEntry++
		e.id, e.order = q.lastEntry, q.lastEntry
		q.emit(e, e.place)
		q.depend(e.place)
	}
	for e := range u.gets.all() {
		q.depend(e.place)
		q.deliver(e)
	}
	u.reset()
	q.boundary()
}

func (q *QueueManager) hasRoomFor(u *unit) bool {
	var size units.Size
	for _, e := range u.puts {
		if !e.place.inMemory {
			size += e.place.roomFor(e.size)
		}
	}
	for i := range u.publications {
		if m := &u.publications[i].Message; m.Kind == message.Retained {
			size += 2*(m.Size()+message.MaxOverhead) + q.retainedOverhead() // its topic is also the note's name
		}
	}
	return size == 0 || q.journal == nil || q.journal.HasRoom(size)
}

func (u *unit) reset() {
	*u = unit{ahead: u.ahead[:0], puts: u.puts[:0], publications: u.publications[:0]}
}

// dropPuts takes back a unit's puts and publications.
func (q *QueueManager) dropPuts(u *unit) {
	for _, e := range u.puts {
		e.place.queue.reserved--
		e.place.queue.stir()
		q.retire(e)
	}
	u.puts = u.puts[:0]
	q.dropPublications(u)
}

func (q *QueueManager) dropPublications(u *unit) {
	for i := range u.publications {
		if held := u.publications[i].held; held != nil {
			q.retire(held)
		}
	}
	clear(u.publications)
	u.publications = u.publications[:0]
}

// rollBack undoes a unit. Each message that it got goes back to its place, or is set aside with the reason.
func (q *QueueManager) rollBack(u *unit, reason defs.Reason) {
	q.dropPuts(u)
	place := -1
	for e := range u.gets.all() {
		place++
		e.backouts = uint16(min(int(e.backouts)+1, defs.MaxBackouts))
		if aside := q.backoutPlace(e, reason); aside != nil {
			moved := q.newEntry()
			moved.data = append(moved.data, e.data...)
			q.emit(moved, aside)
			q.discardSurely(e)
			continue
		}
		q.giveBack(e, u.ahead[place])
		q.update(e)
	}
	u.reset()
	q.boundary()
}

// backoutPlace is where a message goes that has been rolled back too often, or nil if it stays.
func (q *QueueManager) backoutPlace(e *entry, reason defs.Reason) *place {
	from := e.place.queue.def
	if from.BackoutThreshold == 0 || int64(e.backouts) < min(from.BackoutThreshold, defs.MaxBackouts) {
		return nil
	}
	key := placeKey{address: defs.Address{Queue: from.Name, QMgr: q.name()}, reason: cmp.Or(reason, defs.BackedOut)}
	if q.ibm != nil {
		key.code = defs.CodeBackoutThreshold
	}
	for _, to := range []*defs.Queue{q.table.BackoutQueue(from), q.table.DeadLetterQueue()} {
		if to != nil && to.Name != from.Name {
			if key.queueKey = route.KeyOf(to); q.placeOf(key).refusal(e.size) == defs.OK {
				return q.placeOf(key)
			}
		}
	}
	return nil
}

// emit stores the message in e.data in the open record. All that could end that record, or disturb
// a message that is being looked at, waits until the call is about to end.
func (q *QueueManager) emit(e *entry, p *place) {
	var m message.Message
	q.enter(e, e.decode(&m), p)
	q.emitted = append(q.emitted, e)
	if m.Reports != 0 {
		q.reportStoring(p, &m)
	}
}

func (q *QueueManager) releaseEmitted() {
	for i := 0; i < len(q.emitted); i++ {
		e := q.emitted[i]
		q.pool.arrival = Arrival{Message: e.decode(&q.pool.decoded), Reason: e.place.reason}
		e.place.queue.arrived(&q.pool.arrival)
		q.makeReady(e)
	}
	q.emitted = q.emitted[:0]
}

// originate stores a message of the queue manager's own.
func (q *QueueManager) originate(p *place, m *message.Message) {
	m.ID = q.NewID()
	q.emit(q.encode(m), p)
}
