package tuning

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// runAsBatch tells the scheduler that the process only computes, so that no thread of it need be
// put ahead of another as it wakes. Where they share a core, the runtime's monitor would otherwise
// interrupt the first milliseconds of work fifty times. The process's share of the processor stays
// as it was, and so does a policy that the user chose. Child processes inherit the setting.
func runAsBatch() {
	threads, _ := os.ReadDir("/proc/self/task") // Whatever fails here costs only time.
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if settings, err := unix.SchedGetAttr(id, 0); err == nil && settings.Policy == unix.SCHED_NORMAL {
			settings.Policy = unix.SCHED_BATCH
			_ = unix.SchedSetAttr(id, settings, 0)
		}
	}
}
