package check

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// checkBroker follows what a queue manager sends for publish and subscribe, which no queue's definition implies.
func (c *checker) checkBroker(id topologies.ID) {
	own := c.qmgr(id).Defs
	for i := range own.Subscriptions {
		s := &own.Subscriptions[i]
		c.checkWay(id, s.To, c.SubscriptionSubject(id, s), "", "Its copies")
	}
	parent, found := c.Topology.Find(own.Parent)
	if !found {
		return
	}
	subject := c.QMgrSubject(id)
	subject.File, subject.Line = own.ParentAt.File, own.ParentAt.Line
	c.checkWay(id, defs.Address{Queue: defs.StreamQ, QMgr: own.Parent}, subject, own.Parent, "Publications and subscriptions for its parent")
	c.checkWay(parent, defs.Address{Queue: defs.StreamQ, QMgr: c.Name(id)}, subject, "", "Publications and subscriptions from its parent")
	c.checkStreamCover(id, parent)
	c.checkStreamCover(parent, id)
}

// checkStreamCover finds publications that are bound for a queue with a cryptor, and come to its broker in the clear.
func (c *checker) checkStreamCover(from, to topologies.ID) {
	if !c.Guarded() {
		return
	}
	r := &c.Trace(from, defs.Address{Queue: defs.StreamQ, QMgr: c.Name(to)})[0]
	open := openHop(r)
	if r.Outcome != analysis.Delivered || open < 0 {
		return
	}
	sender, receiver := r.Hops[open].Request.Self, r.Hops[open+1].Request.Self
	for i := range c.qmgr(to).Defs.Subscriptions {
		s := &c.qmgr(to).Defs.Subscriptions[i]
		if protected := protectedHop(&c.Trace(to, s.To)[0]); protected != nil {
			c.raise(InTheClear, c.SubscriptionSubject(to, s), c.tableNamed(sender)).
				say("Publications for it cross from %s to %s in the clear, though %s on %s has a cryptor.", sender, receiver, protected.Queue.Name, protected.Request.Self).
				fix("Give a cryptor to the local queue %s on %s, and to any queue that stores them on the way.", defs.StreamQ, c.qmgr(to).TableName())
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
