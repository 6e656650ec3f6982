// Package folder is a queue manager's data folder on a real disk: its lock, its owner, the journal's
// files, the room that is kept for them, and their archive.
package folder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/internal/units"
)

// Messages are nobody's business but their owner's.
const (
	fileMode   = 0o600
	folderMode = 0o700
)

const lockName = "lock"

// Config says which folder to open, and for whom.
type Config struct {
	Path string
	QMgr defs.Name
	// Archive, if not empty, is a folder that gets a copy of all that is written.
	Archive string
	// Adopt takes a folder that has been copied or restored.
	Adopt bool
	// BeforeWrite is called before each write, and Synced from another goroutine after each Sync.
	BeforeWrite func()
	Synced      func(error)
}

// Folder is a journal.FS. It takes one call at a time.
type Folder struct {
	Config
	// Instance tells this life of the queue manager from others.
	Instance Instance
	// Mended lists the segments that were rebuilt from the archive.
	Mended []Mended

	locks   []*flock.Flock
	files   map[string]*file
	reserve reserve
	// proving is set until the first sync. What recovery removes is torn, not reclaimed.
	proving bool
	// syncing holds a token while a sync is under way.
	syncing chan struct{}
}

// ErrInUse is the error for a folder that a running queue manager has locked.
var ErrInUse = errors.New("a running queue manager is using it")

// Open locks a folder, and makes it if there is none. One that it refuses is left as it was.
func Open(config Config) (*Folder, error) {
	f := &Folder{Config: config, files: map[string]*file{}, proving: true, syncing: make(chan struct{}, 1)}
	if err := f.open(); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", config.Path, err)
	}
	return f, nil
}

func (f *Folder) open() (err error) {
	if _, err = segmentsIn(f.Path); err != nil {
		return err
	}
	if err = f.lock(f.Path); err != nil {
		return err
	}
	if err = f.claim(); err != nil {
		return err
	}
	if f.Archive != "" {
		if err = f.openArchive(); err != nil {
			return fmt.Errorf("its archive %s: %w", f.Archive, err)
		}
	}
	return f.reserve.open(f.path(reserveName))
}

func (f *Folder) lock(path string) error {
	if err := makeFolder(path); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(path, lockName), flock.SetPermissions(fileMode))
	f.locks = append(f.locks, lock)
	return take(lock.TryLockContext)
}

// take waits a moment for a lock, in case its holder is just ending.
func take(try func(context.Context, time.Duration) (bool, error)) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, err := try(ctx, 20*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrInUse
	}
	return err
}

// makeFolder syncs the parent of each folder that it makes.
func makeFolder(path string) error {
	parent := filepath.Dir(filepath.Clean(path))
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) || parent == path {
		return err
	}
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, folderMode); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return SyncNames(parent)
}

// Close waits for the sync under way, and lets the folder go.
func (f *Folder) Close() {
	f.syncing <- struct{}{}
	for name := range f.files {
		f.forget(name)
	}
	f.reserve.close()
	for _, lock := range f.locks {
		_ = lock.Close() // The process's end would do as well.
	}
}

func (f *Folder) path(name string) string { return filepath.Join(f.Path, name) }

func namesIn(path string) (names []string, err error) {
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func segmentsIn(path string) ([]string, error) {
	names, err := namesIn(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	names, _, err = journal.Segments(names)
	return names, err
}

// List is for the journal.
func (f *Folder) List() ([]string, error) { return namesIn(f.Path) }

// Open is for the journal.
func (f *Folder) Open(name string) (journal.File, error) {
	f.forget(name)
	opened := &file{folder: f}
	f.files[name] = opened
	paths := []string{f.path(name)}
	if f.Archive != "" {
		paths = append(paths, f.mirrorPath(name))
	}
	for _, path := range paths {
		if err := f.reserve.spend(0, func() error { return opened.add(path) }); err != nil {
			return nil, err
		}
	}
	return opened, nil
}

// forget closes a file, since Windows will not remove one that is open.
func (f *Folder) forget(name string) {
	if opened := f.files[name]; opened != nil {
		for _, each := range opened.copies {
			_ = each.Close() // What matters has been synced.
		}
		delete(f.files, name)
	}
}

// Remove is for the journal.
func (f *Folder) Remove(name string) error {
	if err := f.retire(name); err != nil {
		return err
	}
	return os.Remove(f.path(name))
}

// Rename is for the journal, which sets aside a damaged segment.
func (f *Folder) Rename(name, newName string) error {
	if err := f.retire(name); err != nil {
		return err
	}
	return os.Rename(f.path(name), f.path(newName))
}

// Sync is for the journal.
func (f *Folder) Sync(files []journal.File, folder bool) {
	files, proving := slices.Clone(files), f.proving
	f.proving = false
	f.syncing <- struct{}{}
	go func() {
		err := f.sync(files, folder, proving)
		<-f.syncing
		f.Synced(err)
	}()
}

// sync takes in the archive only after recovery, lest a tail that was cut come back from there.
func (f *Folder) sync(files []journal.File, folder, archive bool) (err error) {
	for _, each := range files {
		copies := each.(*file).copies
		if !archive {
			copies = copies[:1]
		}
		for _, opened := range copies {
			err = errors.Join(err, opened.Sync())
		}
	}
	if folder {
		err = errors.Join(err, SyncNames(f.Path))
	}
	if archive && f.Archive != "" {
		err = errors.Join(err, SyncNames(f.mirrorPath("")))
	}
	return err
}

// Reserve is for the journal.
func (f *Folder) Reserve(size units.Size) bool {
	f.reserve.wanted = size
	return f.reserve.hold(size)
}

// Capacity is not known, since others share the disk.
func (f *Folder) Capacity() units.Size { return 0 }

// SegmentSize is large, since each segment costs a sync of the folder, but small beside the room there is.
func (f *Folder) SegmentSize() units.Size {
	const large = 8 * units.MiB
	return max(min(large, room(f.Path)/32), journal.DefaultSegmentSize)
}

// Full reports whether the room that the journal last asked for is still lacking.
func (f *Folder) Full() bool { return !f.reserve.hold(f.reserve.wanted) }
