package analysis

import (
	"fmt"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
)

// obstruction says why a queue manager cannot dial over a direct connection.
func (w *Walker) obstruction(at topologies.ID, connection *defs.Connection, c Crossing) string {
	from, host := w.Name(at), w.Name(c.Host)
	switch c.Obstacle {
	case topologies.NoHost:
		return fmt.Sprintf("no queue manager answers to %s", connection.Host)
	case topologies.OwnHost:
		return fmt.Sprintf("%s itself answers to %s", from, connection.Host)
	case topologies.ClientHost:
		return fmt.Sprintf("%s is a client, and cannot be called", host)
	case topologies.NotGateway:
		return fmt.Sprintf(`%s is IBM MQ, and %s lacks role = "gateway"`, host, from)
	case topologies.NoLink:
		return fmt.Sprintf("no link joins %s and %s", from, host)
	case topologies.Firewall:
		return fmt.Sprintf("the link does not let %s dial %s", from, host)
	}
	return fmt.Sprintf("%s has no %v listener on %v", host, connection.Channel, connection.Adapter)
}

// Hindrance says why frames do not, or may not, leave a queue manager that asks for a connection.
func (w *Walker) Hindrance(leg Leg) string {
	at, exit, host := w.Name(leg.At), leg.Exit, w.Name(leg.Crossing.Host)
	switch {
	case exit.Reason == defs.Loop:
		return fmt.Sprintf("%s's connection %s leads by via into a circle", at, leg.Over)
	case exit.Broken != nil:
		return fmt.Sprintf("%s's connection %s is via %s, and %s", at, exit.Broken.Name, exit.Broken.Via, w.noConnection(leg.At, exit.Broken.Via))
	case exit.Connection == nil:
		return w.noConnection(leg.At, leg.Over)
	case leg.Crossing.Channel == Contended:
		return fmt.Sprintf("%s's peer listener may be serving another master", host)
	case leg.Crossing.Channel == Borrowed:
		return fmt.Sprintf("%s, so it works only while %s has a channel open to %s", w.obstruction(leg.At, exit.Connection, leg.Crossing), host, at)
	}
	return w.obstruction(leg.At, exit.Connection, leg.Crossing)
}

func (w *Walker) noConnection(at topologies.ID, name defs.Name) string {
	if w.Topology.QMgrs[at].Table().Connection(name) != nil {
		return fmt.Sprintf("%s's connection for %s is alias_only, and carries nothing", w.Name(at), name)
	}
	return fmt.Sprintf("%s has no connection for %s", w.Name(at), name)
}

// Leg is how the hop sends the message, if it does.
func (h *Hop) Leg() Leg { return Leg{h.At, h.Over(), h.Exit, h.Crossing} }

// Problem says why a route does not deliver, and is empty if it does.
func (w *Walker) Problem(r *Route) string {
	hop := r.Last()
	at := hop.Request.Self
	switch {
	case r.Reason == defs.OK:
		return ""
	case hop.Denial != nil:
		return hop.Denial.String()
	case hop.IBM != nil:
		return w.ibmProblem(r)
	case r.Reason == defs.UnknownQueue:
		return fmt.Sprintf("%s has no local queue %s", at, hop.Address.Queue)
	case r.Reason == defs.PutDisabled:
		return fmt.Sprintf("the %s %s on %s has put_disabled", queueKind(hop.Queue.Type), hop.Queue.Name, at)
	case r.Reason == defs.Scheduled:
		return fmt.Sprintf("the schedule of %s on %s has no hours, so it may wait for a trigger", hop.Queue.Name, at)
	case r.Reason == defs.NotPulled:
		return w.whyNotPulled(hop)
	case hop.Rule == route.NoRule:
		return fmt.Sprintf("%s has no connection for %s, and no store-and-forward queue that lists it", at, hop.Address.QMgr)
	case r.Reason == defs.Loop && hop.Exit.Reason != defs.Loop:
		return w.whyLoop(r)
	}
	return w.Hindrance(hop.Leg())
}

func (w *Walker) whyLoop(r *Route) string {
	if r.Circle == (Span{}) {
		return fmt.Sprintf("the way is longer than the limit of %d hops", route.MaxHops)
	}
	var circle []string
	for _, hop := range r.Hops[r.Circle.From : r.Circle.To+1] {
		circle = append(circle, string(hop.Request.Self))
	}
	return "the way goes round " + strings.Join(circle, " > ")
}

func (w *Walker) whyNotPulled(hop *Hop) string {
	pulls := w.PullsFor(hop)
	switch {
	case len(w.AnsweringTo(hop.KeptFor)) == 0:
		return fmt.Sprintf("no queue manager answers to %s, so none pulls for it", hop.KeptFor)
	case len(pulls) == 0:
		return fmt.Sprintf("%s has no home-server queue %s", hop.KeptFor, hop.Queue.Name)
	}
	pull := pulls[0]
	for _, other := range pulls {
		if other.Fetches(hop) {
			pull = other
		}
	}
	if pull.Reason == defs.OK && pull.Server() != hop.At {
		return fmt.Sprintf("%s pulls from %s on %s, not on %s", w.Name(pull.Puller()), hop.Queue.Name, w.Name(pull.Server()), hop.Request.Self)
	}
	if pull.Reason == defs.OK && w.claims(pull, hop) {
		return fmt.Sprintf("%s must prove its name to %s, and so cannot pull for %s", w.Name(pull.Puller()), hop.Queue.Name, hop.KeptFor)
	}
	return w.PullProblem(pull)
}

// PullProblem says why a pull is not Sure.
func (w *Walker) PullProblem(pull *Pull) string {
	puller := w.Name(pull.Puller())
	for _, leg := range pull.Legs {
		if !leg.Crossing.Sure() {
			return fmt.Sprintf("%s's pulls do not get through: %s", puller, w.Hindrance(leg))
		}
	}
	if pull.Reason == defs.Loop {
		return fmt.Sprintf("%s's pulls go round in a circle of relays", puller)
	}
	return fmt.Sprintf("%s pulls only when it starts", puller)
}
