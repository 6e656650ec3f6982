package ledger

import "github.com/mqesim/mqesim/internal/warm"

const (
	// crowd is the number of steps beyond which they no longer stay in the cache.
	crowd = 2000
	// lookAhead is how many messages' streams are fetched side by side.
	lookAhead = 12
)

// Fetch draws into the cache what the stream's next message will touch first.
func (s *Stream) Fetch() { warm.Until(&s.root, &s.firstSteps[0].delivered) }

// warmFrom fetches the streams of the messages that were put just after one that has crossed its
// first channel, since in a fleet they are the likeliest to follow it.
func (l *Ledger) warmFrom(serial Serial) {
	if len(l.steps) < crowd || serial < l.warmed && serial > l.warmed-crowd {
		return
	}
	ends := make([]*step, 0, lookAhead)
	for l.warmed = serial; l.warmed < l.count && len(ends) < lookAhead; l.warmed++ {
		ends = append(ends, l.record(l.warmed).trail)
	}
	for _, end := range ends {
		warm.Value(end)
	}
	for _, end := range ends {
		warm.Until(&end.stream.flow, &end.stream.root)
		warm.Slice(end.stream.firstSteps[1:])
	}
}
