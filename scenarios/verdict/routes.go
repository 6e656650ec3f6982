package verdict

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// targetsTraced bounds the addresses of a flow that are traced to explain a trouble.
const targetsTraced = 100

// routeOf finds a route of the flow, from a trouble's source, that has a hop at IBM MQ and that fits.
func (f flowCase) routeOf(t *ledger.Trouble, fits func(*analysis.Route) bool) (*analysis.Walker, *analysis.Route) {
	if !f.Scenario.Topology.HasIBM() {
		return nil, nil
	}
	return f.firstRoute(t, func(r *analysis.Route) bool { return r.TouchesIBM() && fits(r) })
}

// firstRoute offers each route of the flow, from a trouble's source, until one fits.
func (f flowCase) firstRoute(t *ledger.Trouble, fits func(*analysis.Route) bool) (*analysis.Walker, *analysis.Route) {
	w := analysis.NewWalker(f.Scenario.Topology)
	for _, address := range f.def.Targets[:min(len(f.def.Targets), targetsTraced)] {
		for _, r := range w.TraceFrom(defs.Name(t.Source), address) {
			if fits(&r) {
				return w, &r
			}
		}
	}
	return nil, nil
}

func anyRoute(*analysis.Route) bool { return true }

// meaning says what a reason means for a trouble's messages, and what to look at.
func (f flowCase) meaning(t *ledger.Trouble, reason defs.Reason) string {
	if reason == defs.NotAuthorized && f.Scenario.Secure() {
		return f.whyUnauthorized(t)
	}
	if w, r := f.routeOf(t, func(r *analysis.Route) bool { return r.Reason == reason }); r != nil {
		return "The cause: " + w.Problem(r) + "."
	}
	if _, r := f.routeOf(t, anyRoute); r != nil && ibmMeanings[reason] != "" && (reason != defs.Unreachable || t.Queue != nil && f.Definition(t.Queue).IBM != nil) {
		return ibmMeanings[reason]
	}
	return meanings[reason]
}

// hopOn finds the hop at which a trouble's messages lay on their last queue.
func (f flowCase) hopOn(t *ledger.Trouble) *analysis.Hop {
	def := f.Definition(t.Queue)
	stores := func(hop analysis.Hop) bool { return hop.Queue == def && string(hop.Request.Self) == t.Queue.Owner }
	passes := func(r *analysis.Route) bool { return slices.ContainsFunc(r.Hops, stores) }
	failsAlike := func(r *analysis.Route) bool { return passes(r) && r.Reason == defs.Reason(t.Held) }
	for _, fits := range []func(*analysis.Route) bool{failsAlike, passes} {
		if _, r := f.routeOf(t, fits); r != nil {
			return &r.Hops[slices.IndexFunc(r.Hops, stores)]
		}
	}
	return nil
}
