package analysis

import (
	"fmt"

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
