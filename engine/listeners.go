package engine

import (
	"slices"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
)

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
