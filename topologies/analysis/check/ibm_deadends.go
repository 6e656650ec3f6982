package check

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// explained reports whether a failure is another finding's, or may be only for want of scripts.
func (c *checker) explained(j journey) bool {
	last := j.Last()
	switch {
	case j.Probe && j.Reason == defs.UnknownQueue && last.Address.Queue == c.Probe():
		return true // a script has deleted the probe's queue
	case last.IBM == nil:
		return false
	case last.Refusal == defs.OK: // it rests on a transmission queue
		return !last.Choked() && j.Reason != defs.NotPulled && last.Crossing.Obstacle == topologies.Clear
	case j.Code == defs.CodeUnknownObject || j.Code == defs.CodeUnknownAliasBase || j.Code == defs.CodeUnknownQMgr || j.Code == defs.CodeClusterResolution:
		return c.halfKnown(last.At)
	}
	return j.Reason == defs.NotModelled || j.Code >= defs.CodeUnknownDefaultXmitQ && j.Code <= defs.CodeDefaultXmitQUsage
}

func (c *checker) deadEnd(j journey) {
	last := j.Last()
	switch subject, defined := c.lastDefinition(j.Hops); {
	case last.Denial != nil:
		c.notAuthorized(j)
	case last.Choked():
		c.tell(c.raise(PutDisabled, c.channelLimiter(last), ""), j).fix("Raise its MAXMSGL, which is in bytes.")
	case j.Reason == defs.PutDisabled || j.Reason == defs.TooLarge || j.Reason == defs.QueueFull:
		c.closedQueue(j)
	case j.Reason == defs.Unreachable && last.IBM != nil:
		channel := last.IBM.Channel
		owner := last.At
		if channel.Key != "" {
			owner = last.Crossing.Host
		}
		c.tell(c.raise(Unreachable, c.ChannelSubject(owner, channel.Def), ""), j).fix("Add a [[link]] that lets %s call %s.", last.Request.Self, channel.Peer)
	case last.IBM == nil && (j.Reason == defs.Unreachable || last.Exit.Broken != nil):
		c.checkLeg(last.Leg())
	case last.IBM == nil && j.Reason == defs.NotPulled:
		c.notPulled(j)
	case !defined || j.Reason == defs.NotPulled: // checkPulls says why a listener fails
	case j.Reason == defs.UnknownQueue:
		if f := c.tell(c.raise(UnknownQueue, subject, ""), j); f != nil {
			f.fix("%s", c.queueRemedy(j))
		}
	case c.isRepeat(last):
	default:
		if f := c.tell(c.raise(NoRoute, subject, ""), j); f != nil {
			f.fix("%s", c.routeRemedy(j))
		}
	}
}

// isRepeat has a lone script, which may well be a part of its queue manager's, told once of each missing way.
func (c *checker) isRepeat(last *analysis.Hop) bool {
	if len(c.Topology.QMgrs) > 1 || last.Address.QMgr == "" {
		return false
	}
	told := c.missing[last.Address.QMgr]
	c.missing[last.Address.QMgr] = true
	return told
}

// lastDefinition is the one nearest to the end that gave the message its address or its way.
func (c *checker) lastDefinition(hops []analysis.Hop) (subject analysis.Subject, found bool) {
	for i := range slices.Backward(hops) {
		hop := &hops[i]
		if hop.IBM == nil {
			if hop.Rule == route.RemoteQueue {
				return c.QueueSubject(hop.At, hop.Queue), true
			}
			continue
		}
		for _, o := range slices.Backward(hop.IBM.Objects) {
			// An alias of a queue manager says nothing of the queue's name.
			if o.Type == defs.QAlias || o.Type == defs.QRemote && (!o.IsQMgrAlias() || hops[len(hops)-1].Refusal != defs.UnknownQueue) {
				return c.ObjectSubject(hop.At, o), true
			}
		}
	}
	if first := &hops[0]; first.IBM != nil && len(first.IBM.Objects) > 0 {
		return c.ObjectSubject(first.At, first.IBM.Objects[0]), true
	}
	return subject, false
}

func (c *checker) queueRemedy(j journey) string {
	last := j.Last()
	name, at := last.Address.Queue, string(c.qmgr(last.At).TableName())
	switch {
	case last.IBM == nil:
		return "Define a local queue " + string(name) + " on " + at + ", or correct the name" + cmp.Or(c.spelling.Hint(string(name), localNames(last.Table.Defs)), ".")
	case j.Code == defs.CodeAliasBaseType:
		return "Give it a TARGET that is a local, remote or cluster queue."
	case name == "":
		return "Give it the name of the queue that it stands for."
	case last.Address.QMgr != "" && c.advertised[name] != nil:
		return "Have the cluster searched: address a queue manager alias on " + at + " whose RQMNAME is blank, or give an advertised QALIAS DEFBIND(NOTFIXED)."
	}
	return "Define " + string(name) + " on " + at + ", or correct the name" +
		c.hintObject(last.At, name, func(q *defs.IBMQueue) bool { return !q.Transmission && !slices.Contains(last.IBM.Objects, q) })
}

func (c *checker) routeRemedy(j journey) string {
	last := j.Last()
	wanted := last.Address.QMgr
	if last.IBM == nil {
		return "Give " + string(c.qmgr(last.At).TableName()) + " a way to " + string(wanted) + ", or correct the name" + c.hintQMgr(wanted)
	}
	if j.Code == defs.CodeNoHeader {
		return "Send them to a queue without USAGE(XMITQ), or through a QREMOTE that has this one as its XMITQ."
	}
	for _, o := range slices.Backward(last.IBM.Objects) {
		switch {
		case o.Type != defs.QRemote:
		case o.RemoteQMgr == "" || o.RemoteQMgr == last.Request.Self:
			return "Give it the RQMNAME of the queue manager that has the queue."
		case o.XmitQ != "" && c.xmitQProblem(last.At, o.XmitQ) != "":
			return c.xmitQRemedy(last.At, o.XmitQ)
		}
	}
	return "Give " + string(last.Request.Self) + " a transmission queue or a queue manager alias named " + string(wanted) + ", or correct the name" + c.hintQMgr(wanted)
}

// closedQueue lets an alias be closed to its own applications.
func (c *checker) closedQueue(j journey) {
	last := j.Last()
	if len(j.Hops) == 1 && !closesTransmission(last) || j.Probe && last.Action == route.Deliver {
		return
	}
	subject, defined := c.lastDefinition(j.Hops)
	if last.IBM != nil && len(last.IBM.Objects) > 0 {
		place := slices.IndexFunc(last.IBM.Objects, func(o *defs.IBMQueue) bool { return o.PutDisabled })
		if place < 0 {
			place = len(last.IBM.Objects) - 1
		}
		subject, defined = c.ObjectSubject(last.At, last.IBM.Objects[place]), true
	}
	if defined {
		c.tell(c.raise(PutDisabled, subject, ""), j).fix("Let the queue take puts, or send those messages elsewhere.")
	}
}

func closesTransmission(hop *analysis.Hop) bool {
	return hop.IBM != nil && slices.ContainsFunc(hop.IBM.Objects, func(o *defs.IBMQueue) bool { return o.Transmission && o.PutDisabled })
}

// ibmLoop blames the same definition of a circle, wherever the message came into it.
func (c *checker) ibmLoop(j journey) {
	circle := j.Hops
	if j.Circle != (analysis.Span{}) {
		circle = j.Hops[j.Circle.From:j.Circle.To]
	}
	var subjects []analysis.Subject
	for i := range circle {
		switch hop := &circle[i]; {
		case hop.Rule == route.IBMDefault:
			subjects = append(subjects, c.ownSubject(hop.At))
		case hop.IBM != nil && len(hop.IBM.Objects) > 0:
			subjects = append(subjects, c.ObjectSubject(hop.At, hop.IBM.Objects[0]))
		default:
			subjects = append(subjects, c.QMgrSubject(hop.At))
		}
	}
	if f := c.raise(Loop, slices.MinFunc(subjects, byName), ""); f != nil {
		f.say("A message for %v that is put on %s never arrives: %s. IBM MQ counts no hops, so it would circle for ever.", j.destination(), j.Sources[0], c.Problem(j.Route))
		f.fix("Make one of the queue managers on the way send it toward its destination.")
	}
}
