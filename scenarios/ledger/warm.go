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
	l.warmed = serial + min(lookAhead, l.count-serial)
	var ends [lookAhead]*step
	for i := range l.warmed - serial {
		ends[i] = l.record(serial + i).trail
	}
	for _, end := range ends[:l.warmed-serial] {
		warm.Value(end)
	}
	for _, end := range ends[:l.warmed-serial] {
		warm.Until(&end.stream.flow, &end.stream.root)
		warm.Slice(end.stream.firstSteps[1:])
	}
}
