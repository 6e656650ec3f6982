package host

import (
	"fmt"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/host/folder"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/internal/units"
)

// Examination is what a restart would find in a data folder.
type Examination struct {
	// QMgr is never started.
	QMgr *engine.QueueManager
	// Segments are the journal's files, by name.
	Segments map[string]units.Size
	Damage   []journal.Damage
	// Torn is how much would be cut off the end, as never having been synced.
	Torn units.Size
}

// Examine recovers a queue manager that is not running, and changes nothing. The config needs no Folder.
func Examine(path string, config engine.Config) (*Examination, error) {
	view, err := folder.OpenView(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer view.Close()
	config.Folder = view
	qm, damage, err := engine.Inspect(config)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Examination{qm, view.Sizes, damage, view.Cut}, nil
}
