// Package parallel spreads numbered pieces of work over the processor's cores.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Do calls work for each number up to count, on so many goroutines, or one for each core if jobs
// is 0. Once a call returns false no more are begun, but every lower number has been, so the lowest
// that returns false does not depend on jobs.
func Do(count, jobs int, work func(number int) (goOn bool)) {
	var next atomic.Int64
	var stopped atomic.Bool
	var workers sync.WaitGroup
	worker := func() {
		for !stopped.Load() {
			if number := next.Add(1) - 1; number >= int64(count) || !work(int(number)) {
				stopped.Store(true)
			}
		}
	}
	// The caller is one of the workers, so a single piece of work needs no new stack or thread.
	for range min(count, cmp.Or(jobs, runtime.GOMAXPROCS(0))) - 1 {
		workers.Go(worker)
	}
	worker()
	workers.Wait()
}
