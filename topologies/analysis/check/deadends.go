package check

import (
	"cmp"
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// checkEnd blames the definition nearest to a failure, so that all the routes that run into it share a finding.
func (c *checker) checkEnd(j journey) {
	switch hop := j.Last(); {
	case j.Reason == defs.OK || c.unmeant(j):
	case j.Reason == defs.UnknownQueue:
		c.unknownQueue(j)
	case j.Reason == defs.NotPulled:
		c.notPulled(j)
	case hop.Denial != nil:
		c.notAuthorized(j)
	case j.Reason == defs.PutDisabled:
		c.putDisabled(j)
	case j.Reason == defs.Unreachable || hop.Exit.Broken != nil:
		c.checkLeg(hop.Leg())
	case j.Reason == defs.Loop:
		c.loop(j)
	default:
		c.noRoute(j)
	}
}

// unmeant reports whether a failing address is only one that the definitions happen to cover.
func (c *checker) unmeant(j journey) bool {
	first := &j.Hops[0]
	wanders := len(j.Hops) > 1 && j.Last().Rule == route.NoRule
	if j.Probe && (wanders || j.Reason == defs.NotPulled || j.Circle != analysis.Span{}) && c.isLabel(first) {
		return true
	}
	connected := first.Table.Connection(first.Address.QMgr) != nil
	return (wanders && !connected || j.Probe && j.Reason == defs.NotPulled) && byDefault(first)
}

// isLabel reports whether an address gives a name that is there only for other definitions to refer to.
func (c *checker) isLabel(first *analysis.Hop) bool {
	name := first.Address.QMgr
	return len(c.AnsweringTo(name)) == 0 && c.referred[reference{first.Table.Defs, name}]
}

// byDefault reports whether it is a bare star that takes the message.
func byDefault(first *analysis.Hop) bool {
	return first.Rule == route.Listed && !slices.ContainsFunc(first.Queue.Destinations, func(p pattern.Pattern) bool {
		return p != "*" && p.Match(string(first.Address.QMgr))
	})
}

// destination leaves out the queue of a probe, which no application uses.
func (j journey) destination() string {
	if j.First().QMgr == analysis.Stranger {
		return "an unknown name"
	}
	if j.Probe {
		return string(j.First().QMgr)
	}
	return j.First().String()
}

// tell gives a finding the story of the message.
func (c *checker) tell(f *Finding, j journey) *Finding {
	if f == nil {
		return nil
	}
	fate := map[analysis.Outcome]string{
		analysis.Refused: "are refused", analysis.Stuck: "stay on " + j.Fate().Queue.String(), analysis.DeadLettered: "go to " + j.Fate().Queue.String(),
	}
	return f.say("Messages for %s that are put on %s %s: %s.", j.destination(), j.Sources[0], fate[j.Outcome], c.Problem(j.Route))
}

func (c *checker) unknownQueue(j journey) {
	last := j.Last()
	for _, hop := range slices.Backward(j.Hops) {
		if hop.Rule != route.RemoteQueue {
			continue
		}
		if f := c.tell(c.raise(UnknownQueue, c.QueueSubject(hop.At, hop.Queue), ""), j); f != nil {
			f.fix("Define a local queue %s on %s, or correct the name%s", last.Address.Queue, c.qmgr(last.At).TableName(),
				cmp.Or(c.spelling.Hint(string(last.Address.Queue), localNames(last.Table.Defs)), "."))
		}
		return
	}
}

func localNames(qmgr *defs.QMgr) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range qmgr.Queues {
			if qmgr.Queues[i].Type == defs.Local && !yield(string(qmgr.Queues[i].Name)) {
				return
			}
		}
	}
}

func (c *checker) notPulled(j journey) {
	hop := j.Last()
	pulls := c.PullsFor(hop)
	if slices.ContainsFunc(pulls, func(p *analysis.Pull) bool { return p.Fetches(hop) }) {
		return // it is pulled at times, and checkPulls says when
	}
	puller := c.tableNamed(hop.KeptFor)
	switch f := c.tell(c.raise(NotPulled, c.QueueSubject(hop.At, hop.Queue), puller), j); {
	case f == nil:
	case len(c.AnsweringTo(hop.KeptFor)) == 0:
		f.fix("Give the queue a forward_to, or correct its destinations%s", c.hintQMgr(hop.KeptFor))
	case len(pulls) > 0 && pulls[0].Reason != defs.OK:
		f.fix("Mend the way from %s to %s.", puller, hop.Request.Self)
	default:
		f.fix(`Add { name = %q, type = "home-server", qmgr = %q } to the queues of %s, or give this queue a forward_to.`, hop.Queue.Name, hop.Request.Self, puller)
	}
}

// hintQMgr ends a sentence, with the nearest name of a queue manager if a name is not one.
func (c *checker) hintQMgr(name defs.Name) string {
	if len(c.AnsweringTo(name)) > 0 {
		return "."
	}
	return cmp.Or(c.spelling.Hint(string(name), c.Topology.Names()), ".")
}

func (c *checker) heldBack(j journey) {
	c.raise(HeldBack, c.QueueSubject(j.Last().At, j.Queue), "").
		say("Its schedule has no hours, so messages that meet none of its terms wait for a trigger.").
		fix(`Give it hours, such as hours = "22:00..06:00", or accept this if something triggers it.`)
}

// putDisabled lets a queue be closed to its own applications, and to those that find it by discovery.
func (c *checker) putDisabled(j journey) {
	if hop := j.Last(); len(j.Hops) > 1 && j.Hops[0].Queue != nil {
		c.tell(c.raise(PutDisabled, c.QueueSubject(hop.At, hop.Queue), ""), j).fix("Take put_disabled off, or send those messages elsewhere.")
	}
}

func (c *checker) noRoute(j journey) {
	hop := j.Last()
	wanted, blamed := cmp.Or(hop.Over(), hop.Address.QMgr), len(j.Hops)-1
	var subject analysis.Subject
	switch connection := hop.Table.Connection(wanted); {
	case hop.Queue != nil:
		subject = c.QueueSubject(hop.At, hop.Queue)
	case connection != nil:
		subject = c.ConnectionSubject(hop.At, connection)
	default:
		for blamed--; j.Hops[blamed].RelaysPull; {
			blamed--
		}
		subject = c.sender(&j.Hops[blamed])
	}
	if f := c.tell(c.raise(NoRoute, subject, c.tableNamed(wanted)), j); f != nil {
		f.fix("Give %s a connection that carries messages for %s, or correct the name%s", c.qmgr(hop.At).TableName(), wanted, c.hintQMgr(wanted))
	}
}

// sender is the definition that decides where a hop sends a message.
func (c *checker) sender(hop *analysis.Hop) analysis.Subject {
	if hop.Queue != nil && hop.Queue.Type == defs.StoreAndForward && hop.Exit.Toward == "" {
		return c.QueueSubject(hop.At, hop.Queue)
	}
	return c.ConnectionSubject(hop.At, hop.Table.Connection(hop.Over()))
}

// loop blames the same hop of a circle, wherever the message came into it.
func (c *checker) loop(j journey) {
	circle := j.Hops[:1]
	if j.Circle != (analysis.Span{}) {
		circle = j.Hops[j.Circle.From:j.Circle.To]
	} else if j.First().QMgr == analysis.Stranger {
		return // a way that is too long is reported for the names that exist
	}
	var subjects []analysis.Subject
	for i := range circle {
		if !circle[i].RelaysPull {
			subjects = append(subjects, c.sender(&circle[i]))
		}
	}
	code, fix := Loop, "Make one of the queue managers on the way send them toward their destination."
	if j.First().QMgr == analysis.Stranger && circle[0].Stores() {
		code, fix = DefaultLoop, `Have one of the queues on the way list names in place of "*".`
	}
	c.tell(c.raise(code, slices.MinFunc(subjects, byName), ""), j).fix("%s", fix)
}

func byName(a, b analysis.Subject) int {
	return cmp.Or(cmp.Compare(a.QMgr, b.QMgr), cmp.Compare(a.Object, b.Object), cmp.Compare(a.Kind, b.Kind))
}

// checkLeg reports a connection over which a message or a pull does not surely get away.
func (c *checker) checkLeg(leg analysis.Leg) {
	switch exit := leg.Exit; {
	case exit.Reason == defs.Loop:
		c.viaCircle(leg)
	case exit.Broken != nil:
		if f := c.raise(NoRoute, c.ConnectionSubject(leg.At, exit.Broken), ""); f != nil {
			f.say("Nothing can leave over it: %s.", c.Hindrance(leg))
			f.fix("Give %s a connection %s that carries messages, or correct via%s", c.qmgr(leg.At).TableName(), exit.Broken.Via, c.hintQMgr(exit.Broken.Via))
		}
	case leg.Crossing.Channel == analysis.Borrowed:
		c.raise(BorrowedChannel, c.ConnectionSubject(leg.At, exit.Connection), "").
			say("It cannot dial: %s.", c.Hindrance(leg)).
			fix("Keep the messages on a store-and-forward queue, and have %s pull them.", c.Name(leg.Crossing.Host))
	case !leg.Crossing.Possible():
		if f := c.raise(Unreachable, c.ConnectionSubject(leg.At, exit.Connection), ""); f != nil {
			c.remedy(f.say("It cannot open a channel: %s.", c.Hindrance(leg)), leg)
		}
	}
}

func (c *checker) viaCircle(leg analysis.Leg) {
	if c.circles[leg.Exit.Broken] == nil {
		circle := slices.Collect(c.qmgr(leg.At).Table().Chain(leg.Exit.Broken.Name))
		c.circles[leg.Exit.Broken] = slices.MinFunc(circle, func(a, b *defs.Connection) int { return cmp.Compare(a.Name, b.Name) })
	}
	least := c.circles[leg.Exit.Broken]
	c.raise(Loop, c.ConnectionSubject(leg.At, least), "").
		say("Nothing can leave over it: following via from %s to %s, and on, leads back to it.", least.Name, least.Via).
		fix("Make one connection of the circle direct.")
}

func (c *checker) remedy(f *Finding, leg analysis.Leg) {
	connection, from, host := leg.Exit.Connection, c.qmgr(leg.At), c.qmgr(leg.Crossing.Host)
	switch leg.Crossing.Obstacle {
	case topologies.NoHost:
		f.fix("Define %s, with external = true if it is someone else's, or correct the name%s", connection.Host, c.hintQMgr(connection.Host))
	case topologies.OwnHost:
		f.fix("Give another queue manager as its host.")
	case topologies.ClientHost:
		f.fix("Keep the messages on a store-and-forward queue, and give %s a home-server queue to pull them.", host.TableName())
	case topologies.NotGateway:
		f.fix(`Give %s role = "gateway", or send the messages via a gateway.`, from.TableName())
	case topologies.NoLink:
		f.fix("Add a [[link]] with between = [%q, %q], or send them via a queue manager that is linked.", from.Name, host.Name)
	case topologies.Firewall:
		f.fix("Change opened_by in the link at %v, or have %s pull the messages.", c.Topology.FirewallAt(leg.At, leg.Crossing.Host), host.TableName())
	default:
		f.fix(`Use an adapter and channel that %s listens for, or add { adapter = "%v", channel = "%v" } to its listeners.`, host.TableName(), connection.Adapter, connection.Channel)
	}
}
