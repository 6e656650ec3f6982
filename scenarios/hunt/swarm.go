package hunt

import (
	"slices"
	"strconv"
	"time"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// survivable are the kinds of fault that a sound design loses nothing to.
func (g *ground) survivable() []faults.Kind {
	kinds := []faults.Kind{
		faults.Partition, faults.Degrade, faults.Reset, faults.Crash, faults.PowerLoss, faults.Stop,
		faults.Pause, faults.DiskFull, faults.DiskSlow, faults.DiskError,
	}
	if !g.expires && !g.base.Certified() { // no design keeps a wrong clock from expiring messages, or certificates, early
		kinds = append(kinds, faults.Clock)
	}
	return kinds
}

// swarm adds faults of a few kinds to a plan. Leaving most kinds out lets the rest go deep.
type swarm struct {
	*plan
	*dice
	kinds []faults.Kind
	nodes []topologies.ID
	pairs []topologies.Pair
}

func (p *plan) drawFaults(d *dice, kinds []faults.Kind) {
	s := swarm{plan: p, dice: d}
	if s.nodes, s.pairs = p.stage(); len(s.pairs) == 0 {
		kinds = slices.DeleteFunc(kinds, faults.Kind.OnLinks)
	}
	for len(s.kinds) == 0 {
		for _, kind := range kinds {
			if d.oneIn(3) || kind == faults.PowerLoss && d.oneIn(3) {
				s.kinds = append(s.kinds, kind)
			}
		}
	}
	horizon := time.Second
	for _, f := range p.flows {
		horizon = max(horizon, f.Start.High-p.opens+time.Duration(f.Count)*f.Every)
	}
	scattered := d.Below(6)
	for range scattered {
		s.strike(pick(d, s.nodes...), p.opens+time.Duration(d.Below(int64(horizon+horizon/2))), spread(d, time.Millisecond, 2*time.Minute))
	}
	after := p.opens
	for range max(d.Below(5), 1-scattered) {
		after = s.aim(after)
	}
}

// aim plays the plan as it stands up to a delicate moment, and adds a fault there. It returns the
// time, so that the next is aimed at what this one sets off.
func (s *swarm) aim(after time.Duration) time.Duration {
	kind := sim.MomentKind(s.Below(sim.MomentKinds))
	skip, node, anyNode := spread[int64](s.dice, 1, 64)-1, pick(s.dice, s.nodes...), s.oneIn(2)
	var last *sim.Moment
	scenarios.Watch(s.scenario(), s.seed, func(m sim.Moment) bool {
		if m.Kind == kind && m.At >= after && (m.Node == node || anyNode && slices.Contains(s.nodes, m.Node)) {
			last = new(m)
			skip--
		}
		return skip >= 0
	})
	if last == nil {
		s.strike(node, after+spread(s.dice, time.Millisecond, 5*time.Second), spread(s.dice, time.Millisecond, 5*time.Second))
		return after
	}
	syncTime := s.base.Topology.QMgrs[last.Node].Disk.SyncTime
	at, lasting := last.At+1+time.Duration(s.Below(int64(syncTime))), spread(s.dice, time.Millisecond, 5*time.Second)
	victim := last.Node
	if last.Kind == sim.Sent && s.oneIn(2) {
		victim = last.Peer
	}
	if s.strike(victim, at, lasting); s.oneIn(3) {
		// A second blow, while what the first left behind is still not on the disk.
		s.strike(victim, at+lasting+spread(s.dice, time.Microsecond, 5*time.Second), spread(s.dice, time.Millisecond, time.Second))
	}
	return at
}

// strike adds a fault on a queue manager, or on one of its links.
func (s *swarm) strike(node topologies.ID, at, lasting time.Duration) {
	kind := pick(s.dice, s.kinds...)
	f := onNode(kind, node, at, lasting)
	if kind.OnLinks() {
		f = onPair(kind, s.pairAt(node), at, lasting)
	}
	switch kind {
	case faults.Crash, faults.Stop, faults.Pause:
		if names := s.applicationsOn(node); len(names) > 0 && s.oneIn(2) {
			f.Applications = []string{pick(s.dice, names...)}
		}
	case faults.Partition:
		f.OneWay = s.oneIn(2)
	case faults.Degrade:
		f.Change = s.drawChange()
	case faults.Tamper:
		f.Chance = percent(spread[int64](s.dice, 5, 60))
	case faults.DiskSlow:
		f.SyncTime = spread(s.dice, 5*time.Millisecond, 5*time.Second)
	case faults.Clock:
		f.Offset = pick[time.Duration](s.dice, -1, 1) * spread(s.dice, time.Second, 30*units.Day)
	case faults.Restore:
		f.BackupAt = time.Duration(s.Below(int64(at)))
	case faults.BitRot: // which shows only when the journal is read
		s.faults = append(s.faults, onNode(faults.Crash, node, at+lasting, time.Millisecond))
	}
	s.faults = append(s.faults, f)
}

func (s *swarm) pairAt(node topologies.ID) topologies.Pair {
	near := slices.DeleteFunc(slices.Clone(s.pairs), func(p topologies.Pair) bool { return p[0] != node && p[1] != node })
	if len(near) == 0 {
		near = s.pairs
	}
	pair := pick(s.dice, near...)
	if s.oneIn(2) {
		pair[0], pair[1] = pair[1], pair[0]
	}
	return pair
}

func (s *swarm) drawChange() (c topologies.LinkChange) {
	for c.Keys == 0 {
		half, otherHalf := s.Uint64(), s.Uint64()
		c.Keys = topologies.LinkKeys(half&otherHalf) & degradedKeys
	}
	c.Values = topologies.Quality{
		Latency: spread(s.dice, time.Millisecond, 10*time.Second), Jitter: spread(s.dice, time.Millisecond, time.Second),
		Loss: percent(spread[int64](s.dice, 2, 60)), Duplicate: percent(spread[int64](s.dice, 5, 100)),
		Reorder: percent(spread[int64](s.dice, 5, 60)), Corrupt: percent(spread[int64](s.dice, 5, 60)),
		Bandwidth: spread[units.Bandwidth](s.dice, 2400, 1_000_000),
	}
	return c
}

const degradedKeys = topologies.AllKeys &^ (topologies.BurstKey | topologies.BufferKey)

// percent is the very chance that a file gives by so many per cent.
func percent(whole int64) units.Chance {
	chance, _ := units.ParseChance(strconv.FormatInt(whole, 10) + "%") // any up to 100 is valid
	return chance
}
