package host

import (
	"runtime/debug"
	"time"

	"github.com/mqesim/mqesim/engine/channel"
)

// restAfter is how long no message must have come or gone before memory is given back to the system.
const restAfter = 5 * time.Second

// giveBackMemory does so now, and then whenever a busy spell is over.
func (s *server) giveBackMemory() {
	const busy = 1000 // messages
	var timer channel.Timer
	var seen, rested int64
	timer = s.NewTimer(func() {
		if moves := s.watch.moves; moves == seen && moves >= rested+busy {
			rested = moves
			s.pool.Trim()
			go debug.FreeOSMemory()
		}
		seen = s.watch.moves
		timer.Set(s.now + restAfter)
	})
	timer.Set(s.now + restAfter)
	go debug.FreeOSMemory()
}
