package engine

import (
	"slices"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/collections"
)

// keeping is the lanes that a store-and-forward queue keeps for one name.
type keeping struct {
	way
	// circuit and pull are those of the pull under way, if there is one.
	circuit channel.Circuit
	pull    *pull
	// listener says that they are kept for a gateway's listener, and refused is the last entry that it refused.
	listener bool
	refused  entryID
	lastBusy collections.Cursor // in lanes
}

// pull is a pull that this queue manager serves.
type pull struct {
	standing
	circuit channel.Circuit
	puller  defs.Name
	kept    []*keeping
	guard   defs.Guard
}

func (queue *queue) keepingFor(name defs.Name) *keeping {
	k := queue.keeping.Get(name)
	if k == nil {
		k = &keeping{}
		queue.keeping.Add(name, k)
	}
	return k
}

// pulled takes a Pull. It passes it on, or else serves it.
func (q *QueueManager) pulled(circuit channel.Circuit, request wire.Pull) {
	if q.ibm == nil && request.Toward != "" && !q.table.Answers(q.name(), request.Toward) {
		q.relayPull(circuit, request)
		return
	}
	if q.settleAlong(circuit, request.Names[0]); q.ibm != nil {
		q.called(circuit, request)
		return
	}
	queue := q.queues.Get(route.QueueKey{Type: defs.StoreAndForward, Name: request.Queue})
	switch {
	case queue == nil || !slices.ContainsFunc(request.Names, queue.keepsFor):
		circuit.Close(wire.Close{Done: true})
	case request.Protection == (wire.Protection{}):
		queue.pulledBy(circuit, request.Names, visitor{})
	default:
		q.admitVisitor(circuit, request.Protection, wire.LaneID{}, func(covered channel.Circuit, v visitor) { queue.pulledBy(covered, request.Names, v) })
	}
}

func (queue *queue) keepsFor(name defs.Name) bool {
	k := queue.keeping.Get(name)
	return k != nil && (k.pull != nil || slices.ContainsFunc(k.lanes, (*lane).hasWork))
}

// pulledBy serves a pull if the queue admits its puller. One that has proved its name cannot claim another's as an alias.
func (queue *queue) pulledBy(circuit channel.Circuit, names []defs.Name, v visitor) {
	q, puller := queue.q, names[0]
	if queue.def.Authenticator != 0 {
		names = slices.DeleteFunc(names, func(name defs.Name) bool { return name != v.name() && q.host.Answering(name) == name })
	}
	if !v.mayUse(q, queue.def) || queue.def.Authenticator != 0 && v.name() != puller {
		queue.turnAway(puller)
		circuit.Close(wire.Close{Done: true, Reason: defs.NotAuthorized})
	} else if kept := queue.keptFor(names); len(kept) > 0 && q.phase < closing {
		serve(&pull{circuit: circuit, puller: puller, kept: kept, guard: v.guard})
	} else {
		circuit.Close(wire.Close{Done: true})
	}
}

// turnAway notes why what is kept for a name is not pulled.
func (queue *queue) turnAway(name defs.Name) {
	if k := queue.keeping.Get(name); k != nil && k.pull == nil {
		for _, l := range k.lanes {
			if next := l.next(); next != nil {
				l.heldUp(next, defs.NotAuthorized)
			}
		}
	}
}

func serve(p *pull) {
	p.circuit.Attach(p)
	for _, k := range p.kept {
		k.circuit, k.pull = p.circuit, p
		for _, l := range k.lanes {
			l.state = idle
			l.kick()
		}
	}
}

// keptFor finds what waits for a puller, whose own earlier pull gives way.
func (queue *queue) keptFor(names []defs.Name) (kept []*keeping) {
	for _, name := range names {
		k := queue.keeping.Get(name)
		if k != nil && k.pull != nil && k.pull.puller == names[0] {
			k.pull.end(wire.Close{})
		}
		if k != nil && k.pull == nil && !slices.Contains(kept, k) && slices.ContainsFunc(k.lanes, (*lane).hasWork) {
			kept = append(kept, k)
		}
	}
	return kept
}

// endIfDone ends the pull under way once none of its lanes can do more.
func (k *keeping) endIfDone() {
	if k.pull != nil && k.listener {
		k.endIfRefused()
	} else if k.pull != nil && !slices.ContainsFunc(k.pull.kept, (*keeping).busy) {
		k.pull.end(wire.Close{Done: !slices.ContainsFunc(k.pull.kept, (*keeping).brokenOff)})
	}
}

func (k *keeping) busy() bool {
	return k.lastBusy.Any(len(k.lanes), func(i int) bool { return k.lanes[i].Busy() })
}

func (k *keeping) brokenOff() bool {
	return slices.ContainsFunc(k.lanes, func(l *lane) bool { return l.reason == defs.NotPulled && !l.empty() && l.hasWork() })
}

func (p *pull) end(how wire.Close) {
	for _, k := range p.kept {
		k.circuit, k.pull = channel.Circuit{}, nil
		for _, l := range k.lanes {
			l.endSession()
		}
	}
	p.circuit.Close(how)
}

// Closed is for the channel.
func (p *pull) Closed(wire.Close) {
	p.circuit = channel.Circuit{}
	p.end(wire.Close{})
}
