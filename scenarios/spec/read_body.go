package spec

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
)

// Content is what a flow's bodies hold, after the ledger's stamp.
type Content struct {
	Filling Filling
	// File, if not nil, is read round and round in the place of the Filling.
	File []byte
	Seal Seal
}

// Filling is a kind of made-up body.
type Filling uint8

// The fillings.
const (
	RandomBytes Filling = iota
	Prose
)

// Seal is a protection from the application that puts a message to the one that gets it.
type Seal uint8

// The seals.
const (
	Unsealed Seal = iota
	SharedKey
	Signed
)

// maxBodyBytes bounds all the files that bodies come from.
const maxBodyBytes = 256 * units.MiB

func (r *reader) readContent(t *tomlfile.Table, f *Flow) {
	tomlfile.Read(t, "seal", &f.Seal, tomlfile.Demand(tomlfile.Word[Seal]([]string{"none", "shared", "signed"}),
		func(s Seal) bool { return s != Signed || len(f.Topics) == 0 }, `is for one recipient, and a topic has many; use "shared"`))
	t.When("body_file", !t.Has("body_file"), "a flow with no body_file", func() {
		tomlfile.Read(t, "body", &f.Filling, tomlfile.Word[Filling]([]string{"random", "text"}))
	})
	if tomlfile.Read(t, "body_file", &f.File, tomlfile.Then(tomlfile.Text, r.readBodyFile)) && !t.Has("size") {
		f.Size = units.Exactly(ledger.MinBody + units.Size(len(f.File)))
	}
}

func (r *reader) readBodyFile(path string) ([]byte, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(r.File), path)
	}
	if known := r.bodyFiles[path]; known != nil {
		return known, nil
	}
	content, err := tomlfile.ReadBytes(r.files, filepath.ToSlash(path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("cannot be read: there is no file " + source.Quote(path))
	case err != nil:
		return nil, source.Unreadable(err)
	case len(content) == 0:
		return nil, errors.New("is an empty file")
	}
	r.bodyFiles[path] = content
	return content, r.bodyBytes.Take(1, int64(len(content)))
}
