package route

import (
	"reflect"

	"github.com/mqesim/mqesim/engine/defs"
)

// RoutesAs reports whether another version of the definitions differs in nothing but its local queues.
func (t *Table) RoutesAs(other *Table) bool { return reflect.DeepEqual(t.routing(), other.routing()) }

func (t *Table) routing() defs.QMgr {
	qmgr := *t.Defs
	qmgr.Queues, qmgr.Connections = nil, append([]defs.Connection{}, qmgr.Connections...)
	for i := range t.Defs.Queues {
		if t.Defs.Queues[i].Type != defs.Local {
			qmgr.Queues = append(qmgr.Queues, t.Defs.Queues[i])
		}
	}
	return qmgr
}

// Covers reports whether the rules lead every address that an earlier version delivered to the same queue.
func (t *Table) Covers(earlier *Table) bool {
	for name, old := range earlier.local {
		if queue := t.local[name]; queue == nil || queue.Name != old.Name || queue.Handling != old.Handling {
			return false
		}
	}
	return !t.Defs.External && t.RoutesAs(earlier)
}
