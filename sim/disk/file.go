package disk

import (
	"errors"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
)

// file is written only at its end, or again with the bytes that it already has.
type file struct {
	disk *Disk
	content
	// safe is how much a power loss leaves alone, but for the holes.
	safe int64
	// recent marks, coarsely, when the bytes beyond safe were written.
	recent    []writeMark
	firstMark [1]writeMark
	// syncing is the size when the sync under way began.
	syncing int64
	name    string
	// mishaps is nil unless a sync has failed, or the file was truncated.
	*mishaps
}

type mishaps struct {
	// holes were dropped by a sync that failed. They can be read until the power goes.
	holes []span
	// cut is a tail that was truncated, and comes back if the power goes before a sync.
	cut   []byte
	cutAt int64
}

func (f *file) mishap() *mishaps {
	if f.mishaps == nil {
		f.mishaps = &mishaps{}
	}
	return f.mishaps
}

func (f *file) forgetCut() {
	if f.mishaps != nil {
		f.cut = nil
	}
}

type writeMark struct {
	at   time.Duration
	from int64
}

var errGap = errors.New("a write would leave a gap in the file")

func (f *file) Read() ([]byte, error) { return f.read(0), nil }

func (f *file) WriteAt(data []byte, offset int64) error {
	d, end := f.disk, offset+int64(len(data))
	if offset > f.size {
		return errGap
	}
	if !d.allocate(units.Size(max(0, end-f.size))) {
		return journal.ErrFull
	}
	if f.mishaps != nil && len(f.holes) > 0 {
		f.fillHoles(span{offset, end})
	}
	if now := d.clock.Now(); len(f.recent) == 0 {
		f.firstMark[0] = writeMark{now, f.size}
		f.recent = f.firstMark[:]
		d.writeBack()
	} else if now-f.recent[len(f.recent)-1].at > d.settings.WriteBack/16 {
		f.recent = append(f.recent, writeMark{now, f.size})
		d.writeBack()
		f.writeBack()
	}
	if f.write(data, offset); d.written != f {
		d.written = f
	}
	return nil
}

// fillHoles makes the holes that are written again into ordinary unsynced bytes.
func (f *file) fillHoles(written span) {
	f.holes = slices.DeleteFunc(f.holes, func(hole span) bool {
		filled := written.from <= hole.from && hole.to <= written.to
		if filled {
			f.safe, f.recent = min(f.safe, hole.from), nil
		}
		return filled
	})
	if f.recent == nil {
		f.recent = []writeMark{{f.disk.clock.Now(), f.safe}}
	}
}

func (f *file) Truncate(size int64) error {
	if size < f.size {
		f.mishap().cut = f.read(size)
		f.cutAt = size
		f.disk.free(units.Size(f.size - size))
		f.truncate(size)
		f.safe, f.recent = min(f.safe, size), []writeMark{{f.disk.clock.Now(), min(f.safe, size)}}
		f.holes = slices.DeleteFunc(f.holes, func(hole span) bool { return hole.from >= size })
		for i := range f.holes {
			f.holes[i].to = min(f.holes[i].to, size)
		}
	}
	return nil
}

// writeBack makes safe what the system has had time to write by itself.
func (f *file) writeBack() {
	old := 0
	for old < len(f.recent) && f.disk.writtenBack(f.recent[old].at) {
		old++
	}
	if old == 0 {
		return
	}
	f.recent, f.safe = slices.Delete(f.recent, 0, old), f.size
	if f.forgetCut(); len(f.recent) > 0 {
		f.safe = f.recent[0].from
	}
}

func (f *file) synced() {
	f.safe = max(f.safe, f.syncing)
	f.forgetCut()
	if f.safe == f.size {
		f.recent = f.recent[:0]
	}
	for i := range f.recent {
		f.recent[i].from = max(f.recent[i].from, f.safe)
	}
}

// syncFailed may leave the bytes unwritten, yet taken for written, as Linux does.
func (f *file) syncFailed(stream *random.Stream) {
	if f.safe < f.syncing && stream.Below(4) > 0 {
		m := f.mishap()
		m.holes = append(m.holes, span{f.safe, f.syncing})
	}
	f.synced()
}

const sectorSize = 512

// losePower drops, zeroes, tears or reorders what is not safe.
func (f *file) losePower(stream *random.Stream) {
	f.writeBack()
	if f.mishap().cut != nil && stream.Below(2) == 0 && f.cutAt+int64(len(f.cut)) > f.size {
		f.write(f.cut[f.size-f.cutAt:], f.size)
	}
	for _, hole := range f.holes {
		f.zero(hole)
	}
	if f.safe < f.size {
		somewhere := func() int64 { return f.safe + stream.Below(f.size-f.safe+1) }
		switch stream.Below(6) {
		case 0: // all of it made it
		case 1:
			f.truncate(f.safe)
		case 2:
			f.truncate(somewhere())
		case 3:
			f.zero(span{somewhere(), f.size})
		case 4:
			f.zero(span{f.safe, somewhere()})
		default:
			for sector := f.safe / sectorSize * sectorSize; sector < f.size; sector += sectorSize {
				if stream.Below(2) == 0 {
					f.zero(span{max(sector, f.safe), sector + sectorSize})
				}
			}
		}
	}
	f.safe, f.recent, f.mishaps = f.size, nil, nil
}
