package route

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/internal/collections"
)

// precedence is a definition's place among those of its kind. The file's come first.
type precedence int64

// A built-in queue comes after all that are defined, and an alias after every name.
const (
	builtInRank precedence = 1 << 60
	aliasRanks  precedence = 1 << 61
)

// index finds a definition by a key to which several may lay claim. The claim of the lowest rank holds.
type index[K comparable, V any] struct {
	collections.Layered[K, claim[V]]
}

// claim is the first of a list, which is never changed.
type claim[V any] struct {
	def  *V
	rank precedence
	next *claim[V]
}

func newIndex[K comparable, V any](room int) index[K, V] {
	return index[K, V]{collections.NewLayered[K, claim[V]](room)}
}

func (x *index[K, V]) holder(key K) *V { return x.Get(key).def }

// enter makes the claim of a rank, or with nil withdraws it. The lowest rank costs least.
func (x *index[K, V]) enter(key K, r precedence, def *V) { x.Set(key, x.Get(key).with(r, def)) }

func (c claim[V]) with(r precedence, def *V) claim[V] {
	switch {
	case c.def != nil && c.rank < r:
		c.next = c.rest().with(r, def).link()
		return c
	case c.def != nil && c.rank == r:
		c = c.rest()
	}
	if def == nil {
		return c
	}
	return claim[V]{def, r, c.link()}
}

func (c claim[V]) rest() claim[V] {
	if c.next == nil {
		return claim[V]{}
	}
	return *c.next
}

func (c claim[V]) link() *claim[V] {
	if c.def == nil {
		return nil
	}
	return new(c)
}

// defined lists the holders by rank, but not what is built in.
func (x *index[K, V]) defined() (all []*V) {
	for _, c := range slices.SortedFunc(x.Values(), func(a, b claim[V]) int { return cmp.Compare(a.rank, b.rank) }) {
		if c.rank != builtInRank {
			all = append(all, c.def)
		}
	}
	return all
}

// tally counts the definitions that mention each key.
type tally[K comparable] struct{ collections.Layered[K, int] }

func (t *tally[K]) count(key K, more bool) {
	if more {
		t.Set(key, t.Get(key)+1)
	} else {
		t.Set(key, t.Get(key)-1)
	}
}
