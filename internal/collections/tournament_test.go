package collections_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/property"
)

var _ = It("A Tournament has the winner that a plain search finds", func() {
	property.Check(200, func(t *rapid.T, g Gomega) {
		size := rapid.IntRange(1, 13).Draw(t, "size")
		scores, entered := make([]int, size), make([]bool, size)
		before := func(a, b int) bool { return scores[a] < scores[b] || scores[a] == scores[b] && a < b }
		tournament := collections.NewTournament(size, before)
		for range 50 {
			place := rapid.IntRange(0, size-1).Draw(t, "place")
			scores[place], entered[place] = rapid.IntRange(0, 9).Draw(t, "score"), rapid.Bool().Draw(t, "entered")
			tournament.Set(place, entered[place])
			first := collections.Nobody
			for other := range size {
				if entered[other] && (first == collections.Nobody || before(other, first)) {
					first = other
				}
			}
			g.Expect(tournament.Winner()).To(Equal(first))
			g.Expect(tournament.Has(place)).To(Equal(entered[place]))
		}
	})
})
