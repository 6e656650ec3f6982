package scenarios

import (
	"runtime"

	"github.com/mqesim/mqesim/internal/warm"
	"github.com/mqesim/mqesim/topologies"
)

// MakeRoom spares the garbage collector from marking a fleet again and again as it starts up, and,
// until release is called, from running after every few small runs. The collector paces itself by
// the heap that it last found live, and a block that is never touched adds to that at no cost.
func MakeRoom(t *topologies.Topology, runs int) (release func()) {
	const forEachQMgr, forSeveralRuns, most = 24 << 10, 16 << 20, 256 << 20
	size := min(int64(len(t.QMgrs))*forEachQMgr, most)
	if size > forSeveralRuns {
		// The first block is freed here, and so is where the fleet will lie.
		site, once := make([]byte, size), make([]byte, size)
		warm.PreferLargePages(site)
		runtime.GC()
		runtime.KeepAlive(once)
	}
	var lasting []byte
	if runs > 1 {
		lasting = make([]byte, forSeveralRuns)
	}
	return func() {
		if runtime.KeepAlive(lasting); size > forSeveralRuns {
			runtime.GC() // The fleet is garbage by now, and the reports can have its memory.
		}
	}
}
