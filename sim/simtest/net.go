// Package simtest is what tests need to tell a short story about real engines on a simulated world:
//
//	net := simtest.Start(topology)
//	net.Host("A").Put("Orders@B", "one")
//	net.Until(net.Host("B").Has("Orders", "one"))
package simtest

import (
	"errors"
	"slices"
	"testing/fstest"
	"time"

	"github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/sim/network"
	"github.com/mqesim/mqesim/topologies"
)

// Net is a world whose queue managers have all been started.
type Net struct {
	*sim.World
	// Hosts are in file order.
	Hosts []*Host
	// Hits counts what all the faults hit.
	Hits int64

	g     gomega.Gomega
	alarm *clock.Timer
}

// Read reads a sound topology from TOML.
func Read(text string) *topologies.Topology {
	var report source.Report
	var draft topologies.Draft
	root, err := tomlfile.Open(fstest.MapFS{"net.toml": {Data: []byte(text)}}, "net.toml", &report)
	if err == nil {
		draft.Take(root)
		root.Close()
		if read := draft.Read(&report); report.Err() == nil {
			return read.Topology
		}
	}
	panic(errors.Join(err, report.Err()))
}

// Start starts a topology for a Ginkgo spec.
func Start(text string) *Net { return StartWith(gomega.Default, Read(text), 1, engine.Tuning{}) }

// StartWith starts a topology for a test that reports to g.
func StartWith(g gomega.Gomega, topology *topologies.Topology, seed random.Seed, tuning engine.Tuning) *Net {
	n := &Net{World: sim.New(topology, seed), g: g}
	n.Tuning, n.alarm = tuning, n.Clock.NewTimer(clock.Func(func() {}))
	for i := range n.Nodes {
		n.Hosts = append(n.Hosts, &Host{Node: &n.Nodes[i], net: n})
	}
	for _, h := range n.Hosts {
		h.Start(&h.Seen)
	}
	return n
}

// Host finds a queue manager.
func (n *Net) Host(name defs.Name) *Host {
	id, found := n.Topology.Find(name)
	n.g.ExpectWithOffset(1, found).To(gomega.BeTrue(), "there is no %s", name)
	return n.Hosts[id]
}

// Now is the simulated time.
func (n *Net) Now() time.Duration { return n.Clock.Now() }

// Within steps event by event until something holds, or else for so long. It reports whether it holds.
func (n *Net) Within(limit time.Duration, holds func() bool) bool {
	n.alarm.Set(n.Now() + limit)
	for !holds() {
		if !n.alarm.IsSet() {
			return false
		}
		n.Clock.Step()
	}
	return true
}

// Run lets time pass.
func (n *Net) Run(d time.Duration) { n.Within(d, func() bool { return false }) }

// Until stops at the very event that makes something hold, and fails if none does for an hour.
func (n *Net) Until(holds func() bool) {
	n.g.ExpectWithOffset(1, n.Within(time.Hour, holds)).To(gomega.BeTrue(), "it did not happen within an hour")
}

// Settle waits until all are up and nothing is in transit, and then long enough for any repeat to show.
func (n *Net) Settle() {
	unsettled := func(h *Host) bool { return !h.Up() || h.Engine().Busy() }
	settled := n.Within(time.Hour, func() bool { return !slices.ContainsFunc(n.Hosts, unsettled) })
	n.g.ExpectWithOffset(1, settled).To(gomega.BeTrue(), "the network did not drain within an hour")
	n.Run(3 * time.Minute)
}

// Link is the link between two hosts.
func (n *Net) Link(a, b *Host) *network.Link { return n.Network.Link(topologies.Pair{a.ID, b.ID}) }

// Cut makes the packets from one host to another vanish.
func (n *Net) Cut(from, to *Host) (heal func()) { return n.Link(from, to).Cut(from.ID, &n.Hits) }

// Partition cuts both ways.
func (n *Net) Partition(a, b *Host) (heal func()) {
	there, back := n.Cut(a, b), n.Cut(b, a)
	return func() {
		there()
		back()
	}
}
