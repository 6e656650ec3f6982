package folder

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/mqesim/mqesim/engine/journal"
)

// An archive has the reclaimed segments and, in a folder of its own, a mirror of those still in use.
// Reclaimed ones alone could not make up for damage to a message that was written only once.
const mirrorName = "current"

// Mended is a segment that got records back from the archive.
type Mended struct {
	File    string
	Records int
}

func (f *Folder) mirrorPath(name string) string { return filepath.Join(f.Archive, mirrorName, name) }

// openArchive makes the journal and its mirror the same, with every record that is sound in either.
func (f *Folder) openArchive() error {
	if err := f.lock(f.mirrorPath("")); err != nil {
		return err
	}
	if same(f.Archive, f.Path) {
		return errors.New("that is the data folder itself")
	}
	own, ownErr := segmentsIn(f.Path)
	mirrored, mirrorErr := segmentsIn(f.mirrorPath(""))
	names, _, err := journal.Segments(slices.Concat(own, mirrored))
	if errors.Is(err, journal.ErrMixed) {
		return errors.New("it is that of another journal")
	}
	if err = errors.Join(ownErr, mirrorErr, f.claimArchive()); err != nil {
		return err
	}
	for _, name := range slices.Compact(names) {
		if err := f.mend(name); err != nil {
			return err
		}
	}
	return nil
}

func same(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

func (f *Folder) mend(name string) error {
	// It has been reclaimed if it comes from an old backup, whose copy must not take the whole one's place.
	paths := [...]string{f.path(name), f.mirrorPath(name), filepath.Join(f.Archive, name)}
	var contents [len(paths)][]byte
	for i, path := range paths {
		var err error
		if contents[i], err = os.ReadFile(path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	if bytes.Equal(contents[0], contents[1]) {
		return nil
	}
	mended, taken := journal.Mend(name, contents[0], contents[1])
	mended, reclaimed := journal.Mend(name, mended, contents[2])
	if taken += reclaimed; taken > 0 {
		f.Mended = append(f.Mended, Mended{name, taken})
	}
	for i, path := range paths[:2] {
		if !bytes.Equal(contents[i], mended) {
			if err := Replace(path, mended); err != nil {
				return err
			}
		}
	}
	return nil
}

// retire closes a segment that is about to go, and has its copy safely in the archive first.
func (f *Folder) retire(name string) error {
	opened := f.files[name]
	if opened == nil || f.Archive == "" {
		f.forget(name)
		return nil
	}
	err := opened.copies[1].Sync()
	if f.forget(name); err != nil {
		return err
	}
	if f.proving {
		return os.Remove(f.mirrorPath(name))
	}
	if err = f.reserve.spend(0, func() error { return os.Rename(f.mirrorPath(name), filepath.Join(f.Archive, name)) }); err != nil {
		return err
	}
	return SyncNames(f.Archive)
}
