package topologies

import (
	"iter"
	"slices"
)

// once drops the second order of each pair that comes in both.
func once(pairs iter.Seq[Pair], from, to []ID) iter.Seq[Pair] {
	return func(yield func(Pair) bool) {
		for pair := range pairs {
			mirrored := pair[0] > pair[1] && holds(from, pair[1]) && holds(to, pair[0])
			if !mirrored && !yield(pair) {
				return
			}
		}
	}
}

// directed yields every linked pair with its first in from and its second in to. It asks afford
// before each piece of work, and ends early if that is refused.
func (t *Topology) directed(from, to []ID, afford func(steps int64) bool) iter.Seq[Pair] {
	return func(yield func(Pair) bool) {
		// A hub may stand in thousands of tables, so the search starts from the other side.
		near, far, turn := from, to, 0
		if t.countEnds(to) < t.countEnds(from) {
			near, far, turn = to, from, 1
		}
		for _, id := range near {
			neighbours, afforded := t.neighbours(id, far, afford)
			if !afforded {
				return
			}
			for _, other := range neighbours {
				var pair Pair
				pair[turn], pair[1-turn] = id, other
				if id != other && !yield(pair) {
					return
				}
			}
		}
	}
}

func (t *Topology) countEnds(ids []ID) (count int64) {
	for _, id := range ids {
		count += int64(len(t.endsOf(id)))
	}
	return count
}

// neighbours are those among some queue managers that stand opposite id in a table, id included.
func (t *Topology) neighbours(id ID, among []ID, afford func(steps int64) bool) (found []ID, afforded bool) {
	if len(t.Links) == 0 {
		return among, afford(int64(len(among)))
	}
	for _, e := range t.endsOf(id) {
		opposite := t.index.members[e.opposite()]
		if !afford(int64(min(len(opposite), len(among)))) {
			return nil, false
		}
		found = appendCommon(found, opposite, among)
	}
	slices.Sort(found)
	return slices.Compact(found), true
}

// appendCommon appends what two sorted lists share, in time that follows the shorter.
func appendCommon(found, few, many []ID) []ID {
	if len(few) > len(many) {
		few, many = many, few
	}
	for _, id := range few {
		if holds(many, id) {
			found = append(found, id)
		}
	}
	return found
}
