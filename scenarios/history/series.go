package history

import "time"

// A series has at most so many buckets, which begin about a millisecond wide and double as time goes on.
const mostBuckets, firstShift = 400, 20

// Series is a figure over time, in bounded memory. A level keeps the greatest value in each bucket,
// and a count their sum.
type Series struct {
	Name    string
	Buckets []int64
	// Peak is a level's greatest value, and Total a count's sum.
	Peak, Total int64

	counts bool
	level  int64
	shift  uint8
}

// Width is that of each bucket.
func (s *Series) Width() time.Duration { return 1 << (firstShift + s.shift) }

// change moves a level, or adds to a count.
func (s *Series) change(now time.Duration, by int64) {
	bucket := s.reach(now)
	if s.counts {
		*bucket, s.Total = *bucket+by, s.Total+by
		return
	}
	s.level += by
	*bucket, s.Peak = max(*bucket, s.level), max(s.Peak, s.level)
}

// reach makes the series last until a time, and gives the bucket of that.
func (s *Series) reach(now time.Duration) *int64 {
	for now>>(firstShift+s.shift) >= mostBuckets {
		s.Coarsen()
	}
	place := int(now >> (firstShift + s.shift))
	for len(s.Buckets) <= place {
		s.Buckets = append(s.Buckets, s.level)
	}
	return &s.Buckets[place]
}

// Coarsen doubles the width of the buckets.
func (s *Series) Coarsen() {
	for i, value := range s.Buckets {
		switch merged := &s.Buckets[i/2]; {
		case i%2 == 0:
			*merged = value
		case s.counts:
			*merged += value
		default:
			*merged = max(*merged, value)
		}
	}
	s.Buckets, s.shift = s.Buckets[:(len(s.Buckets)+1)/2], s.shift+1
}

// Until is the series as it stands up to a time, which is no earlier than the history's Span.
func (s *Series) Until(end time.Duration) *Series {
	long := *s
	long.Buckets = append([]int64{}, s.Buckets...)
	long.reach(end)
	return &long
}
