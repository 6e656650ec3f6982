package check

import (
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// notAuthorized lets an allow keep out those that only have a way to the queue, which is its job.
func (c *checker) notAuthorized(j journey) {
	denial := j.Last().Denial
	owner, _ := c.Topology.Find(denial.Owner)
	subject, sender := c.QueueSubject(owner, denial.Queue), c.tableNamed(denial.Name)
	defined := slices.ContainsFunc(j.Hops, func(h analysis.Hop) bool { return h.Rule == route.RemoteQueue })
	if code, fix := c.cureOf(denial); code == TooWeak || defined || denial.Queue.Type != defs.Local && j.Hops[0].Queue != nil {
		c.tell(c.raise(code, subject, sender), j).fix("%s", fix)
	}
}

func (c *checker) cureOf(denial *analysis.Denial) (code Code, fix string) {
	switch {
	case denial.Torn:
		return TooWeak, "Give the queues on the way one authenticator."
	case denial.ShutOut():
		return ShutOut, fmt.Sprintf("Add %s to its allow, or take the route away.", denial.Name)
	}
	return TooWeak, fmt.Sprintf("Give the queue that they come by, on %s, %s.", c.tableNamed(denial.Name), analysis.GuardWords(denial.Queue.Guard))
}

// openHop is the place of the first hop that a message leaves with no protection, or -1.
func (c *checker) openHop(r *analysis.Route) int {
	for place := range len(r.Hops) - 1 {
		if !c.Encrypted(r, place) {
			return place
		}
	}
	return -1
}

// protectedHop is the first whose queue has a cryptor, or nil.
func protectedHop(r *analysis.Route) *analysis.Hop {
	if place := slices.IndexFunc(r.Hops, func(h analysis.Hop) bool { return h.Queue != nil && h.Queue.Cryptor != 0 }); place >= 0 {
		return &r.Hops[place]
	}
	return nil
}

func (c *checker) checkProtection(j journey) {
	if j.Outcome != analysis.Delivered || !c.Guarded() {
		return
	}
	server, serves := c.Topology.CertificateServer()
	for _, id := range j.Certified() {
		if serves && id != server && !c.registered[id] && !c.qmgr(id).Defs.External {
			c.registered[id] = true
			c.checkRegistration(id, server)
		}
	}
	if open, protected := c.openHop(j.Route), protectedHop(j.Route); open >= 0 && protected != nil {
		hop, next := &j.Hops[open], &j.Hops[open+1]
		subject, fix := c.QMgrSubject(hop.At), "Give that hop's queue a cryptor, or have the applications seal their messages."
		if hop.Queue != nil && hop.IBM == nil {
			subject = c.QueueSubject(hop.At, hop.Queue)
		}
		if hop.IBM != nil || next.IBM != nil {
			fix = "Protect that link by other means, such as TLS, and accept this; or have the applications seal their messages."
		}
		c.raise(InTheClear, subject, c.tableNamed(next.Request.Self)).
			say("Messages for %s cross from %s to %s in the clear, though %s on %s has a cryptor.",
				j.destination(), hop.Request.Self, next.Request.Self, protected.Queue.Name, protected.Request.Self).fix("%s", fix)
	}
}

func (c *checker) checkRegistration(id, server topologies.ID) {
	qmgr, serverName, pins := c.qmgr(id), c.Name(server), c.qmgr(server).Defs.Server.PINs
	place := slices.IndexFunc(pins, func(p defs.PIN) bool { return p.QMgr.Match(string(qmgr.Name)) })
	raise := func(why string) *Finding {
		return c.raise(NoCertificate, c.QMgrSubject(id), "").say("%s needs a certificate, and cannot register: %s.", qmgr.Name, why)
	}
	// It asks by the way that a pull would take.
	way := c.PullOf(id, &defs.Queue{QMgr: serverName})
	switch {
	case way.Reason != defs.OK:
		raise(c.Hindrance(way.Legs[len(way.Legs)-1])).fix("Give it a connection that leads to %s.", serverName)
	case pins != nil && place < 0:
		raise(string(serverName) + " has no PIN for it").fix("Add it to the server's pins.")
	case pins == nil && qmgr.Defs.PIN != "" || pins != nil && pins[place].Code != qmgr.Defs.PIN:
		raise("its pin is not the one that " + string(serverName) + " has for it").fix("Make its pin agree with the server's pins.")
	}
}

// checkStreamCover finds publications that are bound for a queue with a cryptor, and come to its broker in the clear.
func (c *checker) checkStreamCover(stream analysis.Feed) {
	r := &c.Trace(stream.From, stream.To)[0]
	open, broker := c.openHop(r), r.Last().At
	if r.Outcome != analysis.Delivered || open < 0 {
		return
	}
	sender, receiver := r.Hops[open].Request.Self, r.Hops[open+1].Request.Self
	for _, feed := range c.Feeds(broker) {
		if feed.Kind != analysis.SubscriptionKind {
			continue
		}
		if protected := protectedHop(&c.Trace(broker, feed.To)[0]); protected != nil {
			c.raise(InTheClear, feed.Subject, c.tableNamed(sender)).
				say("Publications for it cross from %s to %s in the clear, though %s on %s has a cryptor.", sender, receiver, protected.Queue.Name, protected.Request.Self).
				fix("Give a cryptor to the local queue %s on %s, and to any queue that stores them on the way.", defs.StreamQ, c.qmgr(broker).TableName())
		}
	}
}
