// Package ledger judges what became of every message. It trusts neither the engine nor the
// simulator, and imports neither.
//
// It stamps each body with a serial number and a checksum. Lost, duplicated and corrupted rest only
// on what applications were told and handed (this file), and on what is found on the queues at the
// end. What the engine reports (witness.go) gives routes, times and reasons, and never an excuse.
package ledger

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/units"
)

// Serial numbers a run's messages in the order in which they were first put.
type Serial int32

// Queue is a queue that messages may be seen on. The ledger tells queues apart by their address in memory.
type Queue struct {
	Kind        QueueKind
	Name, Owner string
	// Expiry is how long a message with no expiry of its own may lie here. 0 is for ever.
	Expiry time.Duration
	// Reader names a program that gets from it, if one does. It only explains.
	Reader string
}

// QueueKind says what it means for a message to lie on a queue.
type QueueKind uint8

// The kinds of queue.
const (
	Local QueueKind = iota
	DeadLetter
	Transit
)

func (q *Queue) String() string { return q.Name + "@" + q.Owner }

// Flow is a flow's part of the ledger.
type Flow struct {
	Name string
	// Expiry is that of its messages. 0 is none.
	Expiry time.Duration
	// Confirm says that a message is stored, and begins to age, some time before it can be seen.
	Confirm bool

	// Requests says that each is owed a reply, and Reports which reports it asks for.
	Requests bool
	Reports  [reportKinds]bool

	unsent              int64
	handled, roundTrips times
}

// Source is one of a flow's applications.
type Source struct {
	Flow *Flow
	QMgr string
	// Place orders the flow's sources.
	Place int

	issued int64 // counted when the ledger is closed
}

// Stream is the messages from one source to one address, which must stay in order.
type Stream struct {
	Source *Source
	// LeadsTo reports whether the routing rules lead to a queue. It is asked once for each.
	LeadsTo func(queue *Queue) bool

	flow     *Flow // the source's
	landings []landing
	// Most streams need no more steps and landings than these, which spares them a cache miss each.
	firstLanding [1]landing
	root         step
	firstSteps   [3]step
	stepsUsed    int

	// Asker waits for its messages' replies and reports, if any does.
	Asker Asker
	// From is the queue that a consumer gets from, to put these. Replies says that they are replies.
	From    *Queue
	Replies bool
	derived Serial // 1 more than its last
	// Subscription is set for the copies of publications.
	Subscription *Subscription
	owing        *owing
}

// Answer is what an application last learnt of a put.
type Answer uint8

// The answers. A put is in doubt until it is answered.
const (
	InDoubt Answer = iota
	Accepted
	Refused
	// Withdrawn is a put that its application undid. It was not sent, and must not turn up.
	Withdrawn

	issued  // and not yet put
	retried // after a refusal, and not yet answered again
)

// Reason is the number of a reason for which a message was refused or held up. 0 is none.
type Reason uint8

// record is all that the ledger keeps for one message.
type record struct {
	due time.Duration
	// stored is when it came to the queue at the end of its trail.
	stored time.Duration
	trail  *step
	answer Answer
	seen   sightings
	copies uint8 // delivered or dead-lettered
	reason Reason
}

type sightings uint16

const (
	delivered sightings = 1 << iota
	deadLettered
	stuck
	expired
	landed // on a local queue
	reordered
	corrupted
	misdelivered
	foundInFront // at the end of its trail
	// The next three are by the kind of queue on which it was got or found.
	onLocal
	onDeadLetter
	_
	got
	rolledBack
	owed // though it was never accepted
)

// Ledger is the account of one run. The zero Ledger is empty.
type Ledger struct {
	// Aside, if set, knows the bodies that are no flow's, and so no strays.
	Aside func(body []byte) bool

	shelf
	count  Serial
	warmed Serial
	forks  map[fork][]*step
	// extra counts the copies that a record has no room for.
	extra  map[Serial]int64
	behind []copyBehind
	// strays counts the bodies that name no message.
	strays int64
	body   []byte
	stamp  [MinBody]byte
	// units are those whose commit was in doubt.
	units     [][]Serial
	audiences []*Audience
	listening
}

// copyBehind is a copy that was found stuck elsewhere than at the end of its trail. It is most
// likely a sender's that was never acknowledged, and counts only if the one in front is not found.
type copyBehind struct {
	serial  Serial
	queue   *Queue
	foundAt time.Duration
}

// ErrFull is the error for a run with more messages than can be numbered.
var ErrFull = errors.New("the run has put more messages than the limit of 2,147,483,647")

// Issue enters a message whose put has fallen due.
func (l *Ledger) Issue(stream *Stream, due time.Duration) (Serial, error) {
	if err := l.enter(stream, due); err != nil {
		return 0, err
	}
	l.tell(WasIssued, l.count-1, nil, 0)
	return l.count - 1, nil
}

func (l *Ledger) enter(stream *Stream, due time.Duration) error {
	if l.count == math.MaxInt32 {
		return ErrFull
	}
	if l.count%chunkSize == 0 {
		l.addChunk()
	}
	if stream.root.stream == nil {
		stream.root.stream, stream.flow, stream.landings = stream, stream.Source.Flow, stream.firstLanding[:0]
		l.addStep(&stream.root)
	}
	*l.record(l.count) = record{due: due, trail: &stream.root, answer: issued}
	l.count++
	return nil
}

// Put notes that a message is being put now, and returns its body, which is valid until the next Put.
func (l *Ledger) Put(flow *Flow, serial Serial, size units.Size, now time.Duration) []byte {
	// A put that is repeated while in doubt may find the first one stored, which keeps its age.
	switch r := l.record(serial); r.answer {
	case issued, Withdrawn:
		r.answer = InDoubt
		l.notePutAt(flow, serial, now)
	case Refused:
		r.answer = retried
		l.notePutAt(flow, serial, now)
	}
	l.tell(WasPut, serial, nil, 0)
	l.body = stamp(slices.Grow(l.body[:0], int(max(size, MinBody)))[:max(size, MinBody)], serial)
	return l.body
}

func (l *Ledger) notePutAt(flow *Flow, serial Serial, now time.Duration) {
	if flow.Expiry > 0 || flow.Confirm {
		l.setPutAt(serial, now)
	}
}

// PutOwn is Put for a body of the application's own, which follows the stamp.
func (l *Ledger) PutOwn(flow *Flow, serial Serial, own []byte, now time.Duration) []byte {
	l.body = seal(append(l.Put(flow, serial, MinBody, now), own...))
	return l.body
}

// Answered notes what the application has learnt of a put, in place of what it knew.
func (l *Ledger) Answered(serial Serial, answer Answer, reason Reason) {
	r := l.record(serial)
	if r.answer = answer; reason != 0 {
		r.reason = reason
	}
	l.tell(WasAnswered, serial, nil, reason)
}

// NeverPut notes puts that a flow did not get to.
func (f *Flow) NeverPut(count int64) { f.unsent += count }

// Sighting is a body that was examined.
type Sighting struct {
	serial       Serial // -1 if it names no message
	sound, aside bool
}

// NoMessage is the sighting of something that is none of the ledger's business.
var NoMessage = Sighting{serial: -1, aside: true}

// Serial is the number of the message, or -1.
func (s Sighting) Serial() Serial { return s.serial }

// Examine checks a body that an application was handed, or that was found on a queue.
func (l *Ledger) Examine(body []byte) Sighting {
	serial := l.serialOf(body)
	return Sighting{serial, isSound(body), serial < 0 && l.Aside != nil && l.Aside(body)}
}

// Accepted reports whether the application was told that the message was accepted.
func (l *Ledger) Accepted(s Sighting) bool {
	return s.serial >= 0 && l.record(s.serial).answer == Accepted
}

// Got notes that an application has got a message from a queue, for good.
func (l *Ledger) Got(s Sighting, queue *Queue, now time.Duration) {
	l.tell(WasGot, s.serial, queue, 0)
	l.arrived(s, queue, delivered|got, now)
}

// Handled notes that an application has finished with a message that it got.
func (l *Ledger) Handled(s Sighting, now time.Duration) {
	if s.serial >= 0 {
		r := l.record(s.serial)
		flow := r.trail.stream.flow
		flow.handled.add(now - r.due)
		l.tell(WasHandled, s.serial, nil, 0)
	}
}

// Found notes a message that lies on a queue at the end. One that is locked is of use to nobody.
func (l *Ledger) Found(s Sighting, queue *Queue, locked bool, reason Reason, now time.Duration) {
	l.tell(WasFound, s.serial, queue, reason)
	switch {
	case locked || queue.Kind == Transit:
		l.arrived(s, queue, stuck, now)
	case queue.Kind == DeadLetter:
		l.arrived(s, queue, deadLettered, now)
	default:
		l.arrived(s, queue, delivered, now)
	}
	if s.serial >= 0 && reason != 0 && (queue.Kind != Transit || l.record(s.serial).copies == 0) {
		l.record(s.serial).reason = reason
	}
}

func (l *Ledger) arrived(s Sighting, queue *Queue, how sightings, now time.Duration) {
	if s.serial < 0 {
		if !s.aside {
			l.strays++
		}
		return
	}
	r := l.record(s.serial)
	if !s.sound {
		r.seen |= corrupted
	}
	switch {
	case r.copies > 0:
	case r.trail.queue == queue:
		r.seen |= foundInFront
	case how != stuck:
		l.correctTrail(r, queue, now)
	default:
		l.behind = append(l.behind, copyBehind{s.serial, queue, now})
	}
	if r.seen |= how | onLocal<<queue.Kind; how == stuck {
		return
	}
	if queue.Kind == Local {
		r.trail.stream.land(r, s.serial, queue)
	}
	l.addCopy(r, s.serial)
}

func (l *Ledger) copies(serial Serial) int64 {
	copies := int64(l.record(serial).copies)
	if l.extra != nil {
		copies += l.extra[serial]
	}
	return copies
}

func (l *Ledger) addCopy(r *record, serial Serial) {
	if r.copies < math.MaxUint8 {
		r.copies++
		return
	}
	if l.extra == nil {
		l.extra = map[Serial]int64{}
	}
	l.extra[serial]++
}
