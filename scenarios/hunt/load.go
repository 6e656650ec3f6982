package hunt

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// Quarry is what a file gives to hunt in. A bare topology is a scenario with no flows.
type Quarry struct {
	*spec.Scenario
	// Network is its topology as TOML, for Finding.TOML.
	Network []byte

	thinned []string
}

// Load reads a scenario or a topology, with the arguments of --set flags. It thins large fleets out.
func Load(files fs.FS, path string, sets []string) (*Quarry, error) {
	whole, err := load(files, path, sets)
	if err != nil {
		return nil, err
	}
	cuts, notes := whole.thinning()
	if len(cuts) == 0 {
		return whole, nil
	}
	if thin, err := load(files, path, slices.Concat(sets, cuts)); err == nil {
		thin.thinned = notes
		return thin, nil
	}
	return whole, nil // something selects a member that would be gone
}

func load(files fs.FS, path string, sets []string) (*Quarry, error) {
	overrides, err := tomlfile.ParseOverrides(sets)
	if err != nil {
		return nil, err
	}
	scenario, network, err := spec.LoadAny(files, path, overrides)
	if err != nil {
		return nil, err
	}
	return &Quarry{Scenario: scenario, Network: network}, overrides.Unmatched()
}

// AddKinds adds to Also the kinds of fault in a list with commas.
func (o *Options) AddKinds(list string) error {
	for word := range strings.SplitSeq(list, ",") {
		place := slices.IndexFunc(Optional, func(kind faults.Kind) bool { return strings.EqualFold(kind.String(), strings.TrimSpace(word)) })
		if place < 0 {
			return errors.New("it takes wipe, restore, bit-rot, tamper, expire-certificate and revoke-certificate; the other kinds are always used")
		}
		o.Also = append(o.Also, Optional[place])
	}
	slices.Sort(o.Also)
	o.Also = slices.Compact(o.Also)
	return nil
}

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
func (openText) Close() error               { return nil }
