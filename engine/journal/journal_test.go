package journal_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/sim/disk"
	"github.com/mqesim/mqesim/topologies"
)

func TestJournal(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "journal")
}

// state is the size of each item. Item 0 is instead the number of changes ever made.
type state map[int64]int64

// keeper uses a journal as the engine does, and remembers what every change should have led to.
type keeper struct {
	Gomega
	clock       *clock.Clock
	disk        *disk.Disk
	folder      fusedFolder
	segmentSize units.Size

	journal *journal.Journal // nil while it is dead
	state   state
	at      map[int64]journal.Position
	damage  []journal.Damage
	read    int // bytes replayed by the last recovery

	history []state
	// written and vouched count the changes that a crash, and that anything, must leave.
	written, vouched int64
	awaited          []awaited
}

type awaited struct {
	changes  int64
	position journal.Position
}

func newKeeper(g Gomega, seed random.Seed, segmentSize, diskSize units.Size) *keeper {
	k := &keeper{Gomega: g, clock: clock.New(), segmentSize: segmentSize, history: []state{{}}}
	settings := topologies.DefaultDisk
	settings.Size = diskSize
	k.disk = disk.New(disk.Config{Clock: k.clock, Pool: &disk.Pool{}, Settings: settings, Stream: random.New(seed), Client: k})
	k.folder.FS = k.disk
	k.open()
	return k
}

func (k *keeper) open() {
	k.disk.Abandon()
	k.state, k.at, k.awaited, k.read = state{}, map[int64]journal.Position{}, nil, 0
	var err error
	k.journal, k.damage, err = journal.Open(journal.Config{FS: &k.folder, Identity: 42, SegmentSize: k.segmentSize}, k.replay)
	if k.dies(err) {
		return
	}
	for id, size := range k.state {
		k.journal.Account(1, itemSize(id, size))
	}
	k.awaited = []awaited{{k.state[0], k.journal.Required()}}
}

func (k *keeper) dies(err error) bool {
	if err != nil {
		k.Expect(err).To(Or(MatchError(errBlown), MatchError(disk.ErrSync)))
		k.journal = nil
		k.disk.Abandon()
	}
	return err != nil
}

func (k *keeper) replay(at journal.Position, payload []byte) error {
	k.read += len(payload)
	r := codec.NewReader(payload)
	for r.More() {
		id, size := r.Number(), r.Number()
		r.Bytes()
		k.apply(id, size, at)
	}
	return r.End()
}

func (k *keeper) apply(id, size int64, at journal.Position) {
	if k.state[id], k.at[id] = size, at; size == 0 {
		delete(k.state, id)
	}
}

func appendItem(b []byte, id, size int64) []byte {
	return codec.AppendText(codec.AppendNumber(codec.AppendNumber(b, id), size), make([]byte, size*min(id, 1)))
}

func itemSize(id, size int64) units.Size { return units.Size(len(appendItem(nil, id, size))) }

func (k *keeper) write(id, size int64) {
	if old := k.state[id]; old != 0 {
		k.journal.Account(-1, -itemSize(id, old))
	}
	if size != 0 {
		k.journal.Account(1, itemSize(id, size))
	}
	b := k.journal.Room(int(itemSize(id, size)))
	k.apply(id, size, k.journal.End())
	k.journal.Filled(appendItem(b, id, size))
}

// set makes one change, of two operations. A size of 0 deletes the item.
func (k *keeper) set(id, size int64, required bool) {
	k.write(id, size)
	k.write(0, k.state[0]+1)
	k.journal.Boundary()
	if k.history != nil {
		k.history = append(k.history, maps.Clone(k.state))
	}
	if required {
		k.journal.Require()
		k.awaited = append(k.awaited, awaited{k.state[0], k.journal.Required()})
	}
}

func (k *keeper) flush() {
	needed := k.journal.End()
	for id := range k.state {
		needed = min(needed, k.at[id])
	}
	if floor, due := k.journal.Reclaimable(needed, k.clock.Now()); due {
		for _, id := range slices.Sorted(maps.Keys(k.state)) {
			if k.at[id] < floor {
				k.write(id, k.state[id])
				k.journal.Boundary()
			}
		}
		k.journal.Reclaim(floor)
	}
	if err := k.journal.Flush(k.clock.Now()); !errors.Is(err, journal.ErrFull) && k.dies(err) {
		return
	}
	if k.journal.Holds(0) {
		k.written = k.state[0]
	}
	for ; len(k.awaited) > 0 && k.journal.Holds(k.awaited[0].position); k.awaited = k.awaited[1:] {
		k.vouched = k.awaited[0].changes
	}
}

func (k *keeper) Synced(err error) {
	if !k.dies(k.journal.Synced(err)) {
		k.flush()
	}
}

// settle lets syncs and reclaiming run until they end.
func (k *keeper) settle() {
	k.flush()
	for steps := 0; k.clock.Step(); steps++ {
		if steps == 1000 {
			k.Expect(steps).To(BeZero(), "reclaiming does not end")
		}
	}
	if len(k.awaited) > 0 {
		k.Expect(k.awaited).To(BeEmpty(), "a change is never synced")
	}
}

// store makes a change, and waits until it is synced.
func (k *keeper) store(id, size int64) {
	k.set(id, size, true)
	k.settle()
}

func (k *keeper) names() []string {
	names, _ := k.disk.List()
	return slices.Sorted(slices.Values(names))
}

func (k *keeper) contents(name string) []byte {
	file, _ := k.disk.Open(name)
	contents, _ := file.Read()
	return contents
}

func (k *keeper) overwrite(name string, offset int, data ...byte) {
	file, _ := k.disk.Open(name)
	k.Expect(file.WriteAt(data, int64(offset))).To(Succeed())
}

func (k *keeper) flip(name string, offset int) { k.overwrite(name, offset, ^k.contents(name)[offset]) }

func (k *keeper) files() map[string]string {
	files := map[string]string{}
	for _, name := range k.names() {
		files[name] = string(k.contents(name))
	}
	return files
}

func (k *keeper) used() (size int) {
	for _, contents := range k.files() {
		size += len(contents)
	}
	return size
}
