package disk_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/sim/disk"
	"github.com/mqesim/mqesim/topologies"
)

func TestDisk(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "disk")
}

// rig is a disk and its client.
type rig struct {
	*disk.Disk
	clock    *clock.Clock
	outcomes []error
	hits     int64
}

func newRig(seed random.Seed, size units.Size) *rig { return rigOn(&disk.Pool{}, seed, size) }

func rigOn(pool *disk.Pool, seed random.Seed, size units.Size) *rig {
	r := &rig{clock: clock.New()}
	settings := topologies.Disk{SyncTime: time.Millisecond, WriteBack: 5 * time.Second, Size: size}
	r.Disk = disk.New(disk.Config{Clock: r.clock, Pool: pool, Settings: settings, Stream: random.New(seed), Client: r})
	return r
}

func (r *rig) Synced(err error) { r.outcomes = append(r.outcomes, err) }

func (r *rig) file(name string) journal.File {
	file, _ := r.Open(name)
	return file
}

func (r *rig) read(name string) string {
	contents, _ := r.file(name).Read()
	return string(contents)
}

func (r *rig) add(name, text string) error {
	return r.file(name).WriteAt([]byte(text), int64(len(r.read(name))))
}

// sync syncs a file and the folder.
func (r *rig) sync(name string) {
	r.Sync([]journal.File{r.file(name)}, true)
	r.clock.Step()
}

func (r *rig) store(name, text string) {
	Expect(r.add(name, text)).To(Succeed())
	r.sync(name)
}

func (r *rig) wait(d time.Duration) {
	r.clock.NewTimer(clock.Func(func() {})).Set(r.clock.Now() + d)
	r.clock.Step()
}

func (r *rig) afflict(kind disk.TroubleKind, syncTime time.Duration) (heal func()) {
	return r.Afflict(disk.Trouble{Kind: kind, SyncTime: syncTime, Hits: &r.hits})
}

var _ = Describe("A disk", func() {
	It("holds what a map of strings would", func() {
		property.Check(100, func(t *rapid.T, g Gomega) {
			r, model, peak := newRig(1, 0), map[string]string{}, 0
			someName := rapid.SampledFrom([]string{"a", "b", "c"})
			for step := range 40 {
				name := someName.Draw(t, "name")
				old, exists := model[name]
				switch rapid.IntRange(0, 5).Draw(t, "action") {
				case 0:
					g.Expect(r.Remove(name) == nil).To(Equal(exists))
					delete(model, name)
				case 1:
					newName := someName.Draw(t, "new name")
					g.Expect(r.Rename(name, newName) == nil).To(Equal(exists))
					if delete(model, name); exists {
						model[newName] = old
					}
				case 2:
					model[name] = old[:rapid.IntRange(0, len(old)).Draw(t, "size")]
					g.Expect(r.file(name).Truncate(int64(len(model[name])))).To(Succeed())
					r.sync(name)
				default:
					model[name] += strings.Repeat(strconv.Itoa(step), rapid.IntRange(0, 1500).Draw(t, "length"))
					g.Expect(r.add(name, model[name][len(old):])).To(Succeed())
				}
				peak = max(peak, len(model["a"])+len(model["b"])+len(model["c"]))
			}
			g.Expect(r.files()).To(Equal(model))
			g.Expect(r.Peak()).To(BeEquivalentTo(peak))
		})
	})

	It("refuses a write that would leave a gap", func() {
		Expect(newRig(1, 0).file("a").WriteAt([]byte("x"), 1)).NotTo(Succeed())
	})

	It("takes a sync time for files and another for the folder, or the slowest trouble's", func() {
		r := newRig(1, 0)
		took := func(folder bool) time.Duration {
			before := r.clock.Now()
			r.Sync([]journal.File{r.file("a"), r.file("b")}, folder)
			r.clock.Step()
			return r.clock.Now() - before
		}
		Expect([]time.Duration{took(false), took(true)}).To(HaveExactElements(time.Millisecond, 2*time.Millisecond))
		heal := r.afflict(disk.Slow, time.Minute)
		r.afflict(disk.Slow, time.Second)
		Expect(took(false)).To(Equal(time.Minute))
		heal()
		Expect(took(false)).To(Equal(time.Second))
		Expect(r.hits).To(BeEquivalentTo(3))
		Expect(r.outcomes).To(Equal(make([]error, 4)))
	})

	It("writes all or nothing up to its size, and has room again once a file is removed", func() {
		r := newRig(1, 10)
		r.store("a", "123456")
		Expect([]bool{r.Reserve(5), r.Reserve(4)}).To(HaveExactElements(false, true))
		Expect(r.add("b", "12345")).To(MatchError(journal.ErrFull))
		Expect(r.read("b")).To(BeEmpty())
		Expect(r.Remove("a")).To(Succeed())
		r.store("b", "1234567890")
	})

	It("that something else has filled has only what was last reserved, and what is freed", func() {
		r := newRig(1, 0)
		r.store("a", "123")
		Expect(r.Reserve(100) && r.Reserve(4)).To(BeTrue())
		heal := r.afflict(disk.Full, 0)
		Expect(r.Reserve(1)).To(BeFalse())
		r.store("b", "1234")
		Expect(r.add("b", "5")).To(MatchError(journal.ErrFull))
		Expect(r.Remove("a")).To(Succeed())
		r.store("b", "567")
		Expect(r.add("b", "8")).To(MatchError(journal.ErrFull))
		Expect(r.hits).To(BeEquivalentTo(3))
		heal()
		r.store("b", "8")
	})

	It("rots in as many bytes as it says, in any file", func() {
		struck := map[string]bool{}
		for seed := range random.Seed(30) {
			r := newRig(seed, 0)
			Expect(r.Rot()).To(BeZero())
			sound := strings.Repeat("x", 1500)
			r.store("a", sound)
			r.store("b", sound)
			changed := r.Rot()
			for name, contents := range r.files() {
				struck[name] = struck[name] || contents != sound
				changed -= int64(len(sound) - strings.Count(contents, "x"))
			}
			Expect(changed).To(BeZero())
		}
		Expect(struck).To(Equal(map[string]bool{"a": true, "b": true}))
	})

	It("goes back to an image, all of which is safe", func() {
		Expect(outcomes(func(r *rig) {
			Expect(r.add("a", "then")).To(Succeed())
			image := r.Image()
			r.store("a", " and now")
			Expect(r.add("b", "new")).To(Succeed())
			r.Load(image)
		})).To(ConsistOf("a=then"))
	})
})

func (r *rig) files() map[string]string {
	names, _ := r.List()
	files := map[string]string{}
	for _, name := range names {
		files[name] = r.read(name)
	}
	Expect(files).To(HaveLen(len(names)))
	return files
}
