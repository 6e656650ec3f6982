package folder

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/internal/units"
)

// file is a segment, and then its copy in the archive if there is one.
type file struct {
	folder *Folder
	copies []*os.File
	size   int64
}

func (f *file) add(path string) error {
	opened, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, fileMode)
	if err == nil {
		f.copies = append(f.copies, opened)
	}
	return err
}

func (f *file) Read() ([]byte, error) {
	content, err := os.ReadFile(f.copies[0].Name())
	f.size = int64(len(content))
	return content, err
}

func (f *file) WriteAt(data []byte, offset int64) error {
	f.folder.BeforeWrite()
	for _, each := range f.copies {
		err := f.folder.reserve.spend(units.Size(len(data)), func() error {
			_, err := each.WriteAt(data, offset)
			return err
		})
		if errors.Is(err, journal.ErrFull) {
			if uncut := f.Truncate(f.size); uncut != nil {
				return uncut
			}
		}
		if err != nil {
			return err
		}
	}
	f.size = max(f.size, offset+int64(len(data)))
	return nil
}

func (f *file) Truncate(size int64) (err error) {
	f.size = size
	for _, each := range f.copies {
		err = errors.Join(err, each.Truncate(size))
	}
	return err
}

// Replace makes a private file hold content, or else what it held, whenever the power fails.
func Replace(path string, content []byte) error {
	draft, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, fileMode)
	if err != nil {
		return err
	}
	_, err = draft.Write(content)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return errors.Join(os.Rename(draft.Name(), path), SyncNames(filepath.Dir(path)))
}
