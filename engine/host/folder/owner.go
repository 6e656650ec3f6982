package folder

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
)

const ownerName = "qmgr.json"

// Instance is one life of a queue manager in one folder.
type Instance struct {
	// Folder is drawn when the folder is made or adopted, and Life at each start.
	Folder, Life uint64
	// Started is by the wall clock, in nanoseconds.
	Started int64
}

// Succeeds reports whether this is a later life in the same folder, so that the other must be over.
func (i Instance) Succeeds(other Instance) bool {
	return i.Folder == other.Folder && i.Started > other.Started
}

// owner is what a folder says of itself. It is written only when it changes, so a full disk prevents no start.
type owner struct {
	QMgr   defs.Name `json:"qmgr"`
	Folder uint64    `json:"folder,omitempty"`
	// Place is what the system knows the folder by. A copy has another.
	Place string `json:"place,omitempty"`
}

// ErrCopied is the error for a folder that is not where it last ran.
var ErrCopied = errors.New("this is a copy of a data folder, or a restored one. If the original also runs, both send its messages. " +
	"Once it is gone for good, start this one with --adopt")

// Random is from the system's source.
func Random() uint64 {
	var bytes [8]byte
	_, _ = rand.Read(bytes[:]) // It never fails.
	return binary.LittleEndian.Uint64(bytes[:])
}

// Owner is the name of the queue manager that a folder belongs to, or "" if it does not say.
func Owner(path string) defs.Name {
	o, _ := readOwner(path)
	return o.QMgr
}

func readOwner(path string) (o owner, err error) {
	text, err := os.ReadFile(filepath.Join(path, ownerName))
	if errors.Is(err, os.ErrNotExist) {
		return o, nil
	}
	if err == nil && json.Unmarshal(text, &o) != nil {
		err = fmt.Errorf("%s is damaged; if the folder is this queue manager's, remove that file and start with --adopt", ownerName)
	}
	return o, err
}

func (f *Folder) ownerOf(path string) (owner, error) {
	o, err := readOwner(path)
	if err == nil && o.QMgr != "" && o.QMgr != f.QMgr {
		err = fmt.Errorf("it belongs to queue manager %s, not %s", source.Printable(string(o.QMgr)), f.QMgr)
	}
	return o, err
}

func writeOwner(path string, o owner) error {
	text, _ := json.Marshal(o) // It is plain data.
	return Replace(filepath.Join(path, ownerName), append(text, '\n'))
}

func (f *Folder) claim() error {
	o, err := f.ownerOf(f.Path)
	segments, _ := segmentsIn(f.Path)
	place := placeOf(f.Path)
	switch {
	case err != nil:
	case o.Place == place:
	case len(segments) > 0 && !f.Adopt:
		err = ErrCopied
	default:
		o = owner{f.QMgr, Random(), place}
		err = writeOwner(f.Path, o)
	}
	f.Instance = Instance{Folder: o.Folder, Life: Random(), Started: time.Now().UnixNano()}
	return err
}

func (f *Folder) claimArchive() error {
	o, err := f.ownerOf(f.Archive)
	if err == nil && o.QMgr == "" {
		err = writeOwner(f.Archive, owner{QMgr: f.QMgr})
	}
	return err
}
