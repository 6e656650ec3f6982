package hunt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/faults"
)

// Part is what a hunt, or one shard of it, came to, with all that is needed to merge it.
type Part struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	// Place orders the trials that failed, and Scenario is the finding as TOML.
	Place    int    `json:"place"`
	Scenario string `json:"scenario"`
	// Trips are the routes that were tried.
	Trips []string `json:"trips"`
}

// Part is the result of a hunt in this quarry.
func (r *Result) Part(quarry *Quarry) *Part {
	p := &Part{Name: quarry.Name, Result: *r, Place: r.place}
	if r.Found {
		p.Scenario = string(r.Finding.TOML(quarry.Network))
		return p
	}
	for t := range r.trips {
		p.Trips = append(p.Trips, fmt.Sprint(t.source, " ", t.address))
	}
	slices.Sort(p.Trips)
	return p
}

// Merge joins two parts of one hunt. Of their findings it keeps the one that a single hunt would have made.
func Merge(a, b *Part) *Part {
	switch {
	case a.Result.Found && (!b.Result.Found || a.Place < b.Place):
		return a
	case b.Result.Found:
		return b
	}
	sum := *a
	sum.Trips = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Trips, b.Trips))))
	r := &sum.Result
	r.Complete, r.Tried = r.Complete && b.Result.Complete, int64(len(sum.Trips))
	r.Trials, r.Messages, r.Faults = r.Trials+b.Result.Trials, r.Messages+b.Result.Messages, slices.Clone(r.Faults)
	for _, count := range b.Result.Faults {
		if place := slices.IndexFunc(r.Faults, func(c FaultCount) bool { return c.Kind == count.Kind }); place >= 0 {
			r.Faults[place].Fired += count.Fired
			r.Faults[place].Hits += count.Hits
		} else {
			r.Faults = append(r.Faults, count)
		}
	}
	slices.SortFunc(r.Faults, func(a, b FaultCount) int {
		return cmp.Compare(slices.Index(faults.KindWords, a.Kind), slices.Index(faults.KindWords, b.Kind))
	})
	return &sum
}
