package route

import (
	"reflect"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

// RoutesAs reports whether another version of the definitions differs in nothing but its local queues.
func (t *Table) RoutesAs(other *Table) bool {
	return t.sameProperties(other) && slices.EqualFunc(t.onward, other.onward, func(a, b *defs.Queue) bool { return a == b || reflect.DeepEqual(a, b) }) &&
		(len(t.Defs.Connections)+len(other.Defs.Connections) == 0 || reflect.DeepEqual(t.Defs.Connections, other.Defs.Connections))
}

func (t *Table) sameProperties(other *Table) bool {
	a, b := *t.Defs, *other.Defs
	a.Queues, a.Connections, b.Queues, b.Connections = nil, nil, nil, nil
	return reflect.DeepEqual(&a, &b)
}

// Covers reports whether the rules lead every address that an earlier version delivered to the same
// queue, whatever the limits and the state of the connections. Where that is hard to tell, it says no.
func (t *Table) Covers(earlier *Table) bool {
	return !t.Defs.External && t.sameProperties(earlier) && t.coversConnections(earlier) && t.coversOnward(earlier) && t.coversLocal(earlier)
}

func (t *Table) coversLocal(earlier *Table) bool {
	if more, grown := added(t.Defs.Queues, earlier.Defs.Queues); grown && !slices.ContainsFunc(more, earlier.disturbedBy) {
		return true
	}
	for name, old := range earlier.local {
		if queue := t.local[name]; queue == nil || queue != old && (queue.Name != old.Name || queue.Handling != old.Handling) {
			return false
		}
	}
	return true
}

// coversConnections allows new ones, under names that led nowhere.
func (t *Table) coversConnections(earlier *Table) bool {
	now, was := t.Defs.Connections, earlier.Defs.Connections
	if len(now) < len(was) {
		return false
	}
	for i := range was {
		a, b := &now[i], &was[i]
		if a.Name != b.Name || a.Form != b.Form || a.Host != b.Host || a.Via != b.Via || !slices.Equal(a.Fallbacks, b.Fallbacks) || !slices.Equal(a.Aliases, b.Aliases) {
			return false
		}
	}
	return !slices.ContainsFunc(now[len(was):], earlier.mentionsAny)
}

func (t *Table) mentionsAny(c defs.Connection) bool {
	return t.mentions(c.Name) || slices.ContainsFunc(c.Aliases, t.mentions)
}

// mentions reports whether a queue manager's name has a part in any route.
func (t *Table) mentions(name defs.Name) bool {
	for i := range t.Defs.Connections {
		if c := &t.Defs.Connections[i]; c.Via == name || slices.Contains(c.Fallbacks, name) {
			return true
		}
	}
	return t.Connection(name) != nil || t.Listing(name) != nil || t.remoteOwners[name]
}

// coversOnward allows new remote queues, for addresses that were passed straight on or refused.
func (t *Table) coversOnward(earlier *Table) bool {
	known := min(len(t.onward), len(earlier.onward))
	return slices.EqualFunc(t.onward[:known], earlier.onward, leadsAlike) && !slices.ContainsFunc(t.onward[known:], func(queue *defs.Queue) bool {
		return queue.Type != defs.Remote || len(queue.Aliases) > 0 || earlier.renames[queue.QMgr] != nil ||
			earlier.firstRule(Request{Address: defs.Address{Queue: queue.Name, QMgr: queue.QMgr}}).Queue != nil
	})
}

func leadsAlike(a, b *defs.Queue) bool {
	return a == b || KeyOf(a) == KeyOf(b) && a.Mode == b.Mode && a.ForwardTo == b.ForwardTo && slices.Equal(a.Aliases, b.Aliases) && slices.Equal(a.Destinations, b.Destinations)
}
