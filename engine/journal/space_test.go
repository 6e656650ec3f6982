package journal_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/sim/clock"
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

var _ = Describe("A full disk", func() {
	const diskSize, size = 400 * units.KiB, 500
	var k *keeper
	var ids []int64
	put := func(size int64) (taken bool) {
		id := k.state[0] + 1
		if taken = k.journal.HasRoom(itemSize(id, size)); taken {
			k.set(id, size, true)
			ids = append(ids, id)
		}
		k.settle()
		return taken
	}
	remove := func(place int) {
		k.store(ids[place], 0)
		ids = slices.Delete(ids, place, place+1)
	}
	pause := func(d time.Duration) {
		k.clock.NewTimer(clock.Func(func() {})).Set(k.clock.Now() + d)
		k.settle()
	}
	// refusals counts those before a put is taken.
	refusals := func() (count int) {
		for ; count < 100 && !put(size); count++ {
		}
		return count
	}
	fill := func(diskSize units.Size, size int64) {
		k, ids = newKeeper(Default, 1, 0, diskSize), nil
		for k.history = nil; put(size); {
		}
	}

	DescribeTable("copies little while a backlog drains, and puts keep it full", func(next func() int) {
		fill(diskSize, size)
		began, depth := k.journal.End(), len(ids)
		for range 2 * depth {
			pause(time.Second)
			remove(next())
			for put(size) {
			}
		}
		Expect(k.journal.End() - began).To(BeNumerically("<", 10*2*depth*size))
		Expect(len(ids)).To(BeNumerically(">", depth*4/5))
	},
		Entry("oldest first", func() int { return 0 }),
		Entry("from its middle", func() int { return len(ids) / 2 }),
	)

	It("gives up its waste once a drain has stopped", func() {
		fill(diskSize, size)
		for range len(ids) / 24 {
			pause(time.Second)
			remove(len(ids) / 2)
		}
		for refusals() < 100 {
		}
		depth := len(ids)
		pause(5 * time.Second)
		for refusals() < 100 {
		}
		Expect(len(ids)).To(BeNumerically(">", depth+5))
	})

	It("does not make messages that only pass through wait for a drain", func() {
		fill(diskSize, size)
		for range len(ids) / 16 {
			remove(len(ids) - 1)
		}
		for range 200 {
			pause(time.Second)
			Expect(refusals()).To(BeNumerically("<", 50))
			remove(len(ids) - 1)
		}
	})

	DescribeTable("takes changes without end", func(diskSize units.Size, size int64, removeEvery int) {
		fill(diskSize, size)
		k.journal.Outdate(k.journal.End()) // so that every segment is as large as may be
		for k.settle(); put(size) || put(size/10); {
		}
		for i := 1; i < 4000; i++ {
			if k.store(k.state[0]+1, 0); i%removeEvery == 0 {
				remove(len(ids) / 2)
			}
		}
		Expect(k.journal.Holds(k.journal.End())).To(BeTrue())
	},
		Entry("beside a few large items", 4*units.MiB, int64(50_000), 4000),
		Entry("while a backlog drains", diskSize, int64(size), 20),
	)
})
