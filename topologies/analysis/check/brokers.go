package check

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// checkBroker follows what a queue manager sends for publish and subscribe, which no queue's definition implies.
func (c *checker) checkBroker(id topologies.ID) {
	for _, feed := range c.Feeds(id) {
		own := c.QMgrSubject(id)
		switch own.File, own.Line = feed.File, feed.Line; {
		case feed.Kind == analysis.SubscriptionKind:
			c.checkWay(id, feed.To, feed.Subject, "", "Its copies")
		case feed.From == id:
			c.checkWay(id, feed.To, own, feed.To.QMgr, "Publications and subscriptions for its parent")
		default:
			c.checkWay(feed.From, feed.To, own, "", "Publications and subscriptions from its parent")
		}
		if feed.Kind == analysis.ParentKind && c.Guarded() {
			c.checkStreamCover(feed)
		}
	}
}

// checkWay leaves loops and channels that cannot open to the findings on their own definitions.
func (c *checker) checkWay(from topologies.ID, to defs.Address, subject analysis.Subject, about defs.Name, what string) {
	if c.qmgr(from).Defs.External {
		return
	}
	r := &c.Trace(from, to)[0]
	last := r.Last()
	code, fix := NoRoute, "Give "+string(c.qmgr(last.At).TableName())+" a route to "+string(c.tableNamed(last.Address.QMgr))+"."
	switch {
	case c.explained(journey{&analysis.Group{}, r}):
		return
	case last.Denial != nil:
		code, fix = c.cureOf(last.Denial)
	case r.Reason == defs.UnknownQueue:
		code, fix = UnknownQueue, "Define that queue, or correct the name."
	case r.Reason == defs.NotPulled && len(c.PullsFor(last)) == 0:
		code, fix = NotPulled, "Give "+string(c.tableNamed(last.KeptFor))+" a home-server queue that pulls them."
	case r.Reason != defs.NoRoute:
		return
	}
	c.raise(code, subject, about).say("%s cannot get there: %s.", what, c.Problem(r)).fix("%s", fix)
}
