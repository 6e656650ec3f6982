// Package collector gives Go's garbage collector its turns between the steps of simulations.
//
// Left to itself it marks in the background. Where every core is simulating, that drags on, and
// meanwhile each pointer that is stored costs a call: a fifth of the time of a hunt.
package collector

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/mqesim/mqesim/internal/units"
)

var (
	turn     sync.Mutex
	readings = []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"}}
)

// heap is the bytes that objects take, those that the last collection left, and those at which the next is to end.
type heap struct{ used, live, goal uint64 }

func runIf(due func(heap) bool) {
	if !turn.TryLock() {
		return
	}
	defer turn.Unlock()
	metrics.Read(readings)
	if due(heap{readings[0].Value.Uint64(), readings[1].Value.Uint64(), readings[2].Value.Uint64()}) {
		runtime.GC()
	}
}

// RunIfDue collects now, if the runtime is about to begin. So it keeps to the pace that the program has set.
func RunIfDue() {
	// The runtime may begin seven tenths of the way to the goal. To ask after that would mark all twice.
	runIf(func(h heap) bool { return h.used > h.goal-(h.goal-min(h.live, h.goal))*3/8 })
}

// BeforeRebuilding is for when something of at least this size has been dropped, and is to be made
// again. If that is much of the heap, the new one can then have the old one's memory.
func BeforeRebuilding(size units.Size) {
	const least, never = 2 * units.MiB, 1 << 60
	if size >= least {
		runIf(func(h heap) bool { return 6*uint64(size) > h.used && h.goal < never })
	}
}

var hasRun atomic.Bool

// BeforeRun is RunIfDue, but spares a process's first run the cost of setting the readings up.
func BeforeRun() {
	if hasRun.Swap(true) {
		RunIfDue()
	}
}
