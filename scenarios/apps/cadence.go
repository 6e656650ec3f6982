package apps

import (
	"math/bits"
	"time"

	"github.com/mqesim/mqesim/internal/random"
)

// This file says when a source's puts fall due.

func (s *source) start(place int) {
	def := s.flow.def
	if s.dueAt = random.Within(&s.draws, def.Start); def.Poisson {
		s.dueAt += s.gap()
	} else {
		high, low := bits.Mul64(uint64(def.Every), uint64(place))
		spread, _ := bits.Div64(high, low, uint64(len(s.flow.sources)))
		s.dueAt += time.Duration(spread)
	}
	s.flow.Agenda.unfinished++
	s.await()
}

func (s *source) gap() time.Duration {
	if s.flow.def.Poisson {
		return s.draws.Gap(s.flow.def.Every)
	}
	return s.flow.def.Every
}

func (s *source) over(at time.Duration) bool {
	def := s.flow.def
	return def.Count > 0 && s.begun >= def.Count || def.Until > 0 && at >= def.Until
}

// await waits for dueAt.
func (s *source) await() {
	if s.over(s.dueAt) {
		s.finish()
		return
	}
	agenda := s.flow.Agenda
	s.state = waiting
	agenda.duePuts++
	agenda.Hold()
	s.timer.Set(s.dueAt)
}

// With every = 0, a put that is answered at once must still take some time. It takes longer in a
// flow with no count, which would otherwise put millions of messages for each minute of its until.
const callTime, uncountedCallTime = 10 * time.Microsecond, time.Millisecond

// next goes on to the next message.
func (s *source) next() {
	switch now, def := s.flow.now(), s.flow.def; {
	case def.Every > 0:
		s.dueAt += s.gap()
	case def.Count == 0 && now == s.putAt:
		s.dueAt = now + uncountedCallTime
	default:
		s.dueAt = max(now, s.putAt+callTime)
	}
	s.await()
}

func (s *source) unsent() int64 {
	def, begun := s.flow.def, s.begun
	if def.Count == 0 || def.Until == 0 {
		return max(0, def.Count-begun)
	}
	// Only the puts that fell due before the flow's end were ever owed.
	switch {
	case def.Every == 0 && s.state != finished:
		return def.Count - begun
	case def.Every == 0 && !s.over(s.dueAt):
		return 1
	case s.state != due && s.state != finished:
		s.dueAt += s.gap()
	}
	for ; !s.over(s.dueAt); s.begun++ {
		s.dueAt += s.gap()
	}
	return s.begun - begun
}
