package journal

import "github.com/mqesim/mqesim/internal/warm"

// Fetch is for package warm, before a write and its sync.
func (j *Journal) Fetch() { warm.Value(j) }

// Follow is for package warm.
func (j *Journal) Follow(*warm.Batch) {
	warm.Slice(j.segments[max(0, len(j.segments)-1):])
}
