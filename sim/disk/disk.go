// Package disk is a simulated disk with one folder. It holds real bytes, and knows which of them,
// and which changes to the folder, a power loss could take.
package disk

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/topologies"
)

// ErrSync is the outcome of a sync that a fault made fail.
var ErrSync = errors.New("input/output error")

// Config is what a disk is made from.
type Config struct {
	Clock    *clock.Clock
	Pool     *Pool
	Settings topologies.Disk
	Stream   random.Stream
	// Client is told the outcome of each sync.
	Client Client
}

// Client is whoever syncs the disk.
type Client interface{ Synced(err error) }

// Disk is a journal.FS.
type Disk struct {
	clock    *clock.Clock
	settings topologies.Disk
	client   Client
	timer    clock.Timer
	// OnSync, if set, is told when a sync begins.
	OnSync func(folder bool)
	// OnUse, if set, is told how much the files hold, whenever a write or a removal changes that.
	OnUse func(used units.Size)

	used, peak, reserved units.Size

	syncing        []*file
	firstSyncing   [2]*file
	syncingChanges int
	written        *file // last
	troubles       []*Trouble

	files []*file
	// changes are those to the folder that are not yet safe, oldest first.
	changes []change
	pool    *Pool
	stream  random.Stream
}

type change struct {
	at      time.Duration
	file    *file
	oldName string // empty if it was made
	removed bool
}

// New returns an empty disk.
func New(config Config) *Disk {
	d := &Disk{clock: config.Clock, settings: config.Settings, client: config.Client, pool: config.Pool, stream: config.Stream}
	d.syncing = d.firstSyncing[:0]
	d.clock.Bind(&d.timer, d)
	return d
}

// Used is what the files hold.
func (d *Disk) Used() units.Size { return d.used }

// Peak is the most that the files ever held.
func (d *Disk) Peak() units.Size { return d.peak }

// List names the files.
func (d *Disk) List() ([]string, error) {
	var names []string
	for _, f := range d.files {
		names = append(names, f.name)
	}
	return names, nil
}

func (d *Disk) find(name string) int {
	return slices.IndexFunc(d.files, func(f *file) bool { return f.name == name })
}

// Open opens a file, and makes it if there is none.
func (d *Disk) Open(name string) (journal.File, error) {
	if place := d.find(name); place >= 0 {
		return d.files[place], nil
	}
	f := d.newFile(name)
	d.changes = append(d.changes, change{at: d.clock.Now(), file: f})
	return f, nil
}

func (d *Disk) newFile(name string) *file {
	var f *file
	if spare := d.pool.files; len(spare) > 0 {
		f, d.pool.files = spare[len(spare)-1], spare[:len(spare)-1]
	} else {
		f = &file{}
	}
	*f = file{disk: d, name: name, content: content{pool: d.pool, large: f.large}}
	d.files = append(d.files, f)
	return f
}

// Remove removes a file.
func (d *Disk) Remove(name string) error {
	place := d.find(name)
	if place < 0 {
		return fs.ErrNotExist
	}
	f := d.files[place]
	d.files = slices.Delete(d.files, place, place+1)
	d.free(units.Size(f.size))
	// Whether a power loss could bring it back is drawn now, so that most need not be kept meanwhile.
	if d.stream.Below(3) == 0 {
		d.changes = append(d.changes, change{d.clock.Now(), f, name, true})
	} else {
		d.discard(f, d.changes)
	}
	return nil
}

// discard takes the memory of a file that is gone for good, unless it is yet to be looked at.
func (d *Disk) discard(f *file, pending []change) {
	f.truncate(0)
	if !slices.Contains(d.syncing, f) && !slices.ContainsFunc(pending, func(c change) bool { return c.file == f }) {
		d.pool.files = append(d.pool.files, f)
	}
}

// Rename renames a file, in place of any that has the new name.
func (d *Disk) Rename(name, newName string) error {
	if d.find(name) < 0 {
		return fs.ErrNotExist
	}
	if newName != name {
		_ = d.Remove(newName)
	}
	f := d.files[d.find(name)]
	f.name, d.changes = newName, append(d.changes, change{d.clock.Now(), f, name, false})
	return nil
}

// Capacity is the disk's size, or 0 for no limit.
func (d *Disk) Capacity() units.Size { return d.settings.Size }

// Reserve sets room aside.
func (d *Disk) Reserve(size units.Size) bool {
	if d.struck(Full) || d.settings.Size > 0 && d.used+size > d.settings.Size {
		return false
	}
	d.reserved = size
	return true
}

func (d *Disk) allocate(size units.Size) bool {
	if size > d.reserved && d.struck(Full) || size > 0 && d.settings.Size > 0 && d.used+size > d.settings.Size {
		return false
	}
	d.used, d.reserved = d.used+size, max(0, d.reserved-size)
	d.peak = max(d.peak, d.used)
	d.showUse()
	return true
}

func (d *Disk) free(size units.Size) {
	d.used, d.reserved = d.used-size, d.reserved+size
	d.showUse()
}

func (d *Disk) showUse() {
	if d.OnUse != nil {
		d.OnUse(d.used)
	}
}

// Sync takes one sync time for the files together, and one more for the folder.
func (d *Disk) Sync(files []journal.File, folder bool) {
	d.syncing, d.syncingChanges = d.syncing[:0], 0
	for _, each := range files {
		f := each.(*file)
		f.syncing, d.syncing = f.size, append(d.syncing, f)
	}
	if d.OnSync != nil {
		d.OnSync(folder)
	}
	duration := d.syncTime()
	if folder {
		duration, d.syncingChanges = 2*duration, len(d.changes)
	}
	d.timer.Set(d.clock.Now() + duration)
}

// Fire ends a sync.
func (d *Disk) Fire() {
	if d.struck(Failing) {
		for _, f := range d.syncing {
			f.syncFailed(&d.stream)
		}
		d.client.Synced(ErrSync)
		return
	}
	for _, f := range d.syncing {
		f.synced()
	}
	if d.syncing = d.syncing[:0]; d.syncingChanges > 0 {
		d.settle(d.syncingChanges)
	}
	d.client.Synced(nil)
}

// settle makes the oldest changes to the folder safe.
func (d *Disk) settle(count int) {
	for i, c := range d.changes[:count] {
		if c.removed {
			d.discard(c.file, d.changes[i+1:])
		}
	}
	d.changes, d.syncingChanges = slices.Delete(d.changes, 0, count), max(0, d.syncingChanges-count)
}

func (d *Disk) writtenBack(at time.Duration) bool { return d.clock.Now()-at > d.settings.WriteBack }

func (d *Disk) writeBack() {
	old := 0
	for old < len(d.changes) && d.writtenBack(d.changes[old].at) {
		old++
	}
	if old > 0 {
		d.settle(old)
	}
}
