// Package units holds the quantities that users write in their files: sizes,
// bandwidths, chances, ranges and bounds. All are integers, so that a run gives
// the same bytes on every processor.
package units

import (
	"math"
	"math/bits"
)

// Size is a number of bytes.
type Size int64

// Multiples of a byte.
const (
	KiB Size = 1 << 10
	MiB Size = 1 << 20
	GiB Size = 1 << 30
)

// Bandwidth is a number of bits a second.
type Bandwidth int64

// Chance is a probability, in parts of Certain.
type Chance uint64

// Certain is a chance of 100%.
const Certain Chance = 1 << 32

// Range is the values from Low to High, both included. A single value has Low == High.
type Range[T ~int64] struct{ Low, High T }

// Exactly is the range that holds only value.
func Exactly[T ~int64](value T) Range[T] { return Range[T]{value, value} }

// Bound is what an expectation allows, in the figure's own unit: messages, bytes or nanoseconds.
type Bound struct {
	Range[int64]
	// Any is set for "any", which holds even for a figure that does not exist.
	Any bool
	// Text is the bound as the user wrote it.
	Text string
}

// Holds reports whether the bound allows value.
func (b Bound) Holds(value int64) bool { return b.Any || b.Low <= value && value <= b.High }

// Scale is value * times / over, or the largest number if that is too much. The first two are not negative, and over is positive.
func Scale(value, times, over int64) int64 {
	high, low := bits.Mul64(uint64(value), uint64(times))
	if high >= uint64(over) {
		return math.MaxInt64
	}
	quotient, _ := bits.Div64(high, low, uint64(over))
	return int64(min(quotient, math.MaxInt64))
}
