package spec

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// ErrNoScenario marks the error for a file that is sound TOML, but has no flow, consumer, fault or
// expectation. A folder of scenarios may hold such files.
var ErrNoScenario = errors.New("the file is no scenario")

// maxFiles bounds a chain of files, each of which names the next as its topology.
const maxFiles = 4

// The keys of a file that belong to its scenario rather than to its topology.
var (
	scenarioTables = []string{"flow", "consumer", "fault", "expect", "admin"}
	scenarioKeys   = []string{"seed", "settle", "journal_segment", "lane_window", "study"}
)

// Load reads a scenario, and the topology that it names. The overrides may be nil.
// Every error holds a source.Problems.
func Load(path string, overrides *tomlfile.Overrides) (*Scenario, error) {
	return LoadFS(systemFiles{}, path, overrides)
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

// LoadTopology reads a topology file, an MQSC file or folder, or the topology of a scenario, which
// must be sound as a whole.
func LoadTopology(path string, overrides *tomlfile.Overrides) (*topologies.Topology, error) {
	return LoadTopologyFS(systemFiles{}, path, overrides)
}

// LoadTopologyFS is LoadTopology from any file system.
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
		files = systemFiles{}
	}
	l := newLoader(files, overrides)
	return l.readOpen(l.open(path))
}

// LoadText is LoadOpen for a text that is at hand: see tomlfile.ParseAt.
func LoadText(text []byte, at source.Position, overrides *tomlfile.Overrides) (*Scenario, error) {
	l := newLoader(systemFiles{}, overrides)
	l.chain = []string{at.File}
	return l.readOpen(tomlfile.ParseAt(text, at, &l.report))
}

func (l *loader) readOpen(root *tomlfile.Table) (*Scenario, error) {
	if root != nil {
		if scenario := l.read(root, false); l.report.Err() == nil {
			return scenario, nil
		}
	}
	return nil, l.report.Err()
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

// systemFiles, unlike os.DirFS, opens any path that the system does, such as "../fleet.toml".
type systemFiles struct{}

func (systemFiles) Open(path string) (fs.File, error) { return os.Open(path) }

func (systemFiles) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

type loader struct {
	files  fs.FS
	report source.Report
	draft  topologies.Draft
	chain  []string // the files opened so far
}

func newLoader(files fs.FS, overrides *tomlfile.Overrides) *loader {
	return &loader{files: files, draft: topologies.Draft{Scripts: mqsc.Network{Files: files}, Overrides: overrides}}
}

// openAny reads a TOML file, or MQSC as the file that would list its queue managers.
func (l *loader) openAny(path string) (*tomlfile.Table, error) {
	if l.draft.Scripts.Holds(path) {
		return l.draft.OpenScripts(path, &l.report)
	}
	if strings.EqualFold(filepath.Ext(path), ".ini") {
		return nil, errors.New("is an ini file, which is not read; give the MQSC scripts, with --define for the values that it would supply")
	}
	return tomlfile.Open(l.files, path, &l.report)
}

// open reads the first file, or reports why it cannot and returns nil.
func (l *loader) open(path string) *tomlfile.Table {
	l.chain = []string{filepath.Clean(path)}
	root, err := l.openAny(path)
	if err != nil && !errors.Is(err, tomlfile.ErrReported) {
		l.report.Add(source.Position{File: path}, "%v", err)
	}
	return root
}

func (l *loader) read(root *tomlfile.Table, needsFlow bool) *Scenario {
	l.draft.Overrides.Apply(root, slices.Concat([]string{""}, topologies.TableKinds, scenarioTables)...)
	l.takeTopology(root)
	r := newReader(l.files, root)
	if needsFlow && len(r.flows) == 0 && root.Sound("flow") {
		l.report.Add(root.At, "there is no [[flow]], so there is nothing to run")
	}
	return r.read(l.draft.Read(&l.report))
}

// takeTopology gathers the tables of the file that root names, and then root's own.
func (l *loader) takeTopology(root *tomlfile.Table) {
	l.draft.TakeDefines(root)
	var base *tomlfile.Table
	named := tomlfile.Demand(tomlfile.Text, func(path string) bool { return path != "" }, "names no file")
	if tomlfile.Read(root, "topology", &base, tomlfile.Then(named, l.openNext)) {
		l.draft.Overrides.Apply(base, topologies.TableKinds...)
		l.takeTopology(base)
		// A scenario can stand for its topology.
		base.Skip(slices.Concat(scenarioTables, scenarioKeys)...)
		base.Close()
	}
	l.draft.Take(root)
}

func (l *loader) openNext(path string) (*tomlfile.Table, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(l.chain[len(l.chain)-1]), path)
	}
	switch path = filepath.Clean(path); {
	case slices.Contains(l.chain, path):
		return nil, errors.New("leads back to a file that is already being read")
	case len(l.chain) == maxFiles:
		return nil, fmt.Errorf("makes a chain longer than the limit of %d files", maxFiles)
	}
	l.chain = append(l.chain, path)
	root, err := l.openAny(filepath.ToSlash(path))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("cannot be read: there is no file %s%s", source.Quote(path), l.hintFile(path))
	}
	return root, err
}

func (l *loader) hintFile(path string) string {
	entries, _ := fs.ReadDir(l.files, filepath.ToSlash(filepath.Dir(path)))
	var names []string
	for _, entry := range entries {
		if !slices.Contains(l.chain, filepath.Join(filepath.Dir(path), entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	return l.report.Hint(filepath.Base(path), slices.Values(names))
}
