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
	tables  map[topologies.ID]*versions
	byAlias map[defs.Name][]topologies.ID
	// reached is the requests so far. It is nil while the walk has had one way to go.
	reached map[route.Request]bool
}

// versions are one queue manager's. An earlier one is kept only for the subjects on which the next led otherwise.
type versions struct {
	latest  *route.Table
	earlier route.Dependents[*route.Table]
	// homes are the names of all the home-server queues that any has had.
	homes map[defs.Name]bool
}

// Remember adds a version of a queue manager's definitions.
func (w *Walker) Remember(at topologies.ID, r *route.Revision) {
	h, file := &w.history, w.Topology.QMgrs[at].Table()
	if h.tables == nil {
		h.tables, h.byAlias = map[topologies.ID]*versions{}, map[defs.Name][]topologies.ID{}
	}
	v := h.tables[at]
	if v == nil {
		v = &versions{latest: file, homes: map[defs.Name]bool{}}
		h.tables[at] = v
	}
	keep := func(step *route.Revision) {
		if step.Reroutes && step.From != file {
			v.earlier.Add(step.From, step.Subjects)
		}
	}
	if v.latest != r.From { // it has restarted, and may have lost changes
		keep(route.Replacement(v.latest, r.From))
	}
	keep(r)
	v.latest = r.To
	for _, key := range r.Queues {
		if key.Type == defs.HomeServer {
			v.homes[key.Name] = true
		}
	}
	if !r.Properties {
		return
	}
	for _, home := range r.To.HomeServers() { // since a replacement lists no queues
		v.homes[home.Name] = true
	}
	for _, alias := range r.To.Defs.Aliases {
		if known := h.byAlias[alias]; len(known) == 0 || known[len(known)-1] != at {
			h.byAlias[alias] = append(known, at)
		}
	}
}

// meetsVersions reports whether a message may leave one queue in several ways. Only reachedBefore may then cut the walk short.
func (w *Walker) meetsVersions() bool { return w.rulesOnly && w.history.tables != nil }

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

// laterTables are the versions that may differ on a request, or on a message for it that lies on a queue.
func (w *Walker) laterTables(at topologies.ID, request route.Request, queue *defs.Queue) []*route.Table {
	v := w.history.tables[at]
	if !w.rulesOnly || v == nil {
		return nil
	}
	return append(v.earlier.On(route.SubjectsOf(request, queue)), v.latest)
}

// storeUnderLaterTables has the message that the last hop stored leave as each other version would have it.
func (w *Walker) storeUnderLaterTables() {
	if !w.meetsVersions() {
		return
	}
	depth, hop := len(w.trail), *w.here()
	for _, table := range w.laterTables(hop.At, route.Request{Address: hop.Address}, hop.Queue) {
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
	pulls := func(home *defs.Queue) bool { return home.Name == hop.Queue.Name }
	for _, puller := range slices.Concat(w.AnsweringTo(hop.KeptFor), w.history.byAlias[hop.KeptFor]) {
		if v := w.history.tables[puller]; v != nil && v.homes[hop.Queue.Name] || slices.ContainsFunc(w.Topology.QMgrs[puller].Table().HomeServers(), pulls) {
			w.reach(puller, route.Request{Address: hop.Address, Arrival: route.FromPull})
			w.trail = w.trail[:depth]
		}
	}
}
