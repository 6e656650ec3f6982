package engine

import (
	"slices"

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

// listeners holds the channels that others dialled.
type listeners struct {
	byCaller map[defs.Name][]*channel.Channel
	taken    map[listenerKey]int
	open     int // channels, whoever dialled
}

type listenerKey struct {
	adapter defs.Adapter
	kind    defs.ChannelKind
}

func listenerOf(c *channel.Channel) listenerKey { return listenerKey{c.Adapter, c.Hello.Channel} }

func (l *listeners) peerChannelFrom(name defs.Name, secured bool) *channel.Channel {
	for _, c := range l.byCaller[name] {
		if c.Hello.Channel == defs.PeerToPeer && c.Live() && c.Secured() == secured {
			return c
		}
	}
	return nil
}

// admit takes a channel if a listener fits and has room. The caller's earlier channel for the same
// connection must be half open, so it gives way. A connection's plain channel does not keep out its secure one.
func (l *listeners) admit(c *channel.Channel, defined []defs.Listener) bool {
	key, own, twin := listenerOf(c), 0, false
	for _, old := range slices.Clone(l.byCaller[c.Hello.From]) {
		if old.Hello.Connection == c.Hello.Connection {
			l.remove(old)
			old.End()
		} else if listenerOf(old) == key {
			own, twin = own+1, twin || old.Hello.Connection^c.Hello.Connection == securedNumber
		}
	}
	limit, found := defs.ChannelLimit(defined, key.adapter, key.kind)
	if key.kind == defs.PeerToPeer {
		limit = own + 1 // one master at a time
	}
	if !found || limit > 0 && l.taken[key] >= limit && !twin {
		return false
	}
	if l.byCaller == nil {
		l.byCaller, l.taken = map[defs.Name][]*channel.Channel{}, map[listenerKey]int{}
	}
	l.byCaller[c.Hello.From] = append(l.byCaller[c.Hello.From], c)
	l.taken[key]++
	l.open++
	return true
}

func (l *listeners) remove(c *channel.Channel) {
	channels := l.byCaller[c.Hello.From]
	place := slices.Index(channels, c)
	if place < 0 {
		return
	}
	l.taken[listenerOf(c)]--
	l.open--
	if l.byCaller[c.Hello.From] = slices.Delete(channels, place, place+1); len(channels) == 1 {
		delete(l.byCaller, c.Hello.From)
	}
}
