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
)

var (
	turn     sync.Mutex
	readings = []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/goal:bytes"}}
)

// RunIfDue collects now, if the runtime is about to begin. So it keeps to the pace that the program has set.
func RunIfDue() {
	if !turn.TryLock() {
		return
	}
	defer turn.Unlock()
	metrics.Read(readings)
	used, live, goal := readings[0].Value.Uint64(), readings[1].Value.Uint64(), readings[2].Value.Uint64()
	// The runtime may begin seven tenths of the way to the goal. To ask after that would mark all twice.
	if used > goal-(goal-min(live, goal))*3/8 {
		runtime.GC()
	}
}

var hasRun atomic.Bool

// BeforeRun is RunIfDue, but spares a process's first run the cost of setting the readings up.
func BeforeRun() {
	if hasRun.Swap(true) {
		RunIfDue()
	}
}
