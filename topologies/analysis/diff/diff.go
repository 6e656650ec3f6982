// Package diff finds the routes that differ between two versions of a topology, and the
// definitions that make them differ.
package diff

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// Result is what has changed.
type Result struct {
	// Examined counts the pairs of a source and an address, and Changed those whose routes differ.
	Examined, Changed int64
	Causes            []*Cause
	// MQSC is what the versions leave out of their scripts, if they have any.
	MQSC *mqsc.Account

	old     version
	new     live
	byCause map[causeKey]*Cause
	// savedWays are a snapshot's sources, with the queue manager of each of their addresses.
	savedWays map[pair]bool
}

// Change is the ends of one message in each version. A version that does not have its source has none.
type Change struct {
	From defs.Name        `json:"from"`
	To   defs.Address     `json:"to"`
	Kind Kind             `json:"kind"`
	Old  []analysis.Entry `json:"old"`
	New  []analysis.Entry `json:"new"`
	// Cause is the Summary of the Cause that it stands under.
	Cause string `json:"cause"`
}

// Row is pairs whose routes have changed alike, with the ends of the first of them.
type Row struct {
	analysis.Pairs
	Kind     Kind
	Old, New []analysis.Fate
	// feed is set if a subscription or a parent differs. It has the pair in each version, or none.
	feed *[2]pair
}

// Kind is how a route has changed.
type Kind string

// The kinds of change, the gravest first.
const (
	Lost     Kind = "lost"     // it surely delivered, and does so no more
	Moved    Kind = "moved"    // it takes another path, or delivers to another queue
	Restaged Kind = "restaged" // it is stored on other queues, or less or more safely
	Broken   Kind = "broken"   // it did not deliver, and now fails in another way
	Gained   Kind = "gained"   // it now surely delivers
)

// Kinds are all of them, in that order.
var Kinds = []Kind{Lost, Moved, Restaged, Broken, Gained}

func kindOf(before, after []analysis.Fate) Kind {
	sameWay := func(a, b analysis.Fate) bool { return a.Queue == b.Queue && slices.Equal(a.Path, b.Path) }
	switch did, does := delivers(before), delivers(after); {
	case did && !does:
		return Lost
	case does && !did:
		return Gained
	case !does:
		return Broken
	case slices.EqualFunc(before, after, sameWay):
		return Restaged
	}
	return Moved
}

// delivers reports whether every end is a delivery, with or without a failover.
func delivers(ends []analysis.Fate) bool {
	return len(ends) > 0 && !slices.ContainsFunc(ends, func(end analysis.Fate) bool { return end.Outcome != analysis.Delivered })
}

var errNothing = errors.New("there is no address to examine: neither version defines an application's queue or a remote queue")

// Same reports whether no route changed, and no unfilled template could hide one that did.
func (r *Result) Same() bool { return r.Changed == 0 && r.MQSC.Unfilled() == nil }

// Between compares two topologies.
func Between(before, after *topologies.Topology) (*Result, error) {
	old := live{analysis.NewWalker(before)}
	r := newResult(old, after)
	r.MQSC = mqsc.Merge(after.MQSC, before.MQSC)
	survey, err := analysis.NewSurvey(analysis.Scope{}, old.Walker, r.new.Walker)
	if err != nil {
		return nil, err
	}
	var was, is []analysis.Fate
	survey.Visit(func(g *analysis.Group) {
		was, is = analysis.Refill(was, g.Routes[0]), analysis.Refill(is, g.Routes[1])
		r.compare(g.Pairs, was, is)
	})
	r.compareFeeds(old.FeedsIn(analysis.Scope{}), analysis.Scope{})
	return r.finish()
}

func newResult(old version, after *topologies.Topology) *Result {
	return &Result{MQSC: after.MQSC, old: old, new: live{analysis.NewWalker(after)}, byCause: map[causeKey]*Cause{}}
}

func (r *Result) compare(pairs analysis.Pairs, before, after []analysis.Fate) {
	if r.Examined += pairs.Count(); slices.EqualFunc(before, after, analysis.Fate.Equal) {
		return
	}
	r.Changed += pairs.Count()
	r.explain(pairs)
}

func (r *Result) explain(pairs analysis.Pairs) {
	first := pair{pairs.Sources[0], pairs.First()}
	before, after := r.old.outline(first), r.new.outline(first)
	if cause := r.causeOf(before, after); len(pairs.Queues) == 1 || !cause.names(pairs.Queues[0]) {
		was, is := fatesOf(before.ends), fatesOf(after.ends)
		r.file(cause, Row{Pairs: pairs, Kind: kindOf(was, is), Old: was, New: is})
		return
	}
	for i := range pairs.Queues { // each has a definition of its own to blame
		r.explain(analysis.Pairs{Sources: pairs.Sources, Queues: pairs.Queues[i : i+1], QMgrs: pairs.QMgrs})
	}
}

func fatesOf(entries []analysis.Entry) []analysis.Fate {
	fates := make([]analysis.Fate, len(entries))
	for i := range entries {
		fates[i] = entries[i].Fate
	}
	return fates
}

func (r *Result) file(cause Cause, row Row) {
	known := r.byCause[cause.key()]
	if known == nil {
		known = new(cause)
		r.byCause[cause.key()], r.Causes = known, append(r.Causes, known)
	}
	known.Rows, known.Count = append(known.Rows, row), known.Count+row.Count()
}

// finish puts the gravest first.
func (r *Result) finish() (*Result, error) {
	graver := func(a, b Row) int { return cmp.Compare(slices.Index(Kinds, a.Kind), slices.Index(Kinds, b.Kind)) }
	for _, cause := range r.Causes {
		slices.SortStableFunc(cause.Rows, graver)
	}
	slices.SortStableFunc(r.Causes, func(a, b *Cause) int { return graver(a.Rows[0], b.Rows[0]) })
	if r.Examined == 0 {
		return nil, errNothing
	}
	return r, nil
}

// Changes yields each change, by cause.
func (r *Result) Changes() iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for _, cause := range r.Causes {
			summary := cause.Summary()
			for _, row := range cause.Rows {
				for from, to := range row.All() {
					p := *cmp.Or(row.feed, &[2]pair{{from, to}, {from, to}})
					if !yield(Change{from, to, row.Kind, r.old.entries(p[0]), r.new.entries(p[1]), summary}) {
						return
					}
				}
			}
		}
	}
}
