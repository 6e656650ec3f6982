// Package sim hosts one real engine for each queue manager of a topology, on a simulated clock,
// network and disks. It carries and damages the engines' bytes, and never imitates them.
//
// A World runs on one goroutine. Several may run side by side.
package sim

import (
	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/sim/disk"
	"github.com/mqesim/mqesim/sim/network"
	"github.com/mqesim/mqesim/topologies"
)

// World is a network at work. Nothing happens until its nodes are started and its clock is stepped.
type World struct {
	Clock    *clock.Clock
	Network  *network.Network
	Topology *topologies.Topology
	Seed     random.Seed
	// Nodes are indexed by topologies.ID.
	Nodes  []Node
	Tuning engine.Tuning

	credentials *credentials // nil unless it is secure
	see         func(Moment)
	memory      engine.Pool
	pages       disk.Pool
}

// New returns a world in which nothing has started.
func New(topology *topologies.Topology, seed random.Seed) *World {
	w := &World{Clock: clock.New(), Topology: topology, Seed: seed, Nodes: make([]Node, len(topology.QMgrs))}
	w.Network = network.New(w.Clock, seed, topology)
	for id := range w.Nodes {
		n := &w.Nodes[id]
		n.world, n.clock, n.ID, n.QMgr = w, w.Clock, topologies.ID(id), topology.QMgrs[id]
		n.entropy = random.New(seed, "qmgr", string(n.Name))
		n.Disk = disk.New(disk.Config{
			Clock: w.Clock, Pool: &w.pages, Settings: n.Model.Disk, Client: (*process)(n),
			Stream: random.New(seed, "disk", string(n.Name)),
		})
	}
	if topology.Guarded() {
		w.Secure()
	}
	return w
}
