package check

import (
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/topologies"
)

// joinedWithout reports whether edges lead from one end to the other, when one queue manager is gone.
func joinedWithout(edges map[topologies.Pair]bool, ends topologies.Pair, gone topologies.ID) bool {
	reached := map[topologies.ID]bool{ends[0]: true}
	for range edges {
		for pair := range edges {
			if (reached[pair[0]] || reached[pair[1]]) && !slices.Contains(pair[:], gone) {
				reached[pair[0]], reached[pair[1]] = true, true
			}
		}
	}
	return reached[ends[1]]
}

var _ = ginkgo.It("finds between two queue managers just those whose loss parts them", func() {
	property.Check(200, func(t *rapid.T, g gomega.Gomega) {
		count, edges := topologies.ID(rapid.IntRange(2, 9).Draw(t, "count")), map[topologies.Pair]bool{}
		for id := topologies.ID(1); id < count; id++ {
			for _, earlier := range rapid.SliceOfN(rapid.IntRange(0, int(id)-1), 1, 2).Draw(t, "joined to") {
				edges[topologies.Pair{topologies.ID(earlier), id}] = true
			}
		}
		found := newJoints(edges)
		for from := range count {
			for to := range count {
				ends, parting := topologies.Pair{from, to}, []topologies.ID{}
				for gone := range count {
					if gone != from && gone != to && !joinedWithout(edges, ends, gone) {
						parting = append(parting, gone)
					}
				}
				g.Expect(slices.Collect(found.between(ends))).To(gomega.ConsistOf(parting), "between %v", ends)
			}
		}
	})
})
