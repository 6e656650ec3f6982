package apps

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/scenarios/ledger"
)

// work is a unit of work as the ledger will be told of it.
type work struct {
	taken []taken
	// made are the messages that were put in it, and repeatable those that were put outside it.
	made       []ledger.Serial
	repeatable []repeat
}

type taken struct {
	ledger.Sighting
	queue *ledger.Queue
	at    time.Duration
	// report and about are set for a report.
	report message.Kind
	about  []byte
}

func (w *work) reset() { *w = work{w.taken[:0], w.made[:0], w.repeatable[:0]} }

// keep tells the ledger of a get that is final.
func (c *crew) keep(got taken) {
	if c.Ledger.Got(got.Sighting, got.queue, c.now()); c.subscriber != nil {
		c.Ledger.Claimed(got.Sighting)
	}
}

// finish tells the ledger of a unit that was committed. Unless it was told so, the application never knew.
func (c *crew) finish(w *work, told bool) {
	book, now := c.Ledger, c.now()
	for _, got := range w.taken {
		if c.keep(got); !told {
			continue
		}
		if book.Handled(got.Sighting, now); got.report != 0 {
			book.Reported(ledger.Report(got.report-message.ArrivalReport), got.about, c.asker.asker())
		} else if c.asker != nil {
			book.Replied(got.Sighting, c.asker.asker(), got.at)
		}
	}
	for _, serial := range w.made {
		book.Answered(serial, ledger.Accepted, 0)
	}
	for _, key := range w.repeatable {
		delete(c.repeats, key)
	}
	w.reset()
}

func (c *crew) rolledBack(w *work, reason defs.Reason) {
	c.Figures.Rollbacks++
	for _, got := range w.taken {
		c.Ledger.RolledBack(got.Sighting, got.queue, ledger.Reason(reason))
	}
	c.withdraw(w)
}

func (c *crew) withdraw(w *work) {
	for _, serial := range w.made {
		c.Ledger.Answered(serial, ledger.Withdrawn, 0)
	}
	w.reset()
}

// doubt is a unit whose commit had no answer. It is empty once that is settled.
type doubt struct {
	*crew
	*work
}

func (c *crew) suspend(w *work) {
	for _, got := range w.taken {
		c.Ledger.Unsettled(got.Sighting, got.queue)
	}
	c.doubts = append(slices.DeleteFunc(c.doubts, func(d doubt) bool { return len(d.taken) == 0 }), doubt{c, w})
}

// Close settles, once the queues have been read, the commits that no application learnt the outcome
// of. One happened if what it got never turned up again, and then all that it put is owed.
func (r *Run) Close() {
	for _, c := range r.crews {
		for i := range c.handlers {
			if h := &c.handlers[i]; h.line.committing && h.doubt == nil && len(h.taken) > 0 {
				c.suspend(&h.work)
			} else {
				h.abandonPuts()
				c.withdraw(&h.work)
			}
		}
	}
	for _, d := range r.doubts {
		if slices.ContainsFunc(d.taken, func(got taken) bool { return r.Ledger.Resurfaced(got.Sighting) }) {
			d.withdraw(d.work)
		} else {
			d.finish(d.work, false)
		}
	}
}
