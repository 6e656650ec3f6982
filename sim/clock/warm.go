package clock

import (
	"time"

	"github.com/mqesim/mqesim/internal/warm"
)

const (
	// crowd is how many timers make a slot worth warming, and manyTimers how many must be set
	// for a run's state to leave the cache.
	crowd, manyTimers = 3, 2000
	// coolingTime is how long a fleet's other events take to push what one will need out of it.
	coolingTime = 16 * time.Millisecond
	// batchSize is how many events' needs it holds at once, with room to spare.
	batchSize = 256
	// lookAhead is how many slots' lists are fetched side by side.
	lookAhead = 6
)

// warmer fetches what the next events of a large fleet will touch.
type warmer struct {
	batch     warm.Batch
	fetchedTo slot
}

// warmUp is for the timers of a slot that has just been reached. If they are too many for one
// batch, they are warmed as they are spread further.
func (c *Clock) warmUp(t *Timer, count int) {
	if c.waiting < manyTimers || t.slot >= wideRowEnd {
		return
	}
	if t.slot >= wideRow && c.fetchedTo-t.slot-1 >= lookAhead {
		c.fetchedTo = t.slot + lookAhead
		c.fetchLists([lookAhead]*Timer(c.slots[t.slot+1:]))
	}
	for ; t != nil && count <= batchSize; t = t.next {
		if t.cold {
			t.cold = false
			c.batch.Try(t.handler)
		}
	}
	c.batch.Run()
}

func (*Clock) fetchLists(lists [lookAhead]*Timer) {
	for more := true; more; {
		more = false
		for i, t := range &lists {
			if t != nil {
				lists[i], more = t.next, true
			}
		}
	}
}
