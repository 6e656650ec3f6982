package scenarios

import (
	"math/bits"
	"runtime"
	"sync/atomic"

	"github.com/mqesim/mqesim/internal/warm"
	"github.com/mqesim/mqesim/topologies"
)

// MakeRoom spares the garbage collector from marking a fleet again and again as it starts up, and,
// until release is called, from running after every few small runs. The collector paces itself by
// the heap that it last found live, and a block that is never touched adds to that at no cost.
func MakeRoom(t *topologies.Topology, runs int) (release func()) {
	const forEachQMgr, forSeveralRuns = 24 << 10, 16 << 20
	size := int64(len(t.QMgrs)) * forEachQMgr
	if size > forSeveralRuns {
		makeRoomForFleet(size)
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

var hasMadeRoom atomic.Bool

func makeRoomForFleet(size int64) {
	// A block is free only where the heap is new. Memory that is used again must be cleared.
	const blockSize, mostBlocks = 256 << 20, 1 + bits.UintSize/64*9
	count, first := 1, !hasMadeRoom.Swap(true)
	if first {
		count = int(min(size/blockSize+1, mostBlocks))
	}
	each, blocks := min(size/int64(count), blockSize), make([][]byte, 2*count)
	// Those that are asked for first are freed below, and so are where the fleet will lie.
	for i := 0; i < count && first; i++ {
		blocks[i] = warm.InLargePages(each)
	}
	for i := range count {
		blocks[count+i] = make([]byte, each)
	}
	clear(blocks[:count])
	runtime.GC()
	runtime.KeepAlive(blocks)
}
