package engine

import (
	"cmp"
	"crypto/sha256"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/units"
)

// laneKey is what a lane's messages have in common, so that they all go the same way.
type laneKey struct {
	placeKey
	// minSize is above 0 for the messages that were too large for another lane.
	minSize units.Size
}

type laneState uint8

const (
	idle     laneState = iota // it has no circuit, and has not failed
	dialling                  // it waits for its outlet's back-off
	resting                   // it waits for its own
	opening
	open
)

// lane carries the messages for one address from the queue that stores them, or from applications
// that wait, to the next queue manager that will store them.
type lane struct {
	q     *QueueManager
	state laneState
	// rank is 1 more than the priority of what it is sending, or 0.
	rank    uint8
	reason  defs.Reason // why it last failed
	backoff backoff
	// strict says that a queue manager on the way has the stop-channel policy, and stopsOthers
	// that the lane's next message is held up by it.
	strict, stopsOthers bool
	// lenient says that the last Open ended with no sign of that policy.
	lenient bool
	// released says that its queue's gate lets it send until it is empty.
	released bool
	// retries counts those that a sender has begun since it last got a message across.
	retries int64
	circuit channel.Circuit
	timer   channel.Timer
	// sender is set for an IBM MQ channel, whose entries have places of their own, one for each address.
	sender  *sender
	way     *way
	outlet  *outlet  // if it is pushed
	keeping *keeping // if it is pulled
	// flight are numbered, in that order, and so are in doubt. waiting are not yet.
	flight list
	transmission
	waiting backlog
	asking  asking
	place   place

	minSize units.Size
	attempt
	doubts []*doubt
	turn   turn
	seat   int32 // among its way's lanes
}

func (q *QueueManager) laneOf(key laneKey) *lane {
	l := q.lanes.Get(key)
	if l != nil {
		return l
	}
	l = &lane{q: q, minSize: key.minSize}
	l.timer = q.newTimer(l.timerFired)
	var queue *queue
	if !key.synchronous {
		queue = q.queueOf(key.queueKey)
	}
	l.place = q.makePlace(queue, key.placeKey)
	if l.place.lane = l; queue != nil {
		queue.lanes = append(queue.lanes, l)
	}
	if exit, keptFor := l.leaving(); q.ibm != nil && queue != nil && (keptFor == "" || key.cluster != "") {
		l.sender = q.newSender(l)
		l.sender.seat(l)
	} else {
		l.aim(exit, keptFor)
	}
	q.lanes.Add(key, l)
	return l
}

// id is worked out from what the lane is, so a receiver keeps one mark for it however often the sender restarts.
func (l *lane) id() wire.LaneID {
	sum := sha256.Sum256(codec.AppendNumber(append(codec.AppendText(make([]byte, 0, 128), l.q.name()), l.place.encoded...), l.minSize))
	return wire.LaneID(sum[:])
}

// waited reports whether applications wait for the lane's messages, which no queue stores.
func (l *lane) waited() bool { return l.place.queue == nil }

func (l *lane) empty() bool { return l.flight.first == nil && l.waiting.empty() }

// hasWork reports whether there is a message to send, or a doubt that an Open might settle.
func (l *lane) hasWork() bool {
	return l.flight.first != nil || l.sendable() != nil || len(l.doubts) > 0
}

// next is the entry that is to arrive first, or nil.
func (l *lane) next() *entry {
	if l.empty() && len(l.doubts) > 0 {
		return l.doubts[0].entries.first
	}
	return cmp.Or(l.flight.first, l.waiting.first())
}

// take adds a ready entry.
func (l *lane) take(e *entry) {
	l.putBack(e)
	l.q.inTransit++
	l.kick()
}

func (l *lane) putBack(e *entry) {
	if e.session = nil; l.sender == nil {
		e.place = &l.place
	}
	l.waiting.insert(e)
	l.way.review(l)
	l.q.expiries.add(l.q, e)
}

// resume adds an entry that was in doubt when the queue manager last stopped.
func (l *lane) resume(e *entry) {
	if l.sender == nil {
		e.place = &l.place
	}
	l.flight.push(e)
	l.q.inTransit++
}

// kick has the lane do what it can.
func (l *lane) kick() {
	switch {
	case l.q.phase == recovering || l.q.phase >= closing:
	case l.state == open:
		l.pump()
	case l.sender != nil:
		l.sender.kick()
	case !l.hasWork():
	case l.state == idle || l.state != opening && l.waited():
		l.open()
	}
}

func (l *lane) heldUp(e *entry, reason defs.Reason) {
	if l.reason = reason; !l.waited() {
		l.place.queue.observer.HeldUp(e.decode(&l.q.pool.decoded), reason)
	}
}

// heldReason is why the lane's messages are still here, as far as is known.
func (l *lane) heldReason() defs.Reason {
	switch {
	case !l.hasWork():
		return defs.Scheduled
	case l.keeping != nil && (l.reason == defs.OK || l.reason == defs.NotPulled):
		return cmp.Or(l.way.stoppedBy(), defs.NotPulled)
	case l.reason == defs.OK || l.strict && !l.stopsOthers:
		return cmp.Or(l.exit.Reason, l.way.stoppedBy(), l.reason, defs.Unreachable)
	}
	return l.reason
}

// land takes a numbered entry off the lane.
func (l *lane) land(e *entry) {
	if d := e.session.doubt; d != nil {
		d.entries.remove(e)
	} else {
		l.flight.remove(e)
	}
	l.q.inTransit--
}

func (l *lane) timerFired() {
	if l.state == open {
		l.q.writeSettled()
		l.probe()
		return
	}
	l.state = idle
	l.kick()
	l.changed()
}

// changed tells those that depend on this lane's progress.
func (l *lane) changed() {
	if l.way != nil && l.way.strict {
		l.way.pumpInOrder(l)
	}
	if l.keeping != nil {
		l.keeping.endIfDone()
	} else if l.sender != nil {
		l.sender.changed()
	}
}

// Busy is for the channel.
func (l *lane) Busy() bool { return l.state == opening || l.flight.first != nil }
