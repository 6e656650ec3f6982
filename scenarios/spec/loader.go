package spec

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// maxFiles bounds a chain of files, each of which names the next as its topology.
const maxFiles = 4

func (l *loader) readOpen(root *tomlfile.Table) (*Scenario, error) {
	if root != nil {
		if scenario := l.read(root, false); l.report.Err() == nil {
			return scenario, nil
		}
	}
	return nil, l.report.Err()
}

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
	if l.draft.Scripts.Holds(path) {
		l.takeSetDefines(path)
	}
	root, err := l.openAny(path)
	if err != nil && !errors.Is(err, tomlfile.ErrReported) {
		l.report.Add(source.Position{File: path}, "%v", err)
	}
	return root
}

// takeSetDefines is for MQSC, which needs the values of --set define=... before there is a root to
// set them in. Their mistakes are reported once there is.
func (l *loader) takeSetDefines(path string) {
	blank, _ := tomlfile.Parse(nil, path, new(source.Report))
	l.draft.Overrides.Apply(blank, "")
	l.draft.TakeDefines(blank)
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
