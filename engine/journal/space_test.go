package journal_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
)

var someSegmentSize = rapid.SampledFrom([]units.Size{1, 200, 1000, 0})

// fill stores items until there is no room, and returns their ids.
func (k *keeper) fill(draws *random.Stream, largest int64) (ids []int64) {
	for {
		id, size := k.state[0]+1, 1+draws.Below(largest)
		if !k.journal.HasRoom(itemSize(id, size)) {
			k.settle()
			return ids
		}
		k.store(id, size)
		ids = append(ids, id)
	}
}

// empty deletes items in any order, one or several at a time.
func (k *keeper) empty(draws *random.Stream, ids []int64) {
	for len(ids) > 0 {
		place := draws.Below(int64(len(ids)))
		k.set(ids[place], 0, true)
		if ids = slices.Delete(ids, int(place), int(place)+1); draws.Below(3) == 0 {
			k.settle()
		}
	}
	k.settle()
}

var _ = Describe("A journal's size", func() {
	It("and what a restart reads follow what is stored, not what ever was", func() {
		for _, segmentSize := range []units.Size{1, 1000, 0} {
			k := newKeeper(Default, 1, segmentSize, 0)
			k.history = nil
			k.store(1, 1000) // which has to be copied forward again and again
			for i := range int64(20_000) {
				k.store(2+i%4, 250)
			}
			limit := 3*2000 + 2*segmentSize
			if segmentSize == 0 {
				limit = 600 * units.KiB // segments that fill quickly grow
			}
			Expect(k.disk.Peak()).To(BeNumerically("<", limit))
			k.open()
			Expect(k.read).To(BeNumerically("<", limit))
			Expect(k.items()).To(Equal(5))
		}
	})

	It("is little more than a segment, where each item goes as the next comes", func() {
		const segmentSize, itemSize = 1000, 100
		k := newKeeper(Default, 1, segmentSize, 0)
		for range 100 {
			k.store(1, itemSize)
		}
		Expect(k.disk.Peak()).To(BeNumerically("<", segmentSize+2.5*itemSize))
	})

	It("shrinks when much is deleted, and then reclaiming ends", func() {
		property.Check(60, func(t *rapid.T, g Gomega) {
			k, draws := newKeeper(g, 1, someSegmentSize.Draw(t, "segment")|1, 0), random.New(1)
			k.history, k.segmentSize = nil, min(k.segmentSize, 1000)
			count, size := rapid.Int64Range(1, 200).Draw(t, "items"), rapid.Int64Range(1, 3000).Draw(t, "size")
			var ids []int64
			for id := range count {
				k.store(id+1, size)
				ids = append(ids, id+1)
			}
			k.empty(&draws, ids[1:])
			g.Expect(k.used()).To(BeNumerically("<", 3*size+3000+count*size/4))
		})
	})
})

var _ = Describe("A full disk can be emptied, and then holds as much again,", func() {
	check := func(meanwhile func(k *keeper), share int64) {
		property.Check(100, func(t *rapid.T, g Gomega) {
			seed, diskSize := random.Seed(rapid.Uint64().Draw(t, "seed")), units.Size(rapid.Int64Range(20_000, 100_000).Draw(t, "disk"))
			k, draws := newKeeper(g, seed, someSegmentSize.Draw(t, "segment"), diskSize), random.New(seed, "work")
			k.history = nil
			largest := rapid.SampledFrom([]int64{20, 500, 2000}).Draw(t, "largest")
			ids := k.fill(&draws, largest)
			meanwhile(k)
			k.empty(&draws, ids)
			g.Expect(k.fill(&draws, largest)).NotTo(BeEmpty())
			if share > 0 {
				g.Expect(k.used() + 128*k.items()).To(BeNumerically(">", int64(diskSize)/share))
			}
		})
	}

	It("as it is", func() { check(func(*keeper) {}, 4) })

	It("after a power loss", func() {
		check(func(k *keeper) {
			k.disk.LosePower()
			k.open()
		}, 4)
	})

	It("or what is left of that, after damage to every segment", func() {
		check(func(k *keeper) {
			for _, name := range k.names() {
				k.flip(name, 0)
			}
			k.open()
		}, 0)
	})
})
