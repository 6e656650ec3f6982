package folder

import (
	"os"

	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/internal/units"
)

const reserveName = "reserve"

const (
	// slack allows for whole blocks, and for the file system's own records.
	slack = 32 * units.KiB
	// stride spares most puts a system call.
	stride = units.MiB
)

// reserve is a file that holds nothing but room, which no other program can then take.
type reserve struct {
	file *os.File
	size units.Size
	// wanted is what the journal last asked for.
	wanted units.Size
}

func (r *reserve) open(path string) (err error) {
	if r.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, fileMode); err != nil {
		return err
	}
	info, err := r.file.Stat()
	if err == nil {
		r.size = units.Size(info.Size())
	}
	return err
}

func (r *reserve) close() {
	if r.file != nil {
		_ = r.file.Close() // It holds nothing.
	}
}

func (r *reserve) hold(size units.Size) bool {
	if size += slack; r.size > 2*size+16*stride {
		r.shrink(size + stride)
	}
	return size <= r.size || r.grow(size+stride) || r.grow(size)
}

func (r *reserve) grow(size units.Size) bool {
	if allocate(r.file, int64(r.size), int64(size-r.size)) != nil {
		r.shrink(r.size)
		return false
	}
	r.size = size
	return true
}

func (r *reserve) shrink(size units.Size) {
	r.size = size
	_ = r.file.Truncate(int64(size)) // At worst it holds more than it counts on.
}

// spend does something that takes room, and gives up the reserve bit by bit if there is no other.
func (r *reserve) spend(size units.Size, write func() error) error {
	for {
		err := write()
		switch {
		case !isFull(err) && !isPastLimit(err):
			return err
		case r.size == 0 || isPastLimit(err):
			return journal.ErrFull
		}
		r.shrink(max(0, r.size-size-slack/4))
	}
}

// fill allocates by writing.
func fill(file *os.File, offset, length int64) (err error) {
	zeros := make([]byte, min(length, int64(stride)))
	for end := offset + length; offset < end && err == nil; offset += int64(len(zeros)) {
		_, err = file.WriteAt(zeros[:min(int64(len(zeros)), end-offset)], offset)
	}
	return err
}
