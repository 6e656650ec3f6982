package spec

import (
	"io/fs"

	"github.com/mqesim/mqesim/internal/tomlfile"
)

// LoadSet is LoadFS with the arguments of --set flags, each of which must match something.
func LoadSet(files fs.FS, path string, sets []string) (*Scenario, error) {
	overrides, err := tomlfile.ParseOverrides(sets)
	if err != nil {
		return nil, err
	}
	scenario, err := LoadFS(files, path, overrides)
	if err != nil {
		return nil, err
	}
	return scenario, overrides.Unmatched()
}
