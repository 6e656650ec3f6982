package mqesim

import (
	"errors"
	"io/fs"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// Scenario is a topology, with whatever flows, consumers, faults, expectations and applications it
// has. Runs do not change it, so it may be run again and again, and from several goroutines.
type Scenario struct {
	spec *spec.Scenario
	sets []string
}

var errNotLoaded = errors.New("there is no scenario: get one from Load, LoadFS, Parse or Build")

func (s *Scenario) loaded() error {
	if s == nil || s.spec == nil {
		return errNotLoaded
	}
	return nil
}

// Load reads a scenario, a topology, or an MQSC file or folder. Each set changes a key, as the
// command's --set does: "flow.sales.count=500". "define.ENV=PROD" fills a variable of MQSC templates.
// The error lists every mistake, as file:line: what is wrong.
func Load(path string, sets ...string) (*Scenario, error) { return LoadFS(nil, path, sets...) }

// LoadFS is Load from a file system, such as an embed.FS.
func LoadFS(files fs.FS, path string, sets ...string) (*Scenario, error) {
	return load(sets, func(overrides *tomlfile.Overrides) (*spec.Scenario, error) {
		return spec.LoadOpen(files, path, overrides)
	})
}

// Parse is Load for TOML that is at hand. Messages call it text.toml, and the files that it names
// are found from the working directory.
func Parse(text string, sets ...string) (*Scenario, error) {
	return loadText([]byte(text), source.Position{File: "text.toml"}, sets)
}

// Build is Parse for the same keys as Go values. Its mistakes are given at the line of the call.
func Build(keys Keys, sets ...string) (*Scenario, error) {
	at := caller()
	text, err := keys.text(at)
	if err != nil {
		return nil, err
	}
	return loadText(text, at, sets)
}

func loadText(text []byte, at source.Position, sets []string) (*Scenario, error) {
	s, err := load(sets, func(overrides *tomlfile.Overrides) (*spec.Scenario, error) {
		return spec.LoadText(text, at, overrides)
	})
	if err == nil {
		s.spec.InGo = true
	}
	return s, err
}

func load(sets []string, read func(*tomlfile.Overrides) (*spec.Scenario, error)) (*Scenario, error) {
	scenario, err := tomlfile.WithOverrides(sets, read)
	if err != nil {
		return nil, err
	}
	return &Scenario{scenario, sets}, nil
}

// inGo is a copy that Go code may add to.
func (s *Scenario) inGo() *Scenario {
	own := &Scenario{new(*s.spec), s.sets}
	own.spec.InGo = true
	return own
}
