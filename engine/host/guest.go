package host

import (
	"container/list"

	"github.com/mqesim/mqesim/engine/channel"
)

// guest is a connection that came to the door.
type guest struct {
	door *door
	// dismiss ends it. It may be called again.
	dismiss  func()
	stranger *list.Element
	patience channel.Timer
}

// enter returns nil if there are too many.
func (d *door) enter(dismiss func()) *guest {
	if full := len(d.guests) >= d.Limits.Connections; d.strangers.Len() >= d.Limits.Strangers || full && d.strangers.Len() > 0 {
		d.strangers.Front().Value.(*guest).evict()
	} else if full {
		return nil
	}
	g := &guest{door: d, dismiss: dismiss}
	g.stranger, g.patience, d.guests[g] = d.strangers.PushBack(g), d.NewTimer(g.evict), true
	g.patience.Set(d.now + d.Limits.Handshake)
	return g
}

func (g *guest) evict() {
	g.leave()
	g.dismiss()
}

func (g *guest) proved() {
	if g.stranger != nil {
		g.door.strangers.Remove(g.stranger)
		g.stranger = nil
		g.patience.Release()
	}
}

func (g *guest) leave() {
	g.proved()
	delete(g.door.guests, g)
}
