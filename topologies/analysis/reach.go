package analysis

import (
	"fmt"
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

// Format is the version of the JSON of route, check and diff.
const Format = 1

// MaxListed bounds the pairs of a source and an address that are written out one by one.
const MaxListed = 500_000

// TooManyToList is the error for a list that would pass MaxListed, and nil for any other.
func TooManyToList(count int64, what string) error {
	if count <= MaxListed {
		return nil
	}
	return fmt.Errorf("%s %s are past the limit of %s that can be listed one by one", units.FormatCount(count), what, units.FormatCount(MaxListed))
}

// Reach is where the messages within a scope end.
type Reach struct {
	Scope  Scope
	Walker *Walker
	Rows   []Row
	// Examined counts the pairs of a source and an address, and Failing those with an end that is not delivery.
	Examined, Failing int64
}

// Sure reports whether every route delivers, in the network as it would be deployed.
func (r *Reach) Sure() bool { return r.Failing == 0 && r.Walker.Topology.MQSC.Unfilled() == nil }

// Row is routes that go alike, with the ends of the first of them.
type Row struct {
	Pairs
	Fates []Fate
}

// NewReach traces a topology's routes within a scope.
func NewReach(t *topologies.Topology, scope Scope) (*Reach, error) {
	if err := scope.checkAgainst(t); err != nil {
		return nil, err
	}
	reach := &Reach{Scope: scope, Walker: NewWalker(t)}
	survey, err := NewSurvey(scope, reach.Walker)
	if err != nil {
		return nil, err
	}
	survey.Visit(func(g *Group) {
		row := Row{g.Pairs, Fates(g.Routes[0])}
		if reach.Examined += g.Count(); slices.ContainsFunc(row.Fates, func(f Fate) bool { return f.Outcome != Delivered }) {
			reach.Failing += g.Count()
		}
		reach.Rows = append(reach.Rows, row)
	})
	return reach, nil
}

// TraceFrom is Trace from a queue manager by its name. It gives nothing if there is no such queue manager.
func (w *Walker) TraceFrom(source defs.Name, address defs.Address) []Route {
	if id, found := w.find(source); found {
		return w.Trace(id, address)
	}
	return nil
}

// Entries yields every end of every route.
func (r *Reach) Entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for _, row := range r.Rows {
			for from, to := range row.All() {
				for _, entry := range r.Walker.Entries(r.Walker.TraceFrom(from, to)) {
					if !yield(entry) {
						return
					}
				}
			}
		}
	}
}
