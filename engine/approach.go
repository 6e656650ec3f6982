package engine

import (
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
)

// approach is an Open that has come in, and what the rules make of it.
type approach struct {
	wire.Open
	route.Candidate
	// home is the home-server queue that pulled it, if one did.
	home *defs.Queue
}

// opened takes an Open. It passes it on, or else answers it.
func (q *QueueManager) opened(circuit channel.Circuit, open wire.Open) {
	open.Hops++
	o, request := approach{Open: open}, errandOf(&open).request()
	if open.Over != 0 && q.ibm == nil {
		back, puller := q.alongPull(circuit, open.Over)
		if back != nil {
			open.Relays, open.Over, open.Relayed = append(open.Relays, wire.Relay{Name: q.name()}), back.over, open.Secured()
			channel.Send(back.to.circuit, open)
		}
		if puller == nil {
			return
		}
		request.Arrival, o.home = route.FromPull, puller.def
	}
	if q.ibm == nil {
		if o.Candidate = q.resolve(request); o.Action == route.Pass || o.Action == route.Store {
			o.Reason = q.onwardRefusal(&o.Open, &o.Candidate)
		}
	}
	switch passes := o.Action == route.Pass; {
	case passes && o.Reason == defs.Loop && open.Detours > 0:
		// Queue managers that fall back on each other have found no way, which is not the message's fault.
		circuit.Close(wire.Close{Reason: defs.Unreachable})
	case passes && o.Reason == defs.OK && (open.Purpose == wire.ForScout || q.relaysUnread(&o)):
		o.Relayed = o.Secured()
		q.relayOpen(circuit, &o, nil)
	case open.Purpose == wire.ForScout:
		circuit.Close(wire.Close{Done: true})
	case open.Protection == (wire.Protection{}):
		q.answerOpen(circuit, &o, visitor{})
	default:
		kept := o
		q.admitVisitor(circuit, open.Protection, open.Lane, func(covered channel.Circuit, v visitor) { q.answerOpen(covered, &kept, v) })
	}
}

// relaysUnread reports whether a relay has no part in a circuit's security. It has if it must know
// who the sender is, or if the way on has none.
func (q *QueueManager) relaysUnread(o *approach) bool {
	if def := o.Queue; def != nil && (def.Allow != nil || !o.Meets(def.Guard) || teaches(o.Protection, def)) {
		return false
	}
	if o.home != nil {
		return o.home.Guard == defs.Guard{} && o.Guard == defs.Guard{} && (o.home.Listener == nil || o.Queue == nil || o.Queue.Guard == defs.Guard{})
	}
	for _, exit := range o.Exit.Alternatives() {
		if o.Protection != (wire.Protection{}) && q.bridges(exit.Connection) {
			return false
		}
	}
	return true
}

// answerOpen takes an Open whose security ends here.
func (q *QueueManager) answerOpen(circuit channel.Circuit, o *approach, v visitor) {
	if q.phase >= closing {
		return
	}
	if o.home != nil && (o.home.Listener != nil || v.mayUse(q, o.home)) { // what is pulled is put as by an application
		v.own, v.guard = true, o.home.Guard
	}
	switch {
	case o.Purpose == wire.ForEnrolment && o.Action != route.Pass:
		q.serveEnrolment(circuit, v)
		return
	case o.Reason != defs.OK:
	case teaches(o.Protection, o.Queue):
		channel.Send(circuit, wire.Opened{Reason: defs.NotAuthorized, Demand: demandOf(o.Queue)})
		circuit.Close(wire.Close{Done: true})
		return
	case !v.mayUse(q, o.Queue) || !v.mayUse(q, o.home):
		o.Reason = defs.NotAuthorized
	case o.Action == route.Pass:
		q.relayOpen(circuit, o, &v)
		return
	}
	switch {
	case o.Purpose != wire.ForLane:
		q.serveRequests(circuit, o, v)
	case q.ibm != nil:
		q.inletOf(o.Lane).beginReception(circuit, &o.Open)
	default:
		q.inletOf(o.Lane).begin(circuit, o, v)
	}
}
