package analysis

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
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

// ParseScope reads the values of --from and --to, either of which may be empty.
func ParseScope(from, to string) (Scope, error) {
	scope := Scope{From: pattern.Pattern(from), To: defs.ParseAddress(to)}
	if err := pattern.CheckName(from, "*"); from != "" && err != nil {
		return scope, fmt.Errorf("from: %s %w", source.Quote(from), err)
	}
	if err := tomlfile.CheckAddress(to, "", "*"); to != "" && err != nil {
		return scope, fmt.Errorf("to: %s %w; write Queue@QueueManager", source.Quote(to), err)
	}
	return scope, nil
}

// Pointed reports whether the scope asks about a message in particular: from where, and to where.
func (s Scope) Pointed() bool { return s.From != "" && s.To != defs.Address{} }

// checkAgainst refuses a scope that selects nothing.
func (s Scope) checkAgainst(t *topologies.Topology) error {
	var problems []error
	if s.From != "" && len(t.Select(topologies.Side{s.From})) == 0 {
		hint := new(source.Report).Hint(string(s.From), t.Names())
		problems = append(problems, fmt.Errorf("from: %s matches no queue manager%s", source.Quote(string(s.From)), hint))
	}
	if to := pattern.Pattern(s.To.QMgr); !to.IsExact() && len(t.Select(topologies.Side{to})) == 0 {
		problems = append(problems, fmt.Errorf("to: %s matches no queue manager", source.Quote(string(to))))
	}
	return errors.Join(problems...)
}

// Reach is where the messages within a scope end.
type Reach struct {
	Scope  Scope
	Walker *Walker
	Rows   []Row
	// Examined counts the pairs of a source and an address, and Failing those with an end that is not delivery.
	Examined, Failing int64
}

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
