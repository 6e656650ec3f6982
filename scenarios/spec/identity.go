package spec

import (
	"crypto/sha256"
	"io/fs"

	"github.com/mqesim/mqesim/internal/shard"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// Identify hashes all that a scenario or topology is read from, wherever its files are kept.
func Identify(files fs.FS, path string, sets []string) (shard.Identity, error) {
	overrides, err := tomlfile.ParseOverrides(sets)
	if err != nil {
		return "", err
	}
	scenario, network, err := LoadAny(files, path, overrides)
	if err != nil {
		return "", err
	}
	own, _ := fs.ReadFile(files, path) // A folder of scripts has nothing but the network.
	var bodies [][sha256.Size]byte
	for _, f := range scenario.Flows {
		bodies = append(bodies, sha256.Sum256(f.File))
	}
	return shard.Identify(scenario.Name, own, network, bodies, append([]string{}, sets...)), nil
}
