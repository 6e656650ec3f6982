package console

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host"
	"github.com/mqesim/mqesim/engine/host/credentials"
	"github.com/mqesim/mqesim/engine/host/folder"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/reports/served"
	"github.com/mqesim/mqesim/topologies"
)

// Examining is what journal is told.
type Examining struct {
	Dump        bool
	Credentials credentials.Folder
}

// Do reads a data folder. The topology may be nil.
func (x *Examining) Do(path string, t *topologies.Topology) (*served.Journal, error) {
	config := engine.Config{Name: cmp.Or(folder.Owner(path), "unknown"), Table: route.Compile(&defs.QMgr{})}
	if t != nil {
		id, err := Find(t, "topology", config.Name)
		if err != nil {
			return nil, err
		}
		config.Table = t.QMgrs[id].Table()
	}
	own, unloaded := x.Credentials.Load(config.Name)
	if unloaded == nil {
		config.Security = host.Security(own, nil)
	}
	found, err := host.Examine(path, config)
	switch {
	case err != nil && unloaded != nil && !errors.As(err, new(journal.Error)) && !errors.As(err, new(*fs.PathError)) && !errors.Is(err, folder.ErrInUse):
		return nil, errors.Join(err, fmt.Errorf("its messages may be sealed, and its credentials cannot be read: %w", unloaded))
	case errors.Is(err, codec.ErrMalformed) && t == nil:
		return nil, fmt.Errorf("%w; if it is an IBM MQ queue manager's, give --topology", err)
	case err != nil:
		return nil, err
	case len(found.Segments) == 0:
		return nil, fmt.Errorf("%s: it holds no journal", path)
	}
	return served.NewJournal(config.Name, found, x.Dump), nil
}
