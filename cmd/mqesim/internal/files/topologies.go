package files

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// LoadTopology loads a topology, or a scenario's, with the values of --set.
func (in *Inputs) LoadTopology(path string, sets []string) (*topologies.Topology, error) {
	return tomlfile.WithOverrides(sets, func(overrides *tomlfile.Overrides) (*topologies.Topology, error) {
		topology, saved, err := in.load(path, overrides)
		if saved != nil {
			return nil, saved.Problem("this is JSON, and a topology is wanted here")
		}
		return topology, err
	})
}

// Earlier is an earlier version of a topology, or else the JSON that was saved of it.
type Earlier struct {
	Topology *topologies.Topology
	Saved    *analysis.Saved
}

// LoadBoth loads an earlier version and a topology side by side. The values of --set are for the topology.
func (in *Inputs) LoadBoth(earlierPath, path string, sets []string) (earlier Earlier, topology *topologies.Topology, err error) {
	// Both versions of a template need the values of --define.
	defines, _ := tomlfile.ParseOverrides(slices.DeleteFunc(slices.Clone(sets), func(set string) bool { return !strings.HasPrefix(set, tomlfile.DefinePrefix) }))
	var others Inputs
	var loading sync.WaitGroup
	var earlierErr error
	loading.Go(func() { earlier.Topology, earlier.Saved, earlierErr = others.load(earlierPath, defines) })
	topology, err = in.LoadTopology(path, sets)
	loading.Wait()
	in.opened = append(in.opened, others.opened...)
	if err != nil && earlierPath == path {
		earlierErr = nil
	}
	return earlier, topology, errors.Join(earlierErr, err)
}

// load opens a pipe only once.
func (in *Inputs) load(path string, overrides *tomlfile.Overrides) (*topologies.Topology, *analysis.Saved, error) {
	file, err := in.Open(path)
	if err != nil {
		return nil, nil, source.Problems{{Position: source.Position{File: path}, Message: source.Unreadable(err).Error()}}
	}
	defer func() { _ = file.Close() }()
	reader := bufio.NewReader(file)
	beginning, peekErr := reader.Peek(reader.Size())
	if analysis.IsSaved(beginning) {
		saved, err := analysis.ReadSaved(path, peeked{file, reader})
		return nil, saved, err
	}
	files := fs.FS(reopener{in, path, peeked{file, reader}})
	if info, err := file.Stat(); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
		files = in
	}
	topology, err := spec.LoadTopologyFS(files, path, overrides)
	if err != nil && len(beginning) == 0 && errors.Is(peekErr, io.EOF) { // as a command that failed leaves a file or a pipe
		err = source.Problems{{Position: source.Position{File: path}, Message: "this file is empty"}}
	}
	return topology, nil, err
}

// peeked is a file whose beginning has been looked at.
type peeked struct {
	fs.File
	reader io.Reader
}

func (p peeked) Read(into []byte) (int, error) { return p.reader.Read(into) }

// reopener is the inputs, with a pipe already open.
type reopener struct {
	inputs *Inputs
	path   string
	file   fs.File
}

func (r reopener) Stat(path string) (fs.FileInfo, error) { return r.inputs.Stat(path) }

func (r reopener) Open(path string) (fs.File, error) {
	if path == r.path {
		return r.file, nil
	}
	file, err := r.inputs.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = errNotBesidePipe
	}
	return file, err
}

var errNotBesidePipe = errors.New("a pipe has no files beside it; put that version on disk, as git worktree does")
