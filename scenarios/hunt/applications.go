package hunt

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
)

// patterns is what every trial keeps of a scenario whose applications do more than put and get. There
// the applications are under test too, so its consumers stay as they are written.
type patterns struct {
	consumers []spec.Consumer
	// outputs are the consumers' own flows, each with one route that stands for all of its.
	outputs []flow
	// paths are the ways of all that they put, and of their clients.
	paths [][]topologies.ID
	// backsOut says that some queue sets messages aside, as it may after any few faults.
	backsOut bool
	// brokers have subscriptions.
	brokers []topologies.ID
	// unmatched are the consumers' keys that match none of the scenario's flows.
	unmatched []spec.Unmatched
}

func hasPatterns(base *spec.Scenario) bool {
	return slices.ContainsFunc(base.Flows, func(f spec.Flow) bool { return f.Patterned }) ||
		slices.ContainsFunc(base.Consumers, func(c spec.Consumer) bool { return c.Patterned })
}

func (g *ground) takePatterns() {
	if !hasPatterns(g.base) {
		return
	}
	g.side = newAtlas(g.base.Topology)
	g.side.later, g.side.triggered = g.atlas.later, g.atlas.triggered
	p := &patterns{consumers: slices.Clone(g.base.Consumers), unmatched: g.base.Unmatched()}
	p.backsOut = g.anyQueue(func(q *defs.Queue) bool { return q.BackoutThreshold > 0 })
	for id, qmgr := range g.base.Topology.QMgrs {
		for _, s := range qmgr.Defs.Subscriptions {
			p.brokers, p.paths = append(p.brokers, topologies.ID(id)), append(p.paths, g.sideRoute(topologies.ID(id), s.To).paths...)
		}
	}
	for i := range p.consumers {
		c := &p.consumers[i]
		c.Sessions = c.Patterned
		for _, queue := range c.Queues {
			if p.paths = append(p.paths, clientPaths(&c.Placement, queue.Owner)...); c.Topic != "" {
				p.brokers = append(p.brokers, queue.Owner)
			}
		}
	}
	for place, def := range g.base.Outputs {
		f := flow{Flow: def, allowed: tolerated(g.base, len(g.base.Flows)+place)}
		for _, source := range ofEachModel(g.base.Topology, def.Sources) {
			for _, address := range p.consumers[def.Consumer-1].Addresses() {
				f.route.merge(g.sideRoute(source, address))
			}
		}
		f.route.apart = f.route.apart || p.consumers[def.Consumer-1].Reply && g.repliesMayPass(def.Sources)
		p.outputs, p.paths = append(p.outputs, f), append(p.paths, f.route.paths...)
	}
	if g.patterns = p; p.backsOut {
		g.setAside = append(g.setAside, "what a backout threshold sets aside, which faults alone can bring about")
	}
}

// repliesMayPass reports whether a reply from one of these can overtake another on its way to some flow.
func (g *ground) repliesMayPass(servers []topologies.ID) bool {
	for i := range g.base.Flows {
		if f := &g.base.Flows[i]; f.ReplyTo.Queue != "" {
			for _, source := range ofEachModel(g.base.Topology, f.Sources) {
				if slices.ContainsFunc(ofEachModel(g.base.Topology, servers), func(server topologies.ID) bool {
					back := g.sideRoute(server, g.homeOf(f, source))
					return back.apart || back.balanced
				}) {
					return true
				}
			}
		}
	}
	return false
}

// homeOf is where a flow's replies and reports go.
func (g *ground) homeOf(f *spec.Flow, source topologies.ID) defs.Address {
	qmgr := g.base.Topology.QMgrs[source]
	home := defs.Address{Queue: f.ReplyTo.Queue, QMgr: qmgr.Name}
	if qmgr.ModelQueue(home.Queue) != nil {
		home.Queue = defs.DynamicName(home.Queue, "1")
	}
	return home
}

// sideRoute is routeOf for what is no flow's own route, and so is not counted.
func (g *ground) sideRoute(source topologies.ID, address defs.Address) route {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.side.trace(trip{source, address})
}

func clientPaths(at *spec.Placement, qmgr topologies.ID) [][]topologies.ID {
	paths := [][]topologies.ID{{qmgr}}
	for _, client := range at.Clients {
		paths = append(paths, []topologies.ID{client, qmgr})
	}
	return paths
}

// merge takes in the places that another route passes, and what it allows.
func (r *route) merge(other route) {
	r.paths, r.stores = slices.Concat(r.paths, other.paths), slices.Concat(r.stores, other.stores)
	r.balanced, r.apart, r.deadLetters, r.waits = r.balanced || other.balanced, r.apart || other.apart, r.deadLetters || other.deadLetters, r.waits || other.waits
	r.broken = r.broken || other.broken
}

// routeFor is the way of a flow's messages, with that of all that they set off.
func (g *ground) routeFor(f *flow, source topologies.ID, address defs.Address) (r route) {
	t := g.base.Topology
	if r = g.routeOf(source, address); len(f.Topics) > 0 {
		persistent, _ := t.QMgrs[source].Table().TopicSettings(f.Topics[0])
		r = route{fleeting: !persistent}
	}
	if g.patterns == nil {
		return r
	}
	r.paths = slices.Concat(r.paths, clientPaths(&f.Placement, source))
	for _, broker := range ofEachModel(g.base.Topology, g.patterns.brokers) {
		if len(f.Topics) == 0 || t.RootBroker(broker) != t.RootBroker(source) {
			continue
		}
		way := t.BrokersBetween(source, broker)
		for i, next := range way[1:] {
			r.merge(g.sideRoute(way[i], defs.Address{Queue: defs.StreamQ, QMgr: t.QMgrs[next].Name}))
		}
	}
	if f.ReplyTo.Queue != "" {
		for _, end := range r.ends {
			back := g.sideRoute(end.Owner, g.homeOf(&f.Flow, source))
			r.paths, r.returnExpires = slices.Concat(r.paths, back.paths), r.returnExpires || back.expires()
		}
	}
	return r
}

// outputs are the consumers' flows in a trial. What is put for a message that may be lost may be lost too.
func (p *plan) outputs() (flows []flow) {
	if p.patterns == nil {
		return nil
	}
	for _, f := range p.patterns.outputs {
		f.allowed = slices.Clone(f.allowed)
		if slices.ContainsFunc(p.flows, func(from flow) bool { return from.allows(result.Lost) }) {
			f.allowed = append(f.allowed, result.Lost)
		}
		p.allowFor(&f, p.rehearsal)
		flows = append(flows, f)
	}
	return flows
}

// idleness allows for the consumers whose keys match only flows that a trial has not kept.
func (p *plan) idleness(s *spec.Scenario) (expects []spec.Expect) {
	for _, key := range s.Unmatched() {
		if slices.ContainsFunc(p.patterns.unmatched, func(given spec.Unmatched) bool { return given.Consumer == key.Consumer }) {
			continue
		}
		limits := []spec.Limit{{Check: result.Commits, Bound: anyCount}, {Check: result.Rollbacks, Bound: anyCount}}
		expects = append(expects, spec.Expect{Consumers: []int{key.Consumer}, Limits: limits})
	}
	return expects
}

// applicationsOn names those on a machine that a fault may strike alone.
func (p *plan) applicationsOn(machine topologies.ID) (names []string) {
	for _, f := range p.flows {
		if f.Patterned && slices.Contains(f.MachinesOf(f.Sources[0]), machine) {
			names = append(names, f.Name)
		}
	}
	for _, c := range p.consumers {
		if c.Patterned && slices.ContainsFunc(c.Queues, func(q spec.QueueRef) bool { return slices.Contains(c.MachinesOf(q.Owner), machine) }) {
			names = append(names, c.Title)
		}
	}
	return names
}

// strikesNothing reports whether a fault names an application that the plan no longer has.
func (p *plan) strikesNothing(f faults.Fault) bool {
	return f.Applications != nil && !slices.Contains(p.applicationsOn(f.QMgrs[0]), f.Applications[0])
}

// weakService is that of a connection on the way, if one is not once-only.
func (p *plan) weakService(f *flow) defs.Service {
	for _, s := range f.route.stores {
		for _, c := range p.base.Topology.QMgrs[s.owner].Defs.Connections {
			if c.Service != defs.OnceOnly {
				return c.Service
			}
		}
	}
	return defs.OnceOnly
}
