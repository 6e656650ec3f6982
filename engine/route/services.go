package route

import (
	"github.com/mqesim/mqesim/engine/defs"
)

// Model returns the model queue with this name, or nil.
func (t *Table) Model(name defs.Name) *defs.Queue {
	for i := range t.Defs.Models {
		if t.Defs.Models[i].Name == name {
			return &t.Defs.Models[i]
		}
	}
	return nil
}

// BackoutQueue is the local queue that a queue names for what is rolled back too often, or nil.
func (t *Table) BackoutQueue(from *defs.Queue) *defs.Queue { return t.local[from.BackoutQueue] }
