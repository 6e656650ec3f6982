package engine

import (
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
)

// channelOwner is the queue manager as its channels see it.
type channelOwner QueueManager

func (o *channelOwner) Finish() { (*QueueManager)(o).finish() }

func (o *channelOwner) Admit(c *channel.Channel) bool {
	return o.phase == running && (o.ibm == nil || c.Hello.SpeaksIBM) && (o.rules.QMgr == nil || o.rules.QMgr.AllowsChannel(c.Hello.From)) &&
		o.listeners.admit(c, o.table.Defs.Listeners)
}

func (o *channelOwner) Established(c *channel.Channel) {
	(*QueueManager)(o).raiseChannel(defs.ChannelStart, c)
	if c.Dialled() {
		o.listeners.open++
		o.outlets.Get(outletKey{c.Connection, c.Secured()}).established()
	} else if c.Hello.Channel == defs.PeerToPeer {
		for outlet := range o.outlets.Values() {
			if outlet.current() == c {
				outlet.established()
			}
		}
	}
	o.observer.Channels(o.listeners.open)
}

func (o *channelOwner) Ended(c *channel.Channel) {
	(*QueueManager)(o).raiseChannel(defs.ChannelStop, c)
	if outlet := o.outlets.Get(outletKey{c.Connection, c.Secured()}); outlet != nil { // unless its connection has been changed
		outlet.ended(c)
	}
	if !c.Dialled() {
		o.listeners.remove(c)
	} else if c.Proven {
		o.listeners.open--
	}
	o.observer.Channels(o.listeners.open)
}

func (o *channelOwner) Begun(circuit channel.Circuit, frame wire.Frame) error {
	q := (*QueueManager)(o)
	if q.phase >= closing {
		return nil // the channel is about to end
	}
	switch free := mayBegin(circuit.Channel); frame.Kind {
	case wire.CallKind:
		return q.attend(circuit, frame)
	case wire.PullKind:
		if pull, err := wire.DecodePull(frame.Body); err == nil && free {
			q.pulled(circuit, pull)
			return nil
		}
	case wire.SettleKind:
		if settle, err := wire.DecodeSettle(frame.Body); err == nil && (free || settle.Over != 0) {
			q.askedToSettle(circuit, settle)
			return nil
		}
	default:
		if open, err := wire.DecodeOpen(frame.Body); err == nil && (free || open.Over != 0) {
			q.opened(circuit, open)
			return nil
		}
	}
	return codec.ErrMalformed
}

// mayBegin reports whether the other end of a channel may send what was not pulled.
func mayBegin(c *channel.Channel) bool { return !c.Dialled() || c.Hello.Channel == defs.PeerToPeer }

// standing is a circuit that carries nothing after its first frame, and keeps its channel in use.
type standing struct{}

// Receive is for the channel.
func (standing) Receive(wire.Frame) error { return codec.ErrMalformed }

// Busy is for the channel.
func (standing) Busy() bool { return true }
