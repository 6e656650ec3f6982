package apps

import (
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// presence is an application's process on one machine, which a fault may strike alone.
type presence struct {
	*Run
	machine *sim.Node
	draws   random.Stream
	// These count the faults that hold it.
	crashes, stops, pauses int
	lines                  []*line
}

type presenceKey struct {
	name    string
	machine topologies.ID
}

func (r *Run) presenceOf(name string, machine topologies.ID) *presence {
	key := presenceKey{name, machine}
	if r.presences[key] == nil {
		if r.presences == nil {
			r.presences = map[presenceKey]*presence{}
		}
		node := &r.World.Nodes[machine]
		r.presences[key] = &presence{Run: r, machine: node, draws: random.New(r.World.Seed, "application", name, string(node.Name))}
		node.AddTenant(r.presences[key])
	}
	return r.presences[key]
}

func (p *presence) frozen() bool { return p.pauses > 0 || p.machine.State() == sim.Frozen }

// Changed is for the node.
func (p *presence) Changed() {
	for _, l := range p.lines {
		l.drive()
	}
}

// Strike begins a crash, stop or pause of an application, and returns what ends it.
func (r *Run) Strike(name string, machine topologies.ID, kind faults.Kind, hits *int64) (end func()) {
	p := r.presenceOf(name, machine)
	holds := &p.crashes
	switch kind {
	case faults.Stop:
		holds = &p.stops
	case faults.Pause:
		holds = &p.pauses
	default:
	}
	if p.machine.State() != sim.Down && p.crashes+p.stops == 0 {
		*hits++
	}
	*holds++
	p.Changed()
	return func() {
		*holds--
		p.Changed()
	}
}
