package folder

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/internal/units"
)

// View is a journal.FS that reads a folder, and only pretends to change it.
type View struct {
	path string
	// Sizes are those of the files that were read.
	Sizes map[string]units.Size
	// Cut is how much recovery would take off the end.
	Cut  units.Size
	lock *flock.Flock
}

// OpenView keeps a queue manager from starting in the folder until Close.
func OpenView(path string) (*View, error) {
	v := &View{path: path, Sizes: map[string]units.Size{}}
	v.lock = flock.New(filepath.Join(path, lockName), flock.SetFlag(os.O_RDONLY))
	if err := take(v.lock.TryRLockContext); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	return v, nil
}

// Close lets the folder go.
func (v *View) Close() { _ = v.lock.Close() }

// List is for the journal.
func (v *View) List() ([]string, error) { return namesIn(v.path) }

// Open is for the journal.
func (v *View) Open(name string) (journal.File, error) { return viewed{v, name}, nil }

// Remove is for the journal.
func (v *View) Remove(name string) error { return viewed{v, name}.Truncate(0) }

// Rename is for the journal.
func (*View) Rename(string, string) error { return nil }

// Sync is for the journal, and never ends.
func (*View) Sync([]journal.File, bool) {}

// Reserve is for the journal.
func (*View) Reserve(units.Size) bool { return true }

// Capacity is for the journal.
func (*View) Capacity() units.Size { return 0 }

type viewed struct {
	*View
	name string
}

func (f viewed) Read() ([]byte, error) {
	content, err := os.ReadFile(filepath.Join(f.path, f.name))
	f.Sizes[f.name] = units.Size(len(content))
	return content, err
}

func (viewed) WriteAt([]byte, int64) error { return nil }

func (f viewed) Truncate(size int64) error {
	f.Cut += f.Sizes[f.name] - units.Size(size)
	return nil
}
