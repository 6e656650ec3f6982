package hunt

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// A hunt allows some harm that faults may do, such as an expiry, and that could hide a flow which
// never works at all. So each of the scenario's routes is first rehearsed: with no fault, at the
// scenario's own times, and without those allowances.

func (g *ground) rehearsals(o Options) (plans []*plan) {
	if g.madeUp {
		return nil
	}
	defer clear(g.atlas.known) // a route that is only rehearsed has not been tried
	for _, r := range g.distinct {
		p := g.newPlan(o.Seed)
		p.rehearsal = true
		f := g.narrow(r.given, r.trip, true)
		f.Start, f.Every = units.Exactly(f.Start.Low), f.Every*time.Duration(len(r.given.Targets))
		if until := r.given.Until; until > 0 && f.Every > 0 {
			f.Count = max(1, min(f.Count, int64((until-f.Start.Low)/f.Every)))
		}
		if p.addFlow(f); !p.isStricter(r) && !f.mayFindChannelEnded() {
			continue
		}
		for _, a := range g.admins {
			a.Start = units.Exactly(a.Start.Low)
			p.admins = append(p.admins, a)
		}
		p.addPlainConsumers()
		plans = append(plans, p)
	}
	return plans
}

// isStricter reports whether a rehearsal allows less than other trials, which otherwise do its work.
func (p *plan) isStricter(r flowRoute) bool {
	usual := p.newPlan(p.seed)
	usual.addFlow(p.narrow(r.given, r.trip, false))
	return !slices.EqualFunc(slices.Concat(p.flows, p.outputs()), slices.Concat(usual.flows, usual.outputs()),
		func(a, b flow) bool { return slices.Equal(a.allowed, b.allowed) })
}

// mayFindChannelEnded reports whether the flow leaves a channel of IBM MQ idle for longer than other
// trials do. Unlike MQe's, such a channel may end for good.
func (f *flow) mayFindChannelEnded() bool {
	return max(f.Start.Low, f.Every) > time.Second &&
		slices.ContainsFunc(f.route.stores, func(s store) bool { return s.queue.IBM != nil && s.queue.IBM.Transmission })
}

// opening is when a trial should begin a flow, if it would test little before the scenario's own
// time: its subscribers have yet to start, or a schedule may be shut. Otherwise it is 0.
func (g *ground) opening(f *flow) time.Duration {
	early := len(f.Topics) > 0 && slices.ContainsFunc(g.base.Consumers, func(c spec.Consumer) bool { return c.Topic != "" && c.Start.High > 0 })
	shut := slices.ContainsFunc(f.route.stores, func(s store) bool { return s.queue.Schedule != nil && len(s.queue.Schedule.Hours) > 0 })
	if early || shut {
		return f.Start.High
	}
	return 0
}
