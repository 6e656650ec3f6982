package spec

import (
	"errors"
	"io/fs"
	"os"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/topologies"
)

// ErrNoScenario marks the error for a file that is sound TOML, but has no flow, consumer, fault or
// expectation. A folder of scenarios may hold such files.
var ErrNoScenario = errors.New("the file is no scenario")

// The keys of a file that belong to its scenario rather than to its topology.
var (
	scenarioTables = []string{"flow", "consumer", "fault", "expect", "admin"}
	scenarioKeys   = []string{"seed", "settle", "journal_segment", "lane_window", "study"}
)

// Load reads a scenario, and the topology that it names. The overrides may be nil.
// Every error holds a source.Problems.
func Load(path string, overrides *tomlfile.Overrides) (*Scenario, error) {
	return LoadFS(SystemFiles{}, path, overrides)
}

// LoadFS is Load from any file system.
func LoadFS(files fs.FS, path string, overrides *tomlfile.Overrides) (*Scenario, error) {
	l := newLoader(files, nil)
	if l.draft.Scripts.Holds(path) {
		l.report.Add(source.Position{File: path}, "is MQSC, which is a topology but no scenario; mqesim init --from %s writes one for it", path)
		return nil, l.report.Err()
	}
	root := l.open(path)
	if root == nil {
		return nil, l.report.Err()
	}
	isScenario := l.report.Err() != nil || root.Intends(scenarioTables...)
	if isScenario {
		l.draft.Overrides = overrides
	}
	scenario := l.read(root, true)
	switch err := l.report.Err(); {
	case !isScenario:
		return nil, noScenario{err}
	case err != nil:
		return nil, err
	}
	return scenario, nil
}

// LoadSet is LoadFS with the arguments of --set flags, each of which must match something.
func LoadSet(files fs.FS, path string, sets []string) (*Scenario, error) {
	return tomlfile.WithOverrides(sets, func(overrides *tomlfile.Overrides) (*Scenario, error) { return LoadFS(files, path, overrides) })
}

// LoadTopologyFS reads a topology file, an MQSC file or folder, or the topology of a scenario, which
// must be sound as a whole. With no files, it reads the system's.
func LoadTopologyFS(files fs.FS, path string, overrides *tomlfile.Overrides) (*topologies.Topology, error) {
	scenario, err := LoadOpen(files, path, overrides)
	if err != nil {
		return nil, err
	}
	return scenario.Topology, nil
}

// LoadOpen reads a scenario that may lack flows, since programs may yet be attached to it. With no
// files, it reads the system's.
func LoadOpen(files fs.FS, path string, overrides *tomlfile.Overrides) (*Scenario, error) {
	if files == nil {
		files = SystemFiles{}
	}
	l := newLoader(files, overrides)
	return l.readOpen(l.open(path))
}

// LoadText is LoadOpen for a text that is at hand: see tomlfile.ParseAt.
func LoadText(text []byte, at source.Position, overrides *tomlfile.Overrides) (*Scenario, error) {
	l := newLoader(SystemFiles{}, overrides)
	l.chain = []string{at.File}
	return l.readOpen(tomlfile.ParseAt(text, at, &l.report))
}

// LoadAny reads a scenario, or a topology as a scenario with no flows. It also gives the [[qmgr]]
// and [[link]] tables, from whichever files and with the overrides applied, as the text of one.
func LoadAny(files fs.FS, path string, overrides *tomlfile.Overrides) (*Scenario, []byte, error) {
	l := newLoader(files, overrides)
	l.draft.Scripts.Transcribe = true
	scenario, err := l.readOpen(l.open(path))
	if err != nil {
		return nil, nil, err
	}
	return scenario, l.draft.AppendTOML(nil), nil
}

type noScenario struct{ error }

func (e noScenario) Unwrap() []error { return []error{e.error, ErrNoScenario} }

// SystemFiles opens any path that the system does, such as "../fleet.toml", which os.DirFS refuses.
type SystemFiles struct{}

// Open is os.Open.
func (SystemFiles) Open(path string) (fs.File, error) { return os.Open(path) }

// Stat is os.Stat.
func (SystemFiles) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }
