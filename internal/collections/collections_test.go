package collections_test

import (
	"maps"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/property"
)

func TestCollections(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "collections")
}

var _ = It("keeps a FIFO's items as a slice would", func() {
	property.Check(100, func(t *rapid.T, g Gomega) {
		var fifo collections.FIFO[int]
		model := []int{}
		for item := range 100 {
			switch action := rapid.IntRange(0, 3).Draw(t, "action"); {
			case action < 2 || len(model) == 0:
				fifo.Push(item)
				model = append(model, item)
			case action == 2:
				g.Expect(fifo.Pop()).To(Equal(model[0]))
				model = model[1:]
			default:
				place := rapid.IntRange(0, len(model)-1).Draw(t, "place")
				g.Expect(fifo.Take(place)).To(Equal(model[place]))
				model = slices.Delete(model, place, place+1)
			}
			items := make([]int, fifo.Len())
			for place := range items {
				items[place] = *fifo.At(place)
			}
			g.Expect(items).To(Equal(model))
		}
	})
})

var _ = Describe("A Table", func() {
	It("finds what a map would, and yields in order of adding", func() {
		property.Check(100, func(t *rapid.T, g Gomega) {
			var table collections.Table[int, int]
			model := map[int]int{}
			for _, key := range rapid.SliceOf(rapid.IntRange(0, 12)).Draw(t, "keys") {
				if model[key] == 0 {
					model[key] = len(model) + 1
					table.Add(key, model[key])
				}
				for other := range 13 {
					g.Expect(table.Get(other)).To(Equal(model[other]))
				}
			}
			g.Expect(slices.Collect(table.Values())).To(Equal(slices.Sorted(maps.Values(model))))
		})
	})

	It("yields what is added meanwhile, until it is told to stop", func() {
		var table collections.Table[int, int]
		var seen []int
		table.Add(0, 0)
		for value := range table.Values() {
			table.Add(value+1, value+1)
			if seen = append(seen, value); value == 6 {
				break
			}
		}
		Expect(seen).To(Equal([]int{0, 1, 2, 3, 4, 5, 6}))
	})
})

var _ = It("keeps each version of a Layered as a copy of a map would", func() {
	property.Check(50, func(t *rapid.T, g Gomega) {
		var layered collections.Layered[int, int]
		model := map[int]int{}
		var versions []collections.Layered[int, int]
		var models []map[int]int
		for step := range 200 {
			if step >= 20 {
				versions, models = append(versions, layered), append(models, maps.Clone(model))
				layered.Share()
			}
			key, value := rapid.IntRange(0, 40).Draw(t, "key"), rapid.IntRange(0, 2).Draw(t, "value")
			layered.Set(key, value)
			if model[key] = value; value == 0 {
				delete(model, key)
			}
		}
		for i, version := range versions {
			g.Expect(slices.Sorted(version.Values())).To(Equal(slices.Sorted(maps.Values(models[i]))))
			for key := range 41 {
				g.Expect(version.Get(key)).To(Equal(models[i][key]))
			}
		}
	})
})

var _ = It("forgets only the key that is removed from a Table", func() {
	property.Check(50, func(t *rapid.T, g Gomega) {
		var table collections.Table[int, int]
		model := map[int]int{}
		for value := 1; value < 100; value++ {
			key := rapid.IntRange(0, 8).Draw(t, "key")
			if g.Expect(table.Get(key)).To(Equal(model[key])); model[key] == 0 && rapid.Bool().Draw(t, "add") {
				table.Add(key, value)
				model[key] = value
			} else {
				g.Expect(table.Remove(key)).To(Equal(model[key]))
				delete(model, key)
			}
			g.Expect(slices.Sorted(table.Values())).To(Equal(slices.Sorted(maps.Values(model))))
		}
	})
})

var _ = It("a Cursor finds what a plain search does, in a list that grows and shrinks", func() {
	property.Check(100, func(t *rapid.T, g Gomega) {
		var cursor collections.Cursor
		for _, list := range rapid.SliceOf(rapid.SliceOfN(rapid.Bool(), 0, 5)).Draw(t, "lists") {
			g.Expect(cursor.Any(len(list), func(i int) bool { return list[i] })).To(Equal(slices.Contains(list, true)))
		}
	})
})
