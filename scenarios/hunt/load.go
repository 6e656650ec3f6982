package hunt

import (
	"io/fs"
	"slices"

	"github.com/mqesim/mqesim/internal/tomlfile"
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
	if err := whole.Topology.MQSC.Unfilled().Err(); err != nil {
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
	return tomlfile.WithOverrides(sets, func(overrides *tomlfile.Overrides) (*Quarry, error) {
		scenario, network, err := spec.LoadAny(files, path, overrides)
		return &Quarry{Scenario: scenario, Network: network}, err
	})
}
