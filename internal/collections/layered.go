package collections

import (
	"hash/maphash"
	"iter"
)

// Layered is a map of which later versions cost only what differs. A key whose value is zero is
// absent. The zero Layered is empty.
type Layered[K, V comparable] struct {
	base map[K]V
	// top has what was set since Share. Its nodes are never changed.
	top    *node[K, V]
	shared bool
}

// node holds one key. Below it, the next bits of a key's hash choose the way.
type node[K, V comparable] struct {
	key   K
	value V
	below [1 << nodeBits]*node[K, V]
}

const nodeBits = 2

// seed decides only where a key is kept, as a Go map's does.
var seed = maphash.MakeSeed()

// NewLayered has room for so many keys.
func NewLayered[K, V comparable](room int) Layered[K, V] {
	return Layered[K, V]{base: make(map[K]V, room)}
}

// Share has each later Set leave alone all other copies of the map, whenever they were made.
func (l *Layered[K, V]) Share() { l.shared = true }

// Get returns the key's value, or the zero value.
func (l *Layered[K, V]) Get(key K) V {
	if l.top != nil {
		if n := l.top.find(key); n != nil {
			return n.value
		}
	}
	return l.base[key]
}

// Set gives a key its value.
func (l *Layered[K, V]) Set(key K, value V) {
	var zero V
	switch {
	case l.shared:
		l.top = l.top.with(maphash.Comparable(seed, key), key, value, value != l.base[key])
	case l.base == nil:
		l.base = map[K]V{key: value}
	case value == zero:
		delete(l.base, key)
	default:
		l.base[key] = value
	}
}

// Values yields them in no fixed order.
func (l *Layered[K, V]) Values() iter.Seq[V] {
	return func(yield func(V) bool) {
		var zero V
		for key, value := range l.base {
			if value != zero && l.top.find(key) == nil && !yield(value) {
				return
			}
		}
		for nodes := []*node[K, V]{l.top}; len(nodes) > 0; {
			n := nodes[len(nodes)-1]
			if nodes = nodes[:len(nodes)-1]; n == nil {
				continue
			}
			if nodes = append(nodes, n.below[:]...); n.value != zero && !yield(n.value) {
				return
			}
		}
	}
}

func (n *node[K, V]) find(key K) *node[K, V] {
	for hash := maphash.Comparable(seed, key); n != nil && n.key != key; hash >>= nodeBits {
		n = n.below[hash%(1<<nodeBits)]
	}
	return n
}

// with is a copy of the tree that has the key's value, or else does not have the key.
func (n *node[K, V]) with(hash uint64, key K, value V, present bool) *node[K, V] {
	switch {
	case n == nil && !present:
		return nil
	case n == nil:
		return &node[K, V]{key: key, value: value}
	case n.key == key && present:
		return &node[K, V]{key, value, n.below}
	case n.key == key:
		return n.beheaded()
	}
	copied, way := *n, hash%(1<<nodeBits)
	copied.below[way] = n.below[way].with(hash>>nodeBits, key, value, present)
	return &copied
}

// beheaded is a copy of the tree without its top key. Any key from below may take that place.
func (n *node[K, V]) beheaded() *node[K, V] {
	for way, next := range n.below {
		if next != nil {
			copied := node[K, V]{next.key, next.value, n.below}
			copied.below[way] = next.beheaded()
			return &copied
		}
	}
	return nil
}
