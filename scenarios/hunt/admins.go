package hunt

import (
	"cmp"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// Every trial sends the scenario's admin messages in their order, but while its own few messages
// are on their way. So it leaves out those whose outcome depends on when they come.

func timeless(a spec.Admin) bool {
	removes := a.Command.Kind == admin.Queue && (a.Command.Action == admin.Delete || a.Command.Action == admin.Clear)
	return a.Expect == result.Done && !removes && a.Command.Action != admin.Inquire
}

// mostAdmins bounds the tables that a trial sends, as each makes a version of the topology to trace.
const mostAdmins = 100

// takeAdmins gives the atlas each version of the topology, unless the last withdraws a flow's route.
func (g *ground) takeAdmins() {
	admins := slices.DeleteFunc(slices.Clone(g.base.Admins), func(a spec.Admin) bool { return !timeless(a) })
	slices.SortStableFunc(admins, func(a, b spec.Admin) int { return cmp.Compare(a.Start.Low, b.Start.Low) })
	if len(admins) < len(g.base.Admins) {
		g.setAside = append(g.setAside, "its admin messages that inquire, remove a queue's messages, or are not expected to be done")
	}
	if len(admins) == 0 {
		return
	}
	later, sound := versions(g.base.Topology, admins[:min(len(admins), mostAdmins)])
	if !sound || len(admins) > mostAdmins || g.withdrawsRoute(later[len(later)-1]) {
		g.setAside = append(g.setAside, "its admin messages, which are too many, need one that is left out, or take a flow's route away")
		return
	}
	g.admins, g.atlas.later = admins, later
	g.atlas.triggered = slices.ContainsFunc(admins, func(a spec.Admin) bool { return a.Command.Action == admin.Trigger })
}

// withdrawsRoute reports whether a version of the topology no longer delivers some flow's messages.
func (g *ground) withdrawsRoute(last *analysis.Walker) bool {
	for _, f := range g.base.Flows {
		for _, source := range ofEachModel(last.Topology, f.Sources) {
			for _, address := range f.Targets {
				delivers := func(w *analysis.Walker) bool { return w.Trace(source, address)[0].Reason == defs.OK }
				if delivers(g.atlas.walker) && !delivers(last) {
					return true
				}
			}
		}
	}
	return false
}

// versions has a walker for the topology after each table. It reports whether every command can be applied.
func versions(t *topologies.Topology, admins []spec.Admin) (walkers []*analysis.Walker, sound bool) {
	states := map[topologies.ID]*admin.State{}
	for _, a := range admins {
		changed := map[topologies.ID]*defs.QMgr{}
		for _, id := range a.Targets {
			if states[id] == nil {
				states[id] = admin.NewState(t.QMgrs[id].Table())
			}
			state := states[id]
			effect, err := state.Apply(&a.Command)
			if err != nil {
				return nil, false
			}
			if revision := state.Commit(effect.Changes...); revision != nil {
				changed[id] = revision.To.Whole()
			}
		}
		t = t.Redefined(changed)
		walkers = append(walkers, analysis.NewWalker(t))
	}
	return walkers, true
}

// timeAdmins gives the plan the admin messages. next draws the gap before each.
func (p *plan) timeAdmins(next func() time.Duration) {
	at := p.opens
	for _, a := range p.ground.admins {
		at += next()
		a.Start = units.Exactly(at)
		p.admins = append(p.admins, a)
	}
}

// errands are the ways of the admin messages, and of the gets of consumers, to those on the flows' ways.
func (p *plan) errands(onStage []topologies.ID) (paths [][]topologies.ID) {
	add := func(from, to topologies.ID, queue defs.Name) {
		if from != to && slices.Contains(onStage, to) {
			paths = append(paths, p.errandOf(trip{from, defs.Address{Queue: queue, QMgr: p.base.Topology.QMgrs[to].Name}})...)
		}
	}
	for _, a := range p.admins {
		for _, target := range a.Targets {
			requests, _ := admin.Queues(&p.base.Topology.QMgrs[target].Defs)
			add(a.Sender(target), target, requests)
		}
	}
	for _, c := range p.consumers {
		for _, on := range c.On {
			add(on, c.Queues[0].Owner, c.Queues[0].Name)
		}
	}
	return paths
}

// errandOf is kept apart from the routes that the result counts.
func (g *ground) errandOf(t trip) [][]topologies.ID {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.atlas.walk(t).paths
}

func (w *writer) writeAdmin(a *spec.Admin) {
	w.line("\n[[admin]]")
	w.text("at", a.Start.Low)
	if a.From != nil {
		w.text("from", w.name(*a.From))
	}
	w.names("qmgr", a.Targets)
	w.out.Write(a.Object)
}
