package check

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// checkVias finds a name in a list that leads nowhere. Routes pass over it, so none would show it.
func (c *checker) checkVias(id topologies.ID) {
	qmgr := c.qmgr(id)
	for i := range qmgr.Defs.Connections {
		connection := &qmgr.Defs.Connections[i]
		if len(connection.Fallbacks) == 0 || qmgr.Table().Toward(connection.Name).Reason != defs.OK {
			continue
		}
		for _, via := range connection.Vias() {
			if exit := qmgr.Table().Toward(via); exit.Reason != defs.OK || via == connection.Name {
				c.raiseForAll(NoRoute, c.ConnectionSubject(id, connection), via).
					say("It never sends via %s, which leads to no direct connection.", via).
					fix("Give %s a connection %s that carries messages, or correct via%s", qmgr.TableName(), via, c.hintQMgr(via))
			}
		}
	}
}

// checkFailover looks at the first hop only. A later one is the first of other routes.
func (c *checker) checkFailover(j journey) {
	hop := &j.Hops[0]
	if hop.Rule == route.Discovery && hop.Action == route.Store {
		if connection := hop.Table.Connection(hop.Address.QMgr); len(connection.Fallbacks) > 0 {
			c.raise(IdleFallback, c.ConnectionSubject(hop.At, connection), "").
				say("%s lists %s, so it stores the messages for %s, and they go only where it sends them.", hop.Queue.Name, connection.Via, connection.Name).
				fix("Store them on a queue that lists %s and has forward_to = %q.", connection.Name, connection.Name)
		}
	}
	if usual := &j.Routes[0][0]; hop.Fallback > 0 && hop.Pull == nil && j.Outcome == analysis.Delivered && !j.Probe && usual.Outcome == analysis.Delivered {
		if here, there := nextStore(usual), nextStore(j.Route); here.At != there.At {
			c.raise(FailoverReorders, c.ConnectionSubject(hop.At, hop.Table.Connection(hop.Over())), "").
				say("Messages that wait on %s, or are in doubt there, are overtaken by those that go to %s.", here.Request.Self, there.Request.Self).
				fix(`If order matters, have both ways store nothing on the way. If not, expect reordered = "any".`)
		}
	}
}

// nextStore is the first hop after the source at which a delivered message is stored.
func nextStore(r *analysis.Route) *analysis.Hop {
	return &r.Hops[1+slices.IndexFunc(r.Hops[1:], func(hop analysis.Hop) bool { return hop.Stores() })]
}
