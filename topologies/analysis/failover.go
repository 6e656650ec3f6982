package analysis

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
)

// mostDetours is how many failovers at once a traced route may need. Two show what comes of queue
// managers that fall back on each other; more would multiply the routes.
const mostDetours = 2

// detours are the failovers on the trail that a fault would have to cause.
type detours struct {
	count int
	taken [mostDetours]struct {
		at   topologies.ID
		over *defs.Connection
	}
}

// failOver follows each exit of the last hop. One that is unreachable even with no fault is ranked last.
func (w *Walker) failOver() {
	depth, outer := len(w.trail), w.detours
	var live, dead []Span
	w.fork(2)
	w.history.branch()
	for rank, exit := range w.here().Exit.Alternatives() {
		w.trail = w.trail[:depth]
		w.here().Exit, w.here().Fallback = exit, rank
		if !w.rulesOnly && (w.detoursSinceStored() > route.MaxDetours || len(live) > 0 && !w.takeDetour()) {
			break
		}
		first := len(w.ends)
		w.leave()
		if w.detours, w.circle = outer, (Span{}); w.blocked(w.ends[first:], depth) {
			dead = append(dead, Span{first, len(w.ends)})
		} else {
			live = append(live, Span{first, len(w.ends)})
		}
	}
	for rank, ends := range slices.Concat(live, dead) {
		for _, end := range w.ends[ends.From:ends.To] {
			end.Hops[depth-1].Fallback = rank
		}
	}
}

func (w *Walker) takeDetour() bool {
	if w.detours.count == mostDetours {
		return false
	}
	taken := &w.detours.taken[w.detours.count]
	taken.at, taken.over = w.here().At, w.here().Exit.Connection
	w.detours.count++
	return true
}

// blocked reports whether all of some ends are unreachable before anything past a depth has stored the message.
func (*Walker) blocked(ends []Route, depth int) bool {
	return len(ends) > 0 && !slices.ContainsFunc(ends, func(end Route) bool { return end.Reason != defs.Unreachable || end.Rest >= depth })
}

func (w *Walker) detoursSinceStored() (count int) {
	for i := range slices.Backward(w.trail) {
		if count += min(w.trail[i].Fallback, 1); w.trail[i].Stores() {
			break
		}
	}
	return count
}
