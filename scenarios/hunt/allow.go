package hunt

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// This file says which counts of a trial's flows need not be 0.

// tolerated are the counts that the scenario expects of a flow, although they would fail a run.
func tolerated(base *spec.Scenario, flow int) (checks []result.Check) {
	for _, expect := range base.Expects {
		for _, limit := range expect.Limits {
			if _, harmful := harms[limit.Check]; harmful && (limit.Bound.Any || limit.Bound.High > 0) && slices.Contains(expect.Flows, flow) {
				checks = append(checks, limit.Check)
			}
		}
	}
	return checks
}

func (f *flow) allow(check result.Check, when bool) {
	if when {
		f.allowed = append(f.allowed, check)
	}
}

func (f *flow) allows(checks ...result.Check) bool {
	return slices.ContainsFunc(checks, func(c result.Check) bool { return slices.Contains(f.allowed, c) })
}

// allowFor adds to a flow's allowed counts those that follow from its own keys and its route's. A
// rehearsal has only those that its having less traffic than the scenario may bring about.
func (g *ground) allowFor(f *flow, rehearsal bool) {
	r, disturbed := &f.route, !rehearsal
	held := !r.broken && (r.waits || r.gathers())
	f.allow(result.Expired, (f.Expiry > 0 || r.expires()) && (disturbed || held))
	f.allow(result.Reordered, r.balanced || r.apart) // no order is promised there
	f.allow(result.DeadLettered, r.deadLetters && disturbed)
	f.allow(result.Stuck, r.waits && (disturbed || held))
	f.allow(result.Lost, (f.NonPersistent || r.fleeting && !f.Persistent) && disturbed)
	if p := g.patterns; p != nil {
		f.allow(result.DeadLettered, p.backsOut && (disturbed || p.mayFail() && !r.broken))
		// A trial's flows may be over before its subscriptions have spread.
		f.allow(result.Unheard, len(f.Topics) > 0)
		// Neither a copy's queue nor a reply's is on the route.
		f.allow(result.Expired, g.expires && disturbed && (len(f.Topics) > 0 || f.Consumer != 0 && p.consumers[f.Consumer-1].Reply))
		late := f.ReplyTo.Queue != "" && disturbed && (r.returnExpires || p.outputsExpire())
		f.allow(result.Unreplied, late || f.ReplyTo.Queue != "" && f.allows(result.Lost, result.Expired, result.DeadLettered, result.Stuck))
		f.allow(result.Unreported, f.Reports != 0 && (late || f.allows(result.Lost)))
		f.allow(result.Misreported, f.Reports != 0 && f.allows(result.Lost))
	}
	slices.Sort(f.allowed)
	f.allowed = slices.Compact(f.allowed)
}

func (r *route) expires() bool {
	return slices.ContainsFunc(r.stores, func(s store) bool { return s.queue.Expiry > 0 })
}

// gathers reports whether a queue on the way lets messages go once there are enough of them.
func (r *route) gathers() bool {
	return slices.ContainsFunc(r.stores, func(s store) bool { return s.queue.Schedule != nil && s.queue.Schedule.Depth > 0 })
}

func (p *patterns) outputsExpire() bool {
	return slices.ContainsFunc(p.outputs, func(f flow) bool { return f.route.expires() })
}

// mayFail reports whether chance alone can bring a message to a backout threshold.
func (p *patterns) mayFail() bool {
	return slices.ContainsFunc(p.consumers, func(c spec.Consumer) bool { return c.Fail > 0 || c.PoisonRate > 0 })
}

// anyQueue reports whether a queue fits, in any version of the topology.
func (g *ground) anyQueue(fits func(*defs.Queue) bool) bool {
	for _, version := range g.atlas.versions() {
		for _, qmgr := range version.Topology.Tables() {
			if slices.ContainsFunc(slices.Concat(qmgr.Defs.Queues, qmgr.Defs.Models), func(q defs.Queue) bool { return fits(&q) }) {
				return true
			}
		}
	}
	return false
}
