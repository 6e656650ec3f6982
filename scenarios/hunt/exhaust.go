package hunt

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

const (
	// A restart is quick, so that packets from before it still arrive.
	briefly = 10 * time.Millisecond
	// An outage outlasts the timeouts, so that a route with a fallback fails over and back.
	outage = 3 * time.Minute
	// A delayed packet lands after a new channel has been opened, and before the last message is put.
	packetDelay, lastPutAt = 3 * time.Second, 5 * time.Second
)

// exhaust tries each route by itself: with no fault, then with each single one, then with each pair.
func (h *hunter) exhaust(rehearsals []*plan) {
	var calm, singles []*plan
	for _, r := range h.distinct {
		p := h.fewMessages(h.narrow(r.given, r.trip, false))
		calm = append(calm, p)
		for _, fault := range p.steps(p.opens) {
			singles = append(singles, p.with(fault))
		}
	}
	plans := slices.Concat(rehearsals, calm, singles)
	h.all = h.options.Shard.Dealt(len(plans)) + h.options.Shard.Dealt(len(singles))
	if h.search(len(plans), func(number int, t *tally) *failure { return t.try(plans[number]) }); h.over() {
		return
	}
	h.search(len(singles), func(number int, t *tally) *failure {
		first := singles[number]
		for _, second := range first.steps(first.faults[0].Start.Low) {
			if failed := t.try(first.with(second)); failed != nil {
				return failed
			}
		}
		return nil
	})
}

// fewMessages is two messages together, and one more once all that they set off is over.
func (h *hunter) fewMessages(f flow) *plan {
	p := h.newPlan(h.options.Seed)
	p.opens = h.opening(&f)
	f.Count, f.Every, f.Poisson, f.Start = min(f.Count, 2), 0, false, units.Exactly(p.opens)
	if h.madeUp {
		f.Size = units.Exactly(min(64, f.route.maxSize))
	}
	p.addFlow(f)
	f.Count, f.Start = 1, units.Exactly(p.opens+lastPutAt)
	p.addFlow(f)
	p.timeAdmins(h.changeGap(p))
	p.addPlainConsumers()
	return p
}

// changeGap has the first admin message fall due as the first message is on its way, in doubt, and the
// others by the time of the last.
func (h *hunter) changeGap(p *plan) func() time.Duration {
	gap, source := time.Duration(0), p.flows[0].Sources[0]
	if len(h.admins) > 0 {
		scenarios.Watch(p.scenario(), p.seed, func(m sim.Moment) bool {
			stored := m.Kind == sim.Synced && m.Node != source && m.At > p.opens+h.base.Topology.QMgrs[m.Node].Disk.SyncTime
			if stored && m.At < p.opens+lastPutAt {
				gap = max(0, m.At-p.opens-h.base.Topology.QMgrs[m.Node].Disk.SyncTime-3*h.base.Topology.QMgrs[source].Disk.SyncTime)
			}
			return !stored
		})
	}
	return func() (next time.Duration) {
		next, gap = gap, lastPutAt/time.Duration(len(h.admins))
		return next
	}
}

// steps plays the plan, and lists each small fault that could strike at or after a time: the
// dropping, repeating or delaying of a packet, and a crash or power loss after each step.
func (p *plan) steps(from time.Duration) (steps []faults.Fault) {
	nodes, _ := p.stage()
	seen := map[sim.Moment]bool{}
	first := func(m sim.Moment) bool {
		known := seen[m]
		seen[m] = true
		return !known
	}
	scenarios.Watch(p.scenario(), p.seed, func(m sim.Moment) bool {
		if m.At < from || !slices.Contains(nodes, m.Node) || m.Kind == sim.Sent && !slices.Contains(nodes, m.Peer) {
			return true
		}
		if m.Kind == sim.Sent && first(m) {
			steps = append(steps, packetFaults(m)...)
		}
		// A stream's packets are the system's doing, not steps of the process.
		if (m.Kind != sim.Sent || m.Adapter == defs.UDP) && first(sim.Moment{At: m.At, Node: m.Node}) {
			steps = append(steps, onNode(faults.Crash, m.Node, m.At+1, briefly), onNode(faults.PowerLoss, m.Node, m.At+1, briefly))
			for _, name := range p.applicationsOn(m.Node) {
				crash := onNode(faults.Crash, m.Node, m.At+1, briefly)
				crash.Applications = []string{name}
				steps = append(steps, crash)
			}
			if route := &p.flows[0].route; route.failsOver && m.Node != p.flows[0].Sources[0] && m.At < p.opens+lastPutAt+outage {
				steps = append(steps, onNode(faults.PowerLoss, m.Node, m.At+1, outage))
			}
		}
		return true
	})
	return steps
}

// packetFaults strike only the packet that leaves at a moment, as they last a nanosecond.
func packetFaults(m sim.Moment) []faults.Fault {
	pair := topologies.Pair{m.Node, m.Peer}
	degrade := func(key topologies.LinkKeys) faults.Fault {
		f := onPair(faults.Degrade, pair, m.At, 1)
		f.Change = topologies.LinkChange{Keys: key, Values: topologies.Quality{Loss: units.Certain, Duplicate: units.Certain, Latency: packetDelay}}
		return f
	}
	if m.Adapter == defs.UDP {
		return []faults.Fault{degrade(topologies.LossKey), degrade(topologies.DuplicateKey), degrade(topologies.LatencyKey)}
	}
	// A stream hides a repeat, and turns a loss into a delay. It drops frames only by breaking.
	return []faults.Fault{degrade(topologies.LossKey), onPair(faults.Reset, pair, m.At+1, 0)}
}
