package check

import (
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

func (c *checker) checkPulls(puller topologies.ID) {
	for _, home := range c.qmgr(puller).Table().HomeServers() {
		for _, pull := range c.PullsOf(puller, home) {
			c.checkPull(pull)
		}
	}
}

func (c *checker) checkPull(pull *analysis.Pull) {
	home, subject := pull.Home, c.QueueSubject(pull.Puller(), pull.Home)
	for _, leg := range pull.Legs {
		c.checkPullLeg(pull, leg, subject)
	}
	switch {
	case pull.Reason == defs.Loop && pull.Legs[len(pull.Legs)-1].Exit.Reason == defs.OK:
		c.raise(Loop, subject, "").say("%s.", c.PullProblem(pull)).fix("Make one of the relays' connections for %s lead to it.", home.QMgr)
	case pull.Reason == defs.OK && c.checkServer(pull, subject) && home.Poll == 0 && home.Listener == nil:
		c.raise(PullsOnce, subject, "").
			say("With poll = 0, a message that comes to %s waits until %s next starts, or is triggered.", c.Name(pull.Server()), c.Name(pull.Puller())).
			fix(`Give it an interval, such as poll = "1m".`)
	}
}

func (c *checker) checkPullLeg(pull *analysis.Pull, leg analysis.Leg, home analysis.Subject) {
	c.noteLeg(leg)
	if leg.Exit.Connection != nil || leg.Exit.Broken != nil {
		c.checkLeg(leg)
	} else if f := c.raise(NothingToPull, home, ""); f != nil {
		f.say("%s.", c.PullProblem(pull))
		f.fix("Give %s a connection that carries messages for %s, or correct qmgr%s", c.qmgr(leg.At).TableName(), leg.Over, c.hintQMgr(leg.Over))
	}
}

// checkServer reports whether the queue that a pull asks for keeps anything for the puller.
func (c *checker) checkServer(pull *analysis.Pull, home analysis.Subject) bool {
	server, puller := c.qmgr(pull.Server()), c.qmgr(pull.Puller())
	if server.Defs.IBM != nil {
		return c.checkListened(pull, home)
	}
	queue := server.Table().Queue(route.QueueKey{Type: defs.StoreAndForward, Name: pull.Home.Name})
	listed := func(name defs.Name) bool { return server.Table().Listing(name) == queue }
	switch {
	case queue == nil && server.Defs.External:
		return true
	case queue == nil:
		c.raise(NothingToPull, home, "").
			say("%s has no store-and-forward queue %s.", server.Name, pull.Home.Name).
			fix("Define one there that lists %s, or give this queue the name of the one that does%s", puller.Name, hintQueue(server.Table().Listing(puller.Name)))
	case queue.ForwardTo != "":
		c.raise(NothingToPull, home, "").
			say("%s on %s (%v) forwards its messages to %s, and keeps none.", queue.Name, server.Name, queue.At, queue.ForwardTo).
			fix("Take forward_to off that queue, or remove this one.")
	case !listed(puller.Name) && !slices.ContainsFunc(puller.Defs.Aliases, listed):
		c.raise(NothingToPull, home, "").
			say("%s on %s (%v) takes no messages for %s.", queue.Name, server.Name, queue.At, puller.Name).
			fix("List %s in that queue's destinations and in no other's%s", puller.Name, hintQueue(server.Table().Listing(puller.Name)))
	default:
		return true
	}
	return false
}

func hintQueue(listing *defs.Queue) string {
	if listing == nil {
		return "."
	}
	return fmt.Sprintf(": it is %s that takes them now.", listing.Name)
}

func (c *checker) checkListeners(host topologies.ID) {
	for _, listener := range c.qmgr(host).Defs.Listeners {
		if listener.Channel != defs.PeerToPeer {
			continue
		}
		masters := c.Masters(analysis.Listener{Host: host, Adapter: listener.Adapter})
		if len(masters) < 2 {
			continue
		}
		var names []string
		for _, master := range masters {
			names = append(names, string(c.Name(master)))
		}
		c.raise(BusyPeer, c.QMgrSubject(host), defs.Name(listener.Adapter.String())).
			say("%s dial its peer listener on %v. While one has a channel open, the rest find it unreachable.", few(names), listener.Adapter).
			fix("Give it a client-server listener for them, or have each use another adapter.")
	}
}
