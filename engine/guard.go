package engine

import (
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/engine/wire"
)

// A secure circuit runs over secure channels, from the queue manager that stores or puts its
// messages to the next that stores them. With relays between, the two ends shake hands too.

// visitor is the other end of a circuit that has come in.
type visitor struct {
	guard defs.Guard
	peer  *security.Peer
	// own says that the queue manager itself has pulled what comes, and puts it as an application does.
	own bool
}

// guarded is a visitor that has been let in to a protected queue.
type guarded struct {
	visitor
	def *defs.Queue
}

// admitVisitor covers a circuit that ends here, and calls then once the other end has shown who it is.
func (q *QueueManager) admitVisitor(circuit channel.Circuit, p wire.Protection, lane wire.LaneID, then func(channel.Circuit, visitor)) {
	circuit.Cover(p.Guard, lane)
	proceed := func() {
		v := visitor{guard: p.Guard}
		if v.peer, _ = circuit.Peer(); v.peer == nil {
			v.guard = defs.Guard{Compressor: p.Compressor} // whatever it claims
		}
		then(circuit, v)
	}
	if p.Relayed && p.Secured() && circuit.Channel.Secured() {
		circuit.Shake(proceed)
	} else {
		proceed()
	}
}

// mayUse reports whether a visitor may use a queue now. There need be no queue.
func (v *visitor) mayUse(q *QueueManager, def *defs.Queue) bool {
	return def == nil || !def.Secured() || v.own || v.stillMayUse(q, def) && route.Admits(def, v.guard, v.name())
}

// stillMayUse looks only at what time can change.
func (v *visitor) stillMayUse(q *QueueManager, def *defs.Queue) bool {
	return def.Authenticator == 0 || v.own || v.peer.Proves(def.Authenticator, "", q.host.Wall())
}

func (v *visitor) name() defs.Name {
	if v.peer == nil {
		return ""
	}
	return v.peer.Name
}

// demandOf is what an Opened says of a queue. There need be none.
func demandOf(def *defs.Queue) (d wire.Demand) {
	if def != nil {
		if d.Guard = def.Guard; def.OwnCertificate {
			d.Certified = def.Name
		}
	}
	return d
}

// teaches reports whether an Open is to be answered with a queue's demand, and nothing else.
func teaches(p wire.Protection, def *defs.Queue) bool {
	return p.Discovering && def != nil && p.Raised(def.Guard) != p.Guard
}

// asking is the protection of the circuits that a lane, a relay or a remote queue begins.
type asking struct {
	wire.Protection
	// receiver and certified are who has answered on the circuit, if a certificate vouches for that.
	receiver  *security.Peer
	certified defs.Name
	// lessons counts the guards that it has learnt in a row, as two queues on the way may want different ones.
	lessons uint8
}

// askingFor is the protection that a queue gives, or with no queue whatever is found to be needed.
func (q *QueueManager) askingFor(def *defs.Queue) asking {
	if def != nil && def.Name != defs.OutboundQ {
		return asking{Protection: wire.Protection{Guard: def.Guard}}
	}
	return asking{Protection: wire.Protection{Discovering: q.keeper != nil}}
}

// over is the protection over a connection. IBM MQ has none of this, so a gateway gives it none.
func (a *asking) over(q *QueueManager, connection *defs.Connection) wire.Protection {
	if a.Protection != (wire.Protection{}) && connection != nil && q.bridges(connection) {
		return wire.Protection{}
	}
	return a.Protection
}

// bridges reports whether a connection leads to IBM MQ.
func (q *QueueManager) bridges(connection *defs.Connection) bool {
	return q.table.Defs.Role == defs.Gateway && q.keeper != nil && q.keeper.open().Foreign(q.host.Answering(connection.Host))
}

// learns reports whether an answer has taught it a guard, with which it is to ask again.
func (a *asking) learns(opened *wire.Opened) bool {
	raised := a.Raised(opened.Demand.Guard)
	if !a.Discovering || raised == a.Guard || a.lessons == route.MaxLessons {
		a.lessons = 0
		return false
	}
	a.Guard = raised
	a.lessons++
	return true
}

// trusts reports whether whoever has answered on a circuit has proved itself as a guard demands.
// If not, it is given no message, and its mark means nothing.
func (a *asking) trusts(q *QueueManager, circuit channel.Circuit, guard defs.Guard, opened *wire.Opened) bool {
	if a.receiver = nil; guard.Authenticator == 0 {
		return true
	}
	peer, far := circuit.Peer()
	if a.certified = opened.Demand.Certified; peer == nil || !far && !q.isExpected(circuit.Channel) {
		return false
	}
	if guard.Authenticator == defs.ByCertificate {
		a.receiver = peer
	}
	return peer.Proves(guard.Authenticator, a.certified, q.host.Wall())
}

// lapsed reports whether the receiver's certificate has expired, or been revoked, since it answered.
func (a *asking) lapsed(q *QueueManager) bool {
	return a.receiver != nil && !a.receiver.Proves(defs.ByCertificate, a.certified, q.host.Wall())
}

// beginCovered begins a circuit that has a guard.
func beginCovered(c *channel.Channel, handler channel.Handler, guard defs.Guard, lane wire.LaneID) channel.Circuit {
	circuit := c.Begin(handler)
	if guard != (defs.Guard{}) {
		circuit.Cover(guard, lane)
		circuit.Attach(handler)
	}
	return circuit
}
