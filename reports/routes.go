package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/topologies"
)

const routesShown = 6

// bundle is the routes that differ only in which members of fleets they pass.
type bundle struct {
	queue string
	// members has, for each place on the path, the queue managers seen there in any seed.
	members []map[string]bool
	seeds   []tally
	total   int64
}

// tally is a bundle's share of one seed.
type tally struct{ messages, routes int64 }

// foldRoutes describes the routes of one flow in several seeds, the busiest first.
func (f *fleets) foldRoutes(flows []*result.Flow) (lines []string) {
	bundles := f.bundle(flows)
	slices.SortStableFunc(bundles, func(a, b *bundle) int { return cmp.Compare(b.total, a.total) })
	for _, b := range bundles[:min(len(bundles), routesShown)] {
		lines = append(lines, f.describe(b))
	}
	if len(bundles) > routesShown {
		lines = append(lines, "and others, which --json lists")
	}
	return lines
}

func (f *fleets) bundle(flows []*result.Flow) (bundles []*bundle) {
	byKey := map[string]*bundle{}
	for seed, flow := range flows {
		for _, route := range flow.Routes {
			key := f.routeKey(route)
			if byKey[key] == nil {
				byKey[key] = newBundle(route, len(flows))
				bundles = append(bundles, byKey[key])
			}
			byKey[key].add(route, seed)
		}
	}
	return bundles
}

func (f *fleets) routeKey(route result.Path) string {
	words := []string{f.queueKey(route.Queue)}
	for _, name := range route.Path {
		words = append(words, string(f.of(name).first))
	}
	return strings.Join(words, " ")
}

func newBundle(route result.Path, seeds int) *bundle {
	b := &bundle{seeds: make([]tally, seeds)}
	b.queue, _, _ = strings.Cut(route.Queue, "@")
	for range route.Path {
		b.members = append(b.members, map[string]bool{})
	}
	return b
}

func (b *bundle) add(route result.Path, seed int) {
	for place, name := range route.Path {
		b.members[place][name] = true
	}
	b.seeds[seed].messages += route.Count
	b.seeds[seed].routes++
	b.total += route.Count
}

// describe counts the routes where two places vary, since not every pair of them need have met.
func (f *fleets) describe(b *bundle) string {
	names, varied := make([]string, len(b.members)), 0
	for place, members := range b.members {
		if names[place] = f.name(members); len(members) > 1 {
			varied++
		}
	}
	messages := spreadOf(b.seeds, func(t tally) int64 { return t.messages })
	line := fmt.Sprintf("%s: %s to %s", strings.Join(names, " > "), messages.counts(), b.queue)
	if varied > 1 {
		line += ", by " + spreadOf(b.seeds, func(t tally) int64 { return t.routes }).counts() + " routes"
	}
	return line
}

// RouteLines gives what describes a flow's busiest routes, with fleets folded.
func RouteLines(t *topologies.Topology) func(*result.Flow) []string {
	fleets := newFleets(t)
	return func(flow *result.Flow) []string { return fleets.foldRoutes([]*result.Flow{flow}) }
}
