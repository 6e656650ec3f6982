package disk_test

import (
	"errors"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/warm"
	"github.com/mqesim/mqesim/sim/disk"
)

// nearEdges are sizes beside the ends of the first small page, of the last, and of two large ones.
var nearEdges = []int{0, 1, 511, 512, 513, 3071, 3072, 3073, 7167, 7168, 7169, 11264}

// noise has no zero, so that what a power loss has zeroed shows.
func noise(draws *random.Stream, size int) string {
	text := make([]byte, size)
	for i := range text {
		text[i] = byte(1 + draws.Below(255))
	}
	return string(text)
}

// differing counts the bytes of found that are neither the same as in whole, nor one of those allowed.
func differing(found, whole, allowed string) (count int) {
	for i := range len(found) {
		if i >= len(whole) || found[i] != whole[i] && strings.IndexByte(allowed, found[i]) < 0 {
			count++
		}
	}
	return count
}

var _ = It("keeps a file whole between its small pages and its large ones", func() {
	pool, draws := &disk.Pool{}, random.New(1)
	for _, kept := range nearEdges {
		for _, size := range nearEdges {
			r, text := rigOn(pool, random.Seed(draws.Uint64()), 0), noise(&draws, kept+size)
			r.store("a", text[:kept]+noise(&draws, size))
			Expect(r.file("a").Truncate(int64(kept))).To(Succeed())
			r.sync("a")
			Expect(r.add("a", text[kept:])).To(Succeed())
			Expect(r.read("a")).To(Equal(text))

			r.LosePower()
			left := r.read("a")
			Expect(left).To(HavePrefix(text[:kept]))
			Expect(differing(left, text, "\x00")).To(BeZero())

			changed := r.Rot()
			Expect(differing(r.read("a"), left, "")).To(And(BeNumerically("<=", changed), BeNumerically(">=", changed%2)))
			r.Load(disk.Image{}) // so that the next has used pages
		}
	}
})

var _ = It("never shows one file's bytes in another, as disks that share a pool remove files and lose power", func() {
	pool, draws := &disk.Pool{}, random.New(1)
	rigs := []*rig{rigOn(pool, 1, 0), rigOn(pool, 2, 0)}
	// written has every file that there ever was, and safe those that nothing may take.
	written, safe, returned := map[string]string{}, []map[string]bool{{}, {}}, 0
	for step := range 1500 {
		place := draws.Below(2)
		r := rigs[place]
		names, _ := r.List()
		switch action := draws.Below(8); {
		case action == 0:
			r.LosePower()
			after, _ := r.List()
			returned += max(0, len(after)-len(names))
		case action == 1:
			var batch warm.Batch
			batch.Add(r.Disk)
			batch.Run()
		case action > 4 && len(names) > 0:
			name := names[draws.Below(int64(len(names)))]
			r.Sync([]journal.File{r.file(name)}, action == 5)
			Expect(r.Remove(name)).To(Succeed())
			delete(safe[place], name)
			r.clock.Step()
		case len(names) < 4:
			name := strconv.Itoa(step)
			written[name] = noise(&draws, nearEdges[draws.Below(int64(len(nearEdges)))])
			if Expect(r.add(name, written[name])).To(Succeed()); action > 2 {
				r.sync(name)
				safe[place][name] = true
			}
		}
		for place, r := range rigs {
			files := r.files()
			for name, found := range files {
				Expect(differing(found, written[name], "\x00")).To(BeZero(), "file %s at step %d", name, step)
			}
			for name := range safe[place] {
				Expect(files).To(HaveKeyWithValue(name, written[name]))
			}
		}
	}
	Expect(returned).To(BeNumerically(">", 0), "no removal was undone")
})

var _ = It("does not give another disk a removed file whose renaming may yet be undone", func() {
	for seed := range random.Seed(20) {
		pool := &disk.Pool{}
		first, second := rigOn(pool, seed, 0), rigOn(pool, seed, 0)
		first.store("a", "A")
		Expect(errors.Join(first.Rename("a", "b"), first.Remove("b"))).To(Succeed())
		second.store("c", "C")
		first.LosePower()
		Expect(second.files()).To(Equal(map[string]string{"c": "C"}))
	}
})
