package check

import (
	"fmt"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// usage is what the definitions are found to do.
type usage struct {
	queues           map[*defs.Queue]bool
	carries, renames map[*defs.Connection]bool
	dialled, keptFor map[defs.Name]bool
	// referred are the names that a queue manager's definitions give as via, forward_to or home server.
	referred map[reference]bool

	// These spare a check from being made again.
	volatile map[*defs.Queue]bool
	circles  map[*defs.Connection]*defs.Connection
}

type reference struct {
	owner *defs.QMgr
	name  defs.Name
}

func newUsage(t *topologies.Topology) usage {
	u := usage{
		queues: map[*defs.Queue]bool{}, carries: map[*defs.Connection]bool{}, renames: map[*defs.Connection]bool{},
		dialled: map[defs.Name]bool{}, keptFor: map[defs.Name]bool{}, referred: map[reference]bool{},
		volatile: map[*defs.Queue]bool{}, circles: map[*defs.Connection]*defs.Connection{},
	}
	for _, qmgr := range t.Tables() {
		u.noteReferences(&qmgr.Defs)
	}
	return u
}

func (u *usage) noteReferences(owner *defs.QMgr) {
	refer := func(name defs.Name) {
		if name != "" {
			u.referred[reference{owner, name}] = true
		}
	}
	for i := range owner.Connections {
		for _, via := range owner.Connections[i].Vias() {
			refer(via)
		}
		u.dialled[owner.Connections[i].Host] = true
	}
	for i := range owner.Queues {
		if refer(owner.Queues[i].ForwardTo); owner.Queues[i].Type == defs.HomeServer {
			refer(owner.Queues[i].QMgr)
		}
	}
}

func (c *checker) noteUsage(j journey) {
	for i := range j.Hops {
		hop := &j.Hops[i]
		if hop.Rule == route.OwnQueue || hop.IBM != nil {
			continue
		}
		if c.queues[hop.Queue] = true; hop.Renamed != nil {
			c.renames[hop.Renamed] = true
		}
		if hop.KeptFor != "" {
			c.keptFor[hop.KeptFor] = true
		}
		c.noteLeg(hop.Leg())
	}
}

func (c *checker) noteLeg(leg analysis.Leg) {
	for connection := range c.qmgr(leg.At).Table().Chain(leg.Over) {
		if c.carries[connection] {
			return
		}
		c.carries[connection] = true
	}
}

// checkHidden looks for what comes first where a definition was of no use to any route.
func (c *checker) checkHidden(id topologies.ID) {
	qmgr := &c.qmgr(id).Defs
	for i := range qmgr.Connections {
		if connection := &qmgr.Connections[i]; !c.carries[connection] && !c.renames[connection] {
			// One that an alias hides is a clash.
			if first := c.resolve(id, defs.Address{QMgr: connection.Name}); first.Renamed == nil && first.Rule != route.Discovery {
				c.hidden(c.ConnectionSubject(id, connection), connection.Name, first)
			}
		}
	}
	for i := range qmgr.Queues {
		switch queue := &qmgr.Queues[i]; {
		case c.queues[queue]:
		case queue.Type == defs.Remote:
			c.hidden(c.QueueSubject(id, queue), queue.QMgr, c.resolve(id, defs.Address{Queue: queue.Name, QMgr: queue.QMgr}))
		case queue.Type == defs.StoreAndForward:
			c.checkListing(id, queue)
		}
	}
}

// checkListing takes a pattern's own text for a name that it may match one day.
func (c *checker) checkListing(id topologies.ID, queue *defs.Queue) {
	if len(queue.Destinations) == 0 {
		c.raiseForAll(HiddenDefinition, c.QueueSubject(id, queue), "").say("It is never used: it lists no destination.").fix("List one, or remove the queue.")
		return
	}
	for _, destination := range queue.Destinations {
		if c.resolve(id, defs.Address{QMgr: defs.Name(destination)}).Queue == queue {
			return
		}
	}
	name := defs.Name(queue.Destinations[0])
	c.hidden(c.QueueSubject(id, queue), name, c.resolve(id, defs.Address{QMgr: name}))
}

func (c *checker) resolve(id topologies.ID, address defs.Address) route.Candidate {
	return c.qmgr(id).Table().Resolve(nil, route.Request{Self: c.Name(id), Address: address})[0]
}

func (c *checker) hidden(subject analysis.Subject, name defs.Name, first route.Candidate) {
	var why string
	switch {
	case first.Rule == route.OwnQueue:
		why = fmt.Sprintf("%s answers to %s itself", subject.QMgr, name)
	case first.Renamed != nil:
		why = fmt.Sprintf("%s is an alias of the connection %s (%v), and is rewritten first", name, first.Renamed.Name, first.Renamed.At)
	default:
		why = fmt.Sprintf("the store-and-forward queue %s (%v) takes the messages for %s first", first.Queue.Name, first.Queue.At, name)
	}
	c.raiseForAll(HiddenDefinition, subject, "").say("It is never used: %s.", why).fix("Remove it, or narrow what hides it.")
}
