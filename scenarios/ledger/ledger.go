// Package ledger judges what became of every message. It trusts neither the engine nor the
// simulator, and imports neither.
//
// It stamps each body with a serial number and a checksum. Lost, duplicated and corrupted rest only
// on what applications were told (this file), and on what they were handed or is found on the queues
// at the end (sighting.go). What the engine reports (witness.go) gives routes, times and reasons, and
// never an excuse. All goes into one record for each message (record.go), which account.go judges.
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
		stream.root.stream, stream.flow = stream, stream.Source.Flow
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
