package hunt

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// Replay runs the text of a finding, as if it were read from a file, to make sure that it fails.
func Replay(text []byte, path string) (*result.Run, error) {
	scenario, err := spec.LoadFS(oneFile(text), filepath.ToSlash(path), nil)
	if err != nil {
		return nil, err
	}
	run, err := scenarios.Run(scenario, scenario.Seed)
	if err == nil && run.Passed {
		return nil, fmt.Errorf("%s passes, though the trial that it was written from failed; please report this", path)
	}
	return run, err
}

// oneFile is a file system in which every path has the same text.
type oneFile []byte

func (f oneFile) Open(string) (fs.File, error) { return openText{bytes.NewReader(f)}, nil }

type openText struct{ *bytes.Reader }

func (openText) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }

func (openText) Close() error { return nil }
