package journal

import "time"

// drain tells whether a backlog is shrinking by itself, so that room will come without copying.
// Messages that only pass through are no backlog: they stop going as soon as no more are let in.
type drain struct {
	items int64
	// shrankAt is when it last lost an item, and grew says that it has gained one since.
	shrankAt time.Duration
	grew     bool
	// patience is how long the next loss may take.
	patience time.Duration
}

const (
	// patience is so many times the longest recent gap, which fades by a part in fading with each loss.
	gaps, fading = 4, 64
	maxPatience  = time.Minute
)

// follow is told how many items there now are.
func (d *drain) follow(items int64, now time.Duration) {
	if items < d.items {
		if gap := now - d.shrankAt; !d.grew {
			d.patience = max(gaps*min(gap, maxPatience/gaps), d.patience-d.patience/fading)
		} else if gap > d.patience {
			d.patience = 0
		}
		d.shrankAt, d.grew = now, false
	}
	d.items, d.grew = items, d.grew || items > d.items
}

func (d *drain) goesOn(now time.Duration) bool { return now < d.shrankAt+d.patience }
