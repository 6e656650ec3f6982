package diff

import (
	"iter"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// feedKey says which feed of one version is which of the other.
type feedKey struct {
	kind        analysis.Kind
	owner, from defs.Name
	object      string
}

// feed is zero in a version that lacks it.
type feed struct {
	analysis.Definition
	pair
}

// compareFeeds adds the ways of publications. They can come and go while every route stays as it was.
func (r *Result) compareFeeds(old iter.Seq[analysis.FeedEntry], scope analysis.Scope) {
	var feeds collections.Table[feedKey, *[2]feed]
	for version, all := range []iter.Seq[analysis.FeedEntry]{old, r.new.FeedsIn(scope)} {
		for f := range all {
			key := feedKey{f.Kind, f.QMgr, f.From, f.Object}
			if feeds.Get(key) == nil {
				feeds.Add(key, new([2]feed))
			}
			feeds.Get(key)[version] = feed{f.Definition, pair{f.From, f.To}}
		}
	}
	for both := range feeds.Values() {
		r.compareFeed(both[0], both[1])
	}
}

func (r *Result) compareFeed(was, is feed) {
	same := was.Same(is.Definition)
	if same && is.Kind == analysis.SubscriptionKind {
		return // its address is an application's queue, which has been examined
	}
	before, after := fatesOf(r.old.outline(was.pair).ends), fatesOf(r.new.outline(is.pair).ends)
	cause, shown, kind := Cause{Definition: is.Definition}, is.pair, kindOf(before, after)
	switch {
	case same:
		r.compare(is.alone(), before, after)
		return
	case is.Kind == "":
		cause, shown = Cause{Definition: was.Definition, Event: Removed}, was.pair
	case was.Kind != "":
		if cause.Event, cause.Was = Changed, was.Says; kind == Restaged {
			kind = Moved // other publications take the way
		}
	}
	r.Examined, r.Changed = r.Examined+1, r.Changed+1
	r.file(cause, Row{Pairs: shown.alone(), Kind: kind, Old: before, New: after, feed: &[2]pair{was.pair, is.pair}})
}
