package analysis

import (
	"fmt"
	"iter"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/topologies"
)

// Feed is a way that publications take, which no queue's definition implies.
type Feed struct {
	// Definition is a subscription, or a broker's place under its parent.
	Definition
	From topologies.ID
	To   defs.Address
}

// Feeds are those of a queue manager's subscriptions, and then the ways to its parent and back.
func (w *Walker) Feeds(id topologies.ID) (feeds []Feed) {
	own := &w.Topology.QMgrs[id].Defs
	for i := range own.Subscriptions {
		s := &own.Subscriptions[i]
		says := phrases{"topic " + string(s.Topic), "to " + s.To.String()}
		for name, value := range message.Fields(s.Filter).All() {
			says = append(says, fmt.Sprintf("%s = %#v", name, value.Plain()))
		}
		feeds = append(feeds, Feed{Definition{Subject: w.subject(id, SubscriptionKind, string(s.Name), s.At), Says: says.String()}, id, s.To})
	}
	if parent, found := w.Topology.Find(own.Parent); found {
		place := Definition{Subject: w.subject(id, ParentKind, string(own.Parent), own.ParentAt)}
		feeds = append(feeds, Feed{place, id, defs.Address{Queue: defs.StreamQ, QMgr: own.Parent}}, Feed{place, parent, defs.Address{Queue: defs.StreamQ, QMgr: w.Name(id)}})
	}
	return feeds
}

// FeedEntry is a feed in words, as a snapshot keeps it.
type FeedEntry struct {
	Definition
	From   defs.Name    `json:"from"`
	To     defs.Address `json:"to"`
	Routes []Entry      `json:"routes"`
}

// FeedsIn yields the feeds that leave a scope's sources, less their routes. A scope with an address has none.
func (w *Walker) FeedsIn(scope Scope) iter.Seq[FeedEntry] {
	return func(yield func(FeedEntry) bool) {
		if scope.To != (defs.Address{}) {
			return
		}
		for id := range w.Topology.QMgrs {
			for _, f := range w.Feeds(topologies.ID(id)) {
				from := w.Name(f.From)
				if (scope.From == "" || scope.From.Match(string(from))) && !yield(FeedEntry{Definition: f.Definition, From: from, To: f.To}) {
					return
				}
			}
		}
	}
}

// Feeds are those within the scope, with their routes.
func (r *Reach) Feeds() (feeds []FeedEntry) {
	for feed := range r.Walker.FeedsIn(r.Scope) {
		feed.Routes = r.Walker.Entries(r.Walker.TraceFrom(feed.From, feed.To))
		feeds = append(feeds, feed)
	}
	return feeds
}
