package trace

import (
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/sim"
)

// watcher looks, after each restart of a queue manager, for the messages whose foremost copy it had.
type watcher struct {
	*Tracer
	node    *sim.Node
	kept    map[ledger.Serial]*followed
	wasDown bool
}

func (t *Tracer) watchRestarts() {
	t.watchers = make(map[defs.Name]*watcher, len(t.World.Nodes))
	for id := range t.World.Nodes {
		w := &watcher{Tracer: t, node: &t.World.Nodes[id]}
		t.watchers[w.node.Name] = w
		w.node.AddTenant(w)
	}
}

func (w *watcher) keep(m *followed) {
	if w.kept == nil {
		w.kept = map[ledger.Serial]*followed{}
	}
	w.kept[m.serial] = m
}

func (w *watcher) forget(m *followed) { delete(w.kept, m.serial) }

// Changed is for the node.
func (w *watcher) Changed() {
	state := w.node.State()
	if state == sim.Up && w.wasDown && len(w.kept) > 0 {
		w.search()
	}
	w.wasDown = state == sim.Down || w.wasDown && state != sim.Up
}

func (w *watcher) search() {
	found := map[ledger.Serial]defs.Name{}
	for content := range w.node.Engine().Contents() {
		if serial := w.Ledger.SerialOf(content.Message.Body); w.kept[serial] != nil {
			found[serial] = content.Queue.Name
		}
	}
	for _, serial := range slices.Sorted(maps.Keys(w.kept)) {
		m, e := w.kept[serial], Event{Kind: Recovered, QMgr: w.node.Name, Queue: found[serial]}
		if e.Queue == "" {
			e.Kind = Vanished
			w.forget(m)
		}
		w.emit(m, e)
	}
}
