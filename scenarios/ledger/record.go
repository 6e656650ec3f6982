package ledger

import (
	"math"
	"time"
)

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
	// priority is what its first queue gave it.
	priority Priority
}

// sightings are all that has been seen of a message.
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
