package disk

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
)

// Trouble is a fault that lasts a while.
type Trouble struct {
	Kind TroubleKind
	// SyncTime is for Slow.
	SyncTime time.Duration
	// Hits counts the writes or syncs that it affects.
	Hits *int64
}

// TroubleKind is what is wrong with a disk.
type TroubleKind uint8

// The kinds of trouble.
const (
	Full    TroubleKind = iota // it has no room but what was reserved
	Slow                       // syncs take longer
	Failing                    // syncs fail
)

// Afflict begins a trouble. Troubles overlap freely.
func (d *Disk) Afflict(t Trouble) (heal func()) {
	d.troubles = append(d.troubles, &t)
	return func() { d.troubles = slices.DeleteFunc(d.troubles, func(other *Trouble) bool { return other == &t }) }
}

func (d *Disk) struck(kind TroubleKind) (struck bool) {
	for _, t := range d.troubles {
		if t.Kind == kind {
			*t.Hits++
			struck = true
		}
	}
	return struck
}

func (d *Disk) syncTime() time.Duration {
	slowest := d.settings.SyncTime
	if d.struck(Slow) {
		for _, t := range d.troubles {
			slowest = max(slowest, t.SyncTime)
		}
	}
	return slowest
}

// Abandon forgets the sync under way, whose process has died. What it wrote stays, synced or not.
func (d *Disk) Abandon() {
	d.timer.Cancel()
	d.syncing, d.syncingChanges = d.syncing[:0], 0
}

// LosePower leaves each write and each change to the folder that is not safe to chance.
func (d *Disk) LosePower() {
	// The outcome goes with the time, so that a search over times meets every outcome.
	d.stream = random.New(random.Seed(d.stream.Uint64() + uint64(d.clock.Now())))
	d.Abandon()
	d.writeBack()
	for i, c := range slices.Backward(d.changes) {
		if d.stream.Below(2) == 0 {
			d.changes[i].removed = false
			d.undo(c)
		}
	}
	d.settle(len(d.changes))
	d.used = 0
	for _, f := range d.files {
		f.losePower(&d.stream)
		d.used += units.Size(f.size)
	}
}

func (d *Disk) undo(c change) {
	switch {
	case c.oldName == "":
		d.files = slices.DeleteFunc(d.files, func(f *file) bool { return f == c.file })
	case d.find(c.oldName) >= 0: // a later file has the name, and stays
	case c.removed:
		d.files = append(d.files, c.file)
	default:
		c.file.name = c.oldName
	}
}

// Rot changes a few stored bytes, and says how many.
func (d *Disk) Rot() (changed int64) {
	for range 1 + d.stream.Below(3) {
		offset := d.stream.Below(int64(d.used))
		for _, f := range d.files {
			if offset < f.size {
				f.from(offset)[0] ^= byte(1 + d.stream.Below(255))
				changed++
				break
			}
			offset -= f.size
		}
	}
	return changed
}

// Image is a copy of a disk's files, as a program would read them. The zero Image is empty.
type Image struct {
	names    []string
	contents [][]byte
}

// Contents are the files' bytes.
func (i Image) Contents() [][]byte { return i.contents }

// Image copies the disk.
func (d *Disk) Image() (image Image) {
	for _, f := range d.files {
		image.names, image.contents = append(image.names, f.name), append(image.contents, f.read(0))
	}
	return image
}

// Load replaces all that the disk holds.
func (d *Disk) Load(image Image) {
	d.Abandon()
	d.settle(len(d.changes))
	for _, f := range d.files {
		f.truncate(0)
	}
	d.files, d.used = nil, 0
	for i, name := range image.names {
		f := d.newFile(name)
		f.write(image.contents[i], 0)
		f.safe, d.used = f.size, d.used+units.Size(f.size)
	}
}
