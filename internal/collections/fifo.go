// Package collections has the containers that Go's own lack and that a deterministic,
// allocation-free inner loop needs.
package collections

import "github.com/mqesim/mqesim/internal/warm"

// FIFO is a first-in, first-out queue in a ring that grows. The zero FIFO is empty.
type FIFO[T any] struct {
	ring         []T // its length is a power of two
	first, count int
}

// Len is the number of items.
func (f *FIFO[T]) Len() int { return f.count }

// At returns the item in a place, counted from the front.
func (f *FIFO[T]) At(place int) *T { return &f.ring[(f.first+place)&(len(f.ring)-1)] }

// Push adds an item at the back.
func (f *FIFO[T]) Push(item T) { *f.Extend() = item }

// Extend adds an item at the back, to be filled in. It may hold what an item that was shifted did.
func (f *FIFO[T]) Extend() *T {
	if f.count == len(f.ring) {
		f.grow()
	}
	f.count++
	return f.At(f.count - 1)
}

// Shift is Pop for an item that is read in place, before the next is added.
func (f *FIFO[T]) Shift() *T {
	item := &f.ring[f.first]
	f.first, f.count = (f.first+1)&(len(f.ring)-1), f.count-1
	return item
}

func (f *FIFO[T]) grow() {
	ring := make([]T, max(2, 2*len(f.ring)))
	copied := copy(ring, f.ring[f.first:])
	copy(ring[copied:], f.ring[:f.first])
	f.ring, f.first = ring, 0
}

// Pop takes the item at the front.
func (f *FIFO[T]) Pop() T {
	var none T
	front := f.Shift()
	item := *front
	*front = none
	return item
}

// Take takes the item in a place, and keeps the rest in order.
func (f *FIFO[T]) Take(place int) T {
	for ; place > 0; place-- {
		*f.At(place), *f.At(place - 1) = *f.At(place - 1), *f.At(place)
	}
	return f.Pop()
}

// Fetch draws a short ring into the cache.
func (f *FIFO[T]) Fetch() { warm.Slice(f.ring[:min(len(f.ring), 4)]) }
