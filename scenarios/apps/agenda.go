package apps

import (
	"time"

	"github.com/mqesim/mqesim/sim/clock"
)

// Agenda knows what is yet to happen, and so when a run may end.
type Agenda struct {
	Clock *clock.Clock
	// Settle is how long a run may go without progress.
	Settle time.Duration

	holds int64
	// stirredAt is the later of the last progress and the last scheduled thing.
	stirredAt time.Duration

	errands    int64 // admin messages that await their replies
	unfinished int64 // sources of flows
	duePuts    int64 // of them, those that wait for their next put to fall due
	lastPutAt  time.Duration
}

// Hold notes something that is scheduled, and Release that it has happened.
func (a *Agenda) Hold() { a.holds++ }

// Release ends a Hold.
func (a *Agenda) Release() {
	a.holds--
	a.Progress()
}

// Progress notes that a message has moved.
func (a *Agenda) Progress() { a.stirredAt = a.Clock.Now() }

// Finished reports whether nothing is scheduled and every flow has made all its puts.
func (a *Agenda) Finished() bool { return a.holds == 0 && a.unfinished == 0 && a.errands == 0 }

// StallsAt is the earliest time at which the run may be called stalled.
func (a *Agenda) StallsAt() time.Duration {
	if a.holds > 0 {
		return a.Clock.Now() + a.Settle
	}
	return a.stirredAt + a.Settle
}

// Putting reports whether flows are putting now, and whether they may later. A flow that has been
// blocked for Settle is not, or faults that repeat would keep a run going for ever.
func (a *Agenda) Putting() (now, later bool) {
	later = a.unfinished > 0
	return later && (a.duePuts > 0 || a.Clock.Now() < a.lastPutAt+a.Settle), later
}
