package admin

import "slices"

// ranked is definitions in the order of their ranks. A copy of it can be changed without changing
// the original: they share their memory for as long as one of them only adds to the end.
type ranked[T any] struct {
	items []T
	ranks []int64
	// used is how much of that memory any copy has. It is nil for the file's.
	used *int
	// private says that no other copy has it.
	private bool
}

// set replaces or adds the definition of a rank, and gives its copy. With nil it removes it.
func (r *ranked[T]) set(rank int64, definition *T) *T {
	place, found := slices.BinarySearch(r.ranks, rank)
	if definition == nil && !found {
		return nil
	}
	if last := place == len(r.items) && r.used != nil && *r.used == place; !r.private && !last {
		r.items, r.ranks, r.used, r.private = slices.Clone(r.items), slices.Clone(r.ranks), new(int), true
	}
	switch {
	case definition == nil:
		r.items, r.ranks = slices.Delete(r.items, place, place+1), slices.Delete(r.ranks, place, place+1)
	case found:
		r.items[place] = *definition
	default:
		r.items, r.ranks = slices.Insert(r.items, place, *definition), slices.Insert(r.ranks, place, rank)
	}
	if *r.used = len(r.items); definition == nil {
		return nil
	}
	return &r.items[place]
}
