package history

import (
	"iter"
	"math/bits"
	"time"
)

// Each doubling of time has 1<<fineness buckets, so a bucket is within about 3% of its times.
const fineness = 5

// Histogram counts times. The zero Histogram is empty.
type Histogram struct {
	Count   int64
	buckets []int64
}

func (h *Histogram) add(d time.Duration) {
	d = max(d, 0)
	shift := max(bits.Len64(uint64(d))-fineness-1, 0)
	place := shift<<fineness + int(d>>shift)
	for len(h.buckets) <= place {
		h.buckets = append(h.buckets, 0)
	}
	h.buckets[place]++
	h.Count++
}

// Cumulative yields rising times, each with how many of those counted were no longer than it.
func (h *Histogram) Cumulative() iter.Seq2[time.Duration, int64] {
	return func(yield func(time.Duration, int64) bool) {
		var within int64
		for place, count := range h.buckets {
			shift := max(place>>fineness-1, 0)
			if within += count; count > 0 && !yield(time.Duration(place-shift<<fineness+1)<<shift-1, within) {
				return
			}
		}
	}
}
