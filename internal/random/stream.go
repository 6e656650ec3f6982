// Package random gives each part of a run its own stream of random numbers.
//
// A stream depends only on the seed and on its name, so adding a flow leaves every other draw
// alone. Draws use integers only: floating point differs between processors.
package random

import (
	"hash/fnv"
	"math/bits"
	"math/rand/v2"
	"time"

	"github.com/mqesim/mqesim/internal/units"
)

// Stream is a sequence of draws. Copying one forks it.
type Stream struct{ source rand.PCG }

// New returns the stream that seed and the parts of a name stand for.
func New(seed Seed, name ...string) Stream {
	hash := fnv.New64a()
	for _, part := range name {
		_, _ = hash.Write([]byte(part))
		_, _ = hash.Write([]byte{0})
	}
	// Each word is drawn through the generator, so that neighbouring seeds share nothing.
	var s Stream
	s.source.Seed(uint64(seed), hash.Sum64())
	s.source.Seed(s.source.Uint64(), s.source.Uint64())
	return s
}

// Uint64 draws 64 bits.
func (s *Stream) Uint64() uint64 { return s.source.Uint64() }

// Below draws from 0 up to, but not including, limit. It gives 0 for a limit of 0.
func (s *Stream) Below(limit int64) int64 {
	high, _ := bits.Mul64(s.Uint64(), uint64(limit))
	return int64(high)
}

// Happens draws whether something with this chance happens. A chance of 0 uses no draw.
func (s *Stream) Happens(chance units.Chance) bool {
	return chance != 0 && units.Chance(s.Uint64()>>32) < chance
}

// Within draws evenly from a range. A single value uses no draw.
func Within[T ~int64](s *Stream, r units.Range[T]) T {
	if r.Low == r.High {
		return r.Low
	}
	return r.Low + T(s.Below(int64(r.High-r.Low)+1))
}

// Gap draws the time between two Poisson arrivals, which is at most 23 times the mean.
func (s *Stream) Gap(mean time.Duration) time.Duration {
	high, low := bits.Mul64(negativeLog(uint32(s.Uint64()>>32)|1), uint64(mean))
	return time.Duration(high<<32 | low>>32)
}

// negativeLog is -ln(x / 2^32), with 32 bits after the point.
func negativeLog(x uint32) uint64 {
	const one, ln2 = 1 << 32, 2977044472
	halvings := bits.LeadingZeros32(x)
	m := uint64(x << halvings) // in [1/2, 1)
	// -ln(m) = 2 atanh(z), and z <= 1/3, so the series is short.
	z := (one - m) << 32 / (one + m)
	square := z * z >> 32
	sum := uint64(one / 13)
	for _, inverse := range [...]uint64{one / 11, one / 9, one / 7, one / 5, one / 3, one} {
		sum = inverse + sum*square>>32
	}
	return uint64(halvings)*ln2 + z*sum>>31
}
