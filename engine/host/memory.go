package host

import (
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/internal/units"
)

// restAfter is how long no message must have come or gone before memory is given back to the system.
const restAfter = 5 * time.Second

// giveBackMemory does so now, and then whenever a busy spell is over.
func (s *server) giveBackMemory() {
	// One large message, or a browse, leaves as much behind as many small ones.
	const busyMoves, busyBytes = 1000, 4 * units.MiB
	var timer channel.Timer
	var seen, rested int64
	used := allocated()
	timer = s.NewTimer(func() {
		if moves := s.watch.moves; moves == seen && (moves >= rested+busyMoves || allocated() >= used+busyBytes) {
			rested, used = moves, allocated()
			s.pool.Trim()
			go debug.FreeOSMemory()
		}
		seen = s.watch.moves
		timer.Set(s.now + restAfter)
	})
	timer.Set(s.now + restAfter)
	go debug.FreeOSMemory()
}

// allocated counts all that the process ever has.
func allocated() units.Size {
	reading := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(reading)
	return units.Size(reading[0].Value.Uint64())
}
