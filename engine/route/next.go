package route

import (
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

// Next is Compile, for a later version of an MQe queue manager's definitions. Where that has this
// one's very queues or connections, perhaps with more after them, they are not compiled again.
func (t *Table) Next(qmgr *defs.QMgr) *Table {
	if qmgr == t.Defs {
		return t
	}
	next := newTable(qmgr)
	switch more, grown := added(qmgr.Connections, t.Defs.Connections); {
	case grown && len(more) == 0:
		next.connectionIndex = t.connectionIndex
	case grown && !next.failsOver() && !slices.ContainsFunc(more, t.mentionsAny):
		next.connectionIndex = connectionIndex{maps.Clone(t.connections), maps.Clone(t.renames), maps.Clone(t.exits), maps.Clone(t.numbers)}
		next.addConnections(len(t.Defs.Connections))
	default:
		next.indexConnections()
	}
	switch more, grown := added(qmgr.Queues, t.Defs.Queues); {
	case grown && len(more) == 0:
		next.queueIndex = t.queueIndex
	case grown && !slices.ContainsFunc(more, t.disturbedBy):
		next.queueIndex = t.queueIndex
		next.local, next.remote, next.remoteOwners, next.queues = maps.Clone(t.local), maps.Clone(t.remote), maps.Clone(t.remoteOwners), maps.Clone(t.queues)
		next.homeServers, next.onward, next.backoutQueues = slices.Clip(t.homeServers), slices.Clip(t.onward), nil
		next.addQueues(more)
	default:
		next.indexQueues()
	}
	return next
}

// added is what a slice has after an earlier one, if it begins with that in the same memory.
func added[T any](later, earlier []T) (more []T, grown bool) {
	if len(later) < len(earlier) || len(earlier) > 0 && &later[0] != &earlier[0] {
		return nil, false
	}
	return later[len(earlier):], true
}

// disturbedBy reports whether a new queue takes a name that is in use, or lists destinations.
func (t *Table) disturbedBy(queue defs.Queue) bool {
	return len(queue.Destinations) > 0 || queue.Type == defs.Local && t.local[queue.Name] != nil ||
		t.remote[defs.Address{Queue: queue.Name, QMgr: queue.QMgr}] != nil
}
