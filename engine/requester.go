package engine

import (
	"slices"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
)

// requester is a requester channel's pull, which stays open. Like IBM MQ's, it does not call again,
// not even after a restart.
type requester struct {
	standing
	channel *channel.Channel
}

func (q *QueueManager) call(call *route.Call) {
	if q.ibm.statuses.Get(call.Def.Name) == nil {
		q.recordStatus(call.Def.Name, standpoint{state: route.Inactive})
		q.dialServer(call)
	}
}

func (q *QueueManager) dialServer(call *route.Call) {
	if c := q.outletOf(call.Connection).reach(); c != nil {
		channel.Send(c.Begin(&requester{channel: c}), wire.Pull{Queue: call.Def.Name, Names: []defs.Name{q.name()}})
	}
}

// Closed is for the channel.
func (r *requester) Closed(wire.Close) { r.channel.End() }

// called takes a Pull at an IBM MQ queue manager: a requester's, or a gateway's listener's.
func (q *QueueManager) called(circuit channel.Circuit, request wire.Pull) {
	channels, caller := q.table.Channels(), request.Names[0]
	place := slices.IndexFunc(channels, func(c *route.Channel) bool {
		return c.Def.Name == request.Queue && c.Call != nil && c.Peer == caller
	})
	if place < 0 {
		q.listened(circuit, request.Queue, caller)
	} else if s := q.ibm.senders.Get(channels[place]); s != nil && s.state != route.Stopped {
		s.answer(circuit)
	} else {
		circuit.Close(wire.Close{Done: true})
	}
}

// answer starts a server over the requester's channel. A sender calls back instead.
func (s *sender) answer(circuit channel.Circuit) {
	l := s.lane
	if s.def.Def.Type == defs.ServerChannel {
		s.hangUp()
		s.call = circuit
		circuit.Attach(caller{sender: s})
	} else if circuit.Close(wire.Close{Done: true}); l.state == open || l.state == opening {
		return
	}
	s.become(route.Starting)
	l.retries, l.state, l.reason = 0, idle, defs.OK
	s.remember()
	l.kick()
}

// caller is a server's end of its requester's pull.
type caller struct {
	standing
	sender *sender
}

// Closed is for the channel. The lane's circuit, which is on the same one, is about to break too.
func (c caller) Closed(wire.Close) { c.sender.call = channel.Circuit{} }
