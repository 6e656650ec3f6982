package check

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// scriptKind is the kind of a finding about a script's text, rather than about an object.
const scriptKind analysis.Kind = "MQSC"

// ibmState is what the checks of IBM MQ queue managers share.
type ibmState struct {
	sites    []topologies.ID
	clusters map[defs.Name]*cluster
	// tied are the channels that fit several others, by name and owner.
	tied map[defs.Address]bool
	// outsiders are the clusters that a queue manager names without being in them.
	outsiders map[defs.Address]bool
	// missing are the queue managers to which a lone script has no way.
	missing map[defs.Name]bool
	// aliases are those of cluster queues that have been traced.
	aliases    map[aliasKey]bool
	advertised map[defs.Name][]route.Advert
}

// checkIBM looks at each object once. It does not try each queue from each queue manager that can
// reach it, which in a large cluster would be millions of routes.
func (c *checker) checkIBM() {
	if !c.Topology.HasIBM() {
		return
	}
	for id, qmgr := range c.Topology.Tables() {
		if qmgr.Defs.IBM != nil {
			c.sites = append(c.sites, id)
		}
	}
	c.tied, c.outsiders, c.missing = map[defs.Address]bool{}, map[defs.Address]bool{}, map[defs.Name]bool{}
	c.aliases, c.advertised = map[aliasKey]bool{}, maps.Collect(c.Topology.Directory().Adverts())
	c.checkScripts()
	c.gatherClusters()
	for _, id := range c.sites {
		if !c.qmgr(id).Defs.External {
			c.checkChannels(id)
			c.checkTransmissionQueues(id)
			c.checkDeadLetterQueue(id)
			c.checkMember(id)
			c.traceDefinitions(id)
			c.checkBroker(id)
		}
	}
	c.traceAdverts()
}

// checkScripts turns what the reader noted into findings.
func (c *checker) checkScripts() {
	repeats := map[Identity]int{}
	for _, n := range c.Topology.MQSC.Notes() {
		if n.Code == mqsc.AmbiguousChannel {
			c.tied[defs.Address{Queue: defs.Name(n.Object), QMgr: n.QMgr}] = true
		}
		key := Identity{Code: Code(n.Code), QMgr: n.QMgr, Object: n.Object}
		subject := analysis.Subject{Kind: scriptKind, Object: n.Object, QMgr: n.QMgr, File: n.File, Line: n.Line}
		c.raise(key.Code, subject, ordinal(repeats[key])).say("%s", n.Detail).fix("%s", n.Fix)
		repeats[key]++
	}
}

// ordinal tells apart the commands on one object that have the same fault.
func ordinal(earlier int) defs.Name {
	if earlier == 0 {
		return ""
	}
	return defs.Name(strconv.Itoa(earlier + 1))
}

// ownSubject is the queue manager, at the command that last altered it.
func (c *checker) ownSubject(id topologies.ID) analysis.Subject {
	subject, at := c.QMgrSubject(id), c.qmgr(id).Defs.IBM.At
	subject.File, subject.Line = at.File, at.Line
	return subject
}

func (c *checker) checkTransmissionQueues(id topologies.ID) {
	qmgr := c.qmgr(id)
	for i := range qmgr.Defs.Queues {
		queue := &qmgr.Defs.Queues[i]
		if queue.Type == defs.Transmission && !defs.IsSystem(queue.Name) && queue.IBM.ClusterChannel == "" &&
			qmgr.Table().Serving(queue) == nil && qmgr.Table().ListenedBy(queue) == "" {
			c.raise(UnservedXmitQ, c.ObjectSubject(id, queue.IBM), "").
				say("No sender or server channel takes messages from it, so they stay there.").
				fix("Define a channel with CHLTYPE(SDR) XMITQ(%s), or send those messages another way.", queue.Name)
		}
	}
	if name := qmgr.Defs.IBM.DefaultXmitQ; name != "" {
		if problem := c.xmitQProblem(id, name); problem != "" {
			c.raise(BadXmitQ, c.ownSubject(id), "").
				say("Its DEFXMITQ, %s, %s, so a put for a queue manager that has no other way is refused.", name, problem).
				fix("%s", c.xmitQRemedy(id, name))
		}
	}
}

// checkListened is checkServer for a gateway's listener.
func (c *checker) checkListened(pull *analysis.Pull, home analysis.Subject) bool {
	name, server := pull.Home.Name, c.qmgr(pull.Server())
	if pull.Home.Listener == nil {
		c.raise(NothingToPull, home, "").say("%s is IBM MQ, and has no store-and-forward queues.", server.Name).
			fix(`Empty its transmission queue from a gateway, with type = "listener".`)
		return false
	}
	if problem := c.xmitQProblem(pull.Server(), name); problem != "" && !server.Defs.External {
		c.raise(NothingToPull, home, "").say("On %s, %s %s.", server.Name, name, problem).fix("%s", c.xmitQRemedy(pull.Server(), name))
		return false
	}
	return true
}

// xmitQProblem completes a sentence that begins with a name, unless it is a transmission queue's.
func (c *checker) xmitQProblem(id topologies.ID, name defs.Name) string {
	switch object := c.qmgr(id).Table().Object(name); {
	case object == nil:
		return "is not defined"
	case object.Type != defs.QLocal:
		return "is a " + object.Type.String()
	case !object.Transmission:
		return "lacks USAGE(XMITQ)"
	}
	return ""
}

func (c *checker) xmitQRemedy(id topologies.ID, name defs.Name) string {
	return "Make " + string(name) + " a QLOCAL with USAGE(XMITQ), or correct the name" +
		c.hintObject(id, name, func(q *defs.IBMQueue) bool { return q.Transmission })
}

// hintObject ends a sentence, with the nearest name among some of a queue manager's queues.
func (c *checker) hintObject(id topologies.ID, name defs.Name, fits func(*defs.IBMQueue) bool) string {
	queues := c.qmgr(id).Defs.IBM.Queues
	return cmp.Or(c.spelling.Hint(string(name), func(yield func(string) bool) {
		for i := range queues {
			if q := &queues[i]; q.Name != name && fits(q) && !yield(string(q.Name)) {
				return
			}
		}
	}), ".")
}

func receives(channel defs.IBMChannel) bool {
	return channel.Type == defs.Receiver || channel.Type == defs.Requester || channel.Type == defs.ClusterReceiver
}

// checkDeadLetterQueue leaves alone a queue manager to which no channel brings messages.
func (c *checker) checkDeadLetterQueue(id topologies.ID) {
	qmgr := c.qmgr(id)
	name, queue := qmgr.Defs.IBM.DeadQ, qmgr.Table().DeadLetterQueue()
	problem := "It has no DEADQ"
	switch {
	case queue != nil && !queue.PutDisabled || !slices.ContainsFunc(qmgr.Defs.IBM.Channels, receives) && (name == "" || qmgr.Defs.IBM.Channels == nil):
		return
	case queue != nil:
		problem = "Its DEADQ, " + string(name) + ", has PUT(DISABLED)"
	case name != "":
		problem = "Its DEADQ, " + string(name) + ", is no local queue"
	}
	c.raise(NoDeadLetterQueue, c.ownSubject(id), "").
		say("%s, so one message that cannot be delivered stops its channel, and all behind it wait.", problem).
		fix("Name a local queue that takes puts, as in ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE).")
}
