package collections

import (
	"maps"
	"slices"
)

// Groups is a set of members for each key. The zero Groups is empty.
type Groups[K, M comparable] map[K]map[M]struct{}

// Set says whether the key has a member.
func (g *Groups[K, M]) Set(key K, member M, present bool) {
	switch group := (*g)[key]; {
	case !present:
		if delete(group, member); len(group) == 0 {
			delete(*g, key)
		}
	case group != nil:
		group[member] = struct{}{}
	case *g == nil:
		*g = Groups[K, M]{key: {member: {}}}
	default:
		(*g)[key] = map[M]struct{}{member: {}}
	}
}

// Sorted lists the key's members, in an order that must be total.
func (g *Groups[K, M]) Sorted(key K, compare func(a, b M) int) []M {
	return slices.SortedFunc(maps.Keys((*g)[key]), compare)
}
