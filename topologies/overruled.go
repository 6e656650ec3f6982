package topologies

import (
	"slices"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// noteOverruled finds the keys that a flag gave a link, and that later tables give again for all its
// pairs. members has the two sides of each.
func noteOverruled(tables []*tomlfile.Table, links []LinkTable, members [][]ID, overrides *tomlfile.Overrides) {
	stands := map[source.Position]bool{} // the flags that have an effect somewhere
	for place, t := range slices.Backward(tables) {
		for number, key := range ChangeKeys {
			if !t.Overridden(key) || stands[t.Where(key)] {
				continue
			}
			keys := AllKeys
			if number > 0 {
				keys = LatencyKey << (number - 1)
			}
			if by := overruler(keys, links[place:], members[2*place:]); by != nil {
				overrides.Overrule(t, key, by.At)
			} else {
				stands[t.Where(key)] = true
			}
		}
	}
}

// overruler is the table with which the later ones have given all these keys to all the first's pairs, or nil.
func overruler(keys LinkKeys, links []LinkTable, members [][]ID) *LinkTable {
	within := func(some, all []ID) bool { return len(appendCommon(nil, some, all)) == len(some) }
	for later := len(links) - 1; later > 0; later-- {
		a, b, given := members[2*later], members[2*later+1], links[later].Change.Keys
		if given&keys != 0 && (within(members[0], a) && within(members[1], b) || within(members[0], b) && within(members[1], a)) {
			if keys &^= given; keys == 0 {
				return &links[later]
			}
		}
	}
	return nil
}
