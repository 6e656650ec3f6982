package engine

import (
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
)

// Observer is told what a queue manager does, as it does it: before the journal is synced, so a
// power loss can undo what it was told. It must not call in, or keep what it is shown.
type Observer interface {
	// Watch is called when a queue is first used.
	Watch(queue *defs.Queue) QueueObserver
	// Channels gives the number of open channels whenever it changes.
	Channels(open int)
	// Advanced says that new bytes of a large message were acknowledged.
	Advanced()
	// Discarded says that a fast IBM MQ channel threw away a message that it could not deliver.
	Discarded(m *message.Message, reason defs.Reason)
	// Redefined says that admin messages have changed the definitions, also in recovery. Those queues are then watched anew.
	Redefined(revision *route.Revision)
	// Damaged says that recovery could not read a part of the journal.
	Damaged(damage journal.Damage)
}

// QueueObserver is told what happens on one queue.
type QueueObserver interface {
	// Depth gives the queue's depth whenever it changes, also in recovery.
	Depth(depth int64)
	Arrived(arrival *Arrival)
	Expired(m *message.Message)
	// HeldUp says why the next message could not be sent.
	HeldUp(m *message.Message, reason defs.Reason)
}

// Arrival is a message being stored.
type Arrival struct {
	Message *message.Message
	// Hops is how many channels it has crossed.
	Hops int64
	// Relays passed it on since it was last stored.
	Relays []wire.Relay
	// Reason is set for a dead letter.
	Reason defs.Reason
}

// Standing is how a message stands on its queue.
type Standing uint8

// The standings.
const (
	Available   Standing = iota // an application could get it, or it waits to be sent
	Locked                      // by a get that is not yet confirmed or committed
	Unconfirmed                 // its put is not yet confirmed
)

// Content is a message that lies on a queue.
type Content struct {
	Queue    *defs.Queue
	Message  *message.Message
	Standing Standing
	// Expires is when it will be discarded, unless it is locked or in doubt.
	Expires message.WallTime
	// Reason is why it was dead-lettered, or why it was last not sent.
	Reason defs.Reason
	// Address is where it is to go on to, or was meant to go if it is a dead letter.
	Address defs.Address
}

// Contents yields all that lies on the queues. It may be used without Start.
func (q *QueueManager) Contents() iter.Seq[Content] {
	return func(yield func(Content) bool) { q.showContents(&showing{yield: yield}) }
}

// showing is a walk over a queue manager's contents. It takes no memory for one that has none.
type showing struct {
	yield   func(Content) bool
	message *message.Message
	stopped bool
}

func (q *QueueManager) showContents(s *showing) {
	for _, held := range q.claims.lists() {
		s.list(held, defs.OK)
	}
	for queue := range q.queues.Values() {
		s.backlog(&queue.ready, queue.heldUp)
	}
	for app := range q.applications.Values() {
		if app.attachment != nil {
			s.list(app.attachment.unit.gets, defs.OK)
		}
	}
	for l := range q.lanes.Values() {
		reason := l.heldReason()
		s.list(l.flight, reason)
		for _, d := range l.doubts {
			s.list(d.entries, reason)
		}
		s.backlog(&l.waiting, reason)
	}
}

func (s *showing) backlog(entries *backlog, reason defs.Reason) {
	for _, level := range slices.Backward(entries.levels[:]) {
		s.list(level, reason)
	}
}

func (s *showing) list(entries list, reason defs.Reason) {
	for e := entries.first; e != nil && !s.stopped; e = entries.after(e) {
		if s.message == nil {
			s.message = &message.Message{}
		}
		s.stopped = e.place.queue != nil && e.state != receipt && !s.yield(e.content(s.message, reason))
	}
}

func (e *entry) content(m *message.Message, reason defs.Reason) Content {
	c := Content{Queue: e.place.queue.def, Message: e.decode(m), Reason: max(reason, e.place.reason), Address: e.place.address}
	if e.expiryPlace != 0 {
		c.Expires = e.expires
	}
	if queue := e.place.queue; queue.q.admin != nil && e.place.lane == nil && !queue.stream && queue.q.table.Local(queue.def.Name) == nil {
		c.Standing, c.Reason = Locked, defs.UnknownQueue // its queue has been deleted
	}
	switch e.state {
	case taken, inUnit:
		c.Standing = Locked
	case unconfirmed:
		c.Standing = Unconfirmed
	}
	return c
}
