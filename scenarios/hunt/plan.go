package hunt

import (
	"math"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
)

// plan is one trial.
type plan struct {
	*ground
	seed   random.Seed
	tuning engine.Tuning
	// Each flow has one source and one target, each consumer one queue, and each fault one time and one target.
	flows     []flow
	consumers []spec.Consumer
	faults    []faults.Fault
	admins    []spec.Admin
	rehearsal bool
	// opens is when its flows, and so its faults, begin.
	opens time.Duration
}

type flow struct {
	spec.Flow
	// allowed are the counts that need not be 0.
	allowed []result.Check
	route   route
}

func (g *ground) newPlan(seed random.Seed) *plan {
	p := &plan{ground: g, seed: seed}
	if g.patterns != nil {
		p.consumers = g.patterns.consumers
	}
	return p
}

func (p *plan) clone() *plan {
	twin := *p
	twin.flows, twin.consumers, twin.faults = slices.Clone(p.flows), slices.Clone(p.consumers), slices.Clone(p.faults)
	return &twin
}

func (p *plan) with(more ...faults.Fault) *plan {
	twin := *p
	twin.faults = slices.Concat(p.faults, more)
	return &twin
}

func (p *plan) scenario() *spec.Scenario {
	s := &spec.Scenario{
		Name: p.base.Name, File: p.base.File, Topology: p.base.Topology, Seed: p.seed, Settle: p.settle, Tuning: p.tuning,
		Consumers: p.consumers, Faults: p.faults, Admins: p.admins,
	}
	for place, f := range slices.Concat(p.flows, p.outputs()) {
		if f.Consumer == 0 {
			s.Flows = append(s.Flows, f.Flow)
		} else {
			s.Outputs = append(s.Outputs, f.Flow)
		}
		expect := spec.Expect{Flows: []int{place}}
		for _, check := range f.allowed {
			expect.Limits = append(expect.Limits, spec.Limit{Check: check, Bound: anyCount})
		}
		s.Expects = append(s.Expects, expect)
	}
	s.Expects = append(s.Expects, p.idleness(s)...)
	return s
}

var anyCount = units.Bound{Any: true, Range: units.Range[int64]{High: math.MaxInt64}}

func (p *plan) messages() (count int64) {
	for _, f := range p.flows {
		count += f.Count
	}
	return count
}

// stage is the queue managers and links that the flows' messages pass.
func (p *plan) stage() (nodes []topologies.ID, pairs []topologies.Pair) {
	var paths [][]topologies.ID
	for _, f := range p.flows {
		paths = append(paths, f.route.paths...)
	}
	if p.patterns != nil {
		paths = append(paths, p.patterns.paths...)
	}
	for _, path := range append(paths, p.errands(slices.Concat(paths...))...) {
		for i, id := range path {
			if !slices.Contains(nodes, id) {
				nodes = append(nodes, id)
			}
			if i == 0 {
				continue
			}
			pair := topologies.Pair{path[i-1], id}
			if _, linked := p.base.Topology.LinkBetween(pair[0], pair[1]); linked && !slices.Contains(pairs, pair) {
				pairs = append(pairs, pair)
			}
		}
	}
	return nodes, pairs
}

func exactly(d time.Duration) *units.Range[time.Duration] { return new(units.Exactly(d)) }

func onNode(kind faults.Kind, node topologies.ID, at, lasting time.Duration) faults.Fault {
	f := timed(kind, at, lasting)
	f.QMgrs = []topologies.ID{node}
	return f
}

func onPair(kind faults.Kind, pair topologies.Pair, at, lasting time.Duration) faults.Fault {
	f := timed(kind, at, lasting)
	f.Pairs = []topologies.Pair{pair}
	return f
}

func timed(kind faults.Kind, at, lasting time.Duration) faults.Fault {
	f := faults.Fault{Kind: kind, Start: exactly(at)}
	if !kind.Instant() {
		f.For = exactly(lasting)
	}
	return f
}
