package collections

import (
	"iter"
	"slices"
)

// Table is a map that keeps the order in which keys were added, and costs little while it has
// few, as it does in each member of a large fleet. The zero Table is empty.
type Table[K comparable, V any] struct {
	rows  []row[K, V]
	index map[K]int
}

type row[K comparable, V any] struct {
	key   K
	value V
}

const searchedRows = 4

// Get returns the key's value, or the zero value.
func (t *Table[K, V]) Get(key K) (value V) {
	if t.index != nil {
		if place, found := t.index[key]; found {
			return t.rows[place].value
		}
		return value
	}
	for i := range t.rows {
		if t.rows[i].key == key {
			return t.rows[i].value
		}
	}
	return value
}

// Add adds a key that the table does not have.
func (t *Table[K, V]) Add(key K, value V) {
	t.rows = Append(t.rows, row[K, V]{key, value})
	if t.index == nil && len(t.rows) <= searchedRows {
		return
	}
	if t.index == nil {
		t.index = map[K]int{}
	}
	for place := len(t.index); place < len(t.rows); place++ {
		t.index[t.rows[place].key] = place
	}
}

// Values yields the values in the order in which they were added, also those added meanwhile.
func (t *Table[K, V]) Values() iter.Seq[V] { return t.After(0) }

// After yields the values but for the first so many.
func (t *Table[K, V]) After(count int) iter.Seq[V] {
	return func(yield func(V) bool) {
		for i := count; i < len(t.rows) && yield(t.rows[i].value); {
			i++
		}
	}
}

// Remove takes a key out and returns its value, or the zero value. The last key takes its place in the order.
func (t *Table[K, V]) Remove(key K) (value V) {
	place, found := t.index[key]
	if t.index == nil {
		place = slices.IndexFunc(t.rows, func(r row[K, V]) bool { return r.key == key })
		found = place >= 0
	}
	if !found {
		return value
	}
	last := len(t.rows) - 1
	if value, t.rows[place] = t.rows[place].value, t.rows[last]; t.index != nil {
		t.index[t.rows[place].key] = place
		delete(t.index, key)
	}
	t.rows = slices.Delete(t.rows, last, last+1)
	return value
}
