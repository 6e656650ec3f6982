package analysis

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
)

// history is the definitions that admin messages have put in the place of the topology's. A message
// may meet any of them at each queue manager. Only Destinations looks at it.
type history struct {
	tables  map[topologies.ID][]*route.Table
	byAlias map[defs.Name][]topologies.ID
	// reached is the requests so far. It is nil while the walk has had one way to go.
	reached map[route.Request]bool
}

// Remember adds a version of a queue manager's definitions.
func (w *Walker) Remember(at topologies.ID, table *route.Table) {
	h := &w.history
	if h.tables == nil {
		h.tables, h.byAlias = map[topologies.ID][]*route.Table{}, map[defs.Name][]topologies.ID{}
	}
	versions := h.tables[at]
	if last := len(versions) - 1; last >= 0 && table.Covers(versions[last]) {
		versions = versions[:last] // or a run of changes would keep a copy of all the definitions for each
	}
	h.tables[at] = append(versions, table)
	for _, alias := range table.Defs.Aliases {
		if known := h.byAlias[alias]; len(known) == 0 || known[len(known)-1] != at {
			h.byAlias[alias] = append(known, at)
		}
	}
}

func (h *history) branch() {
	if h.reached == nil {
		h.reached = map[route.Request]bool{}
	}
}

func (w *Walker) reachedBefore(request route.Request) bool {
	h := &w.history
	if h.tables != nil {
		h.branch()
	}
	before := h.reached[request]
	if h.reached != nil {
		h.reached[request] = true
	}
	return before
}

func (w *Walker) laterTables(at topologies.ID) []*route.Table {
	if !w.rulesOnly {
		return nil
	}
	return w.history.tables[at]
}

// storeUnderLaterTables has the message that the last hop stored leave as each other version would have it.
func (w *Walker) storeUnderLaterTables() {
	depth := len(w.trail)
	if !w.rulesOnly || w.history.tables == nil {
		return
	}
	hop := w.trail[depth-1]
	for _, table := range w.laterTables(hop.At) {
		if queue := table.Queue(route.KeyOf(hop.Queue)); queue != nil && table != hop.Table {
			w.trail = append(w.trail[:depth-1], Hop{At: hop.At, Table: table, Request: hop.Request, Candidate: hop.Candidate})
			w.here().Queue = queue
			w.store()
		}
	}
}

// awaitAnyPull hands a kept message to all who have ever had the name and a home-server queue for it.
func (w *Walker) awaitAnyPull() {
	depth, hop := len(w.trail), *w.here()
	pulls := func(table *route.Table) bool {
		return slices.ContainsFunc(table.HomeServers(), func(home *defs.Queue) bool { return home.Name == hop.Queue.Name })
	}
	for _, puller := range slices.Concat(w.AnsweringTo(hop.KeptFor), w.history.byAlias[hop.KeptFor]) {
		if pulls(w.Topology.QMgrs[puller].Table()) || slices.ContainsFunc(w.laterTables(puller), pulls) {
			w.reach(puller, route.Request{Address: hop.Address, Arrival: route.FromPull})
			w.trail = w.trail[:depth]
		}
	}
}
