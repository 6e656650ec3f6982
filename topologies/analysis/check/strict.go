package check

import (
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

func (c *checker) checkMQe(id topologies.ID) {
	if !c.options.StrictMQe {
		return
	}
	qmgr := c.qmgr(id)
	c.checkNames(c.QMgrSubject(id), qmgr.Name, qmgr.Defs.Aliases)
	for i := range qmgr.Defs.Connections {
		connection := &qmgr.Defs.Connections[i]
		c.checkNames(c.ConnectionSubject(id, connection), connection.Name, connection.Aliases)
		if len(connection.Fallbacks) > 0 {
			c.raiseForAll(MQeFailover, c.ConnectionSubject(id, connection), "").
				say("MQe takes one via, and does not fail over.").fix("Keep %s, and change the route with an admin message when it fails.", connection.Via)
		}
	}
	for i := range qmgr.Defs.Queues {
		queue := &qmgr.Defs.Queues[i]
		c.checkNames(c.QueueSubject(id, queue), queue.Name, queue.Aliases)
		for _, destination := range queue.Destinations {
			if !destination.IsExact() {
				c.raiseForAll(MQePattern, c.QueueSubject(id, queue), "").
					say("MQe takes no pattern, such as %s, among a queue's destinations.", destination).fix("List each queue manager by its name.")
			}
		}
	}
}

func (c *checker) checkNames(subject analysis.Subject, name defs.Name, aliases []defs.Name) {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.%"
	for _, name := range append([]defs.Name{name}, aliases...) {
		if text := string(name); strings.Trim(text, allowed) != "" || strings.Trim(text, ".") != text {
			c.raiseForAll(MQeName, subject, name).
				say("MQe does not allow the name %s.", name).fix("Use only A to Z, a to z, digits and _ %% . with no dot at either end.")
		}
	}
}

func (c *checker) checkPullThrough(j journey, pull *analysis.Pull) {
	if puller := &j.Hops[len(pull.Legs)]; c.options.StrictMQe && puller.Rule != route.OwnQueue {
		c.raise(MQePullThrough, c.QueueSubject(puller.At, pull.Home), "").
			say("It pulls messages for %s, to send them on. MQe pulls only those for its own queues.", puller.Request.Address.QMgr).
			fix("Have %s push them, with forward_to.", j.Sources[0])
	}
}
