package channel

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/wire"
)

// patience is how many timeouts a greeting is given when the link may merely be slow.
const patience = 4

// BePatient gives the greeting longer than the connection's timeout.
func (c *Channel) BePatient() { c.watch.Set(c.usedAt + patience*c.Hello.Timeout) }

// check runs when something may be due. Traffic only notes its time, and never moves this timer.
func (c *Channel) check() {
	now := c.set.Host.Now()
	if c.socket != nil {
		// On a slow link even the other end's heartbeats can wait behind our data, for its acknowledgements.
		c.heardAt = max(c.heardAt, c.socket.LastMoved())
	}
	switch {
	case c.state == greeting:
		c.TimedOut = true
		c.End()
	case now >= c.deadAt():
		c.End()
	case c.Dialled() && now >= c.idleAt() && !slices.ContainsFunc(c.circuits, attachment.busy):
		c.Idled = true
		c.End()
	default:
		if c.reckon(now); now >= c.sentAt+c.Hello.Heartbeat {
			send(c, 0, wire.Heartbeat)
			c.sentAt = now
		}
		c.watch.Set(c.nextCheck())
	}
	c.set.Owner.Finish()
}

// deadAt is when silence means that the other end is gone. Any bytes break the silence, and each
// end speaks once in a heartbeat, so a heartbeat that waits behind data does no harm.
func (c *Channel) deadAt() time.Duration {
	roundTrip := c.handshake
	if c.packets != nil {
		roundTrip = c.packets.RoundTrip()
	}
	return c.heardAt + c.Hello.Heartbeat + max(c.Hello.Timeout, patience*roundTrip)
}

func (c *Channel) idleAt() time.Duration { return c.usedAt + c.Connection.IdleClose }

func (c *Channel) nextCheck() time.Duration {
	next := min(c.deadAt(), c.sentAt+c.Hello.Heartbeat)
	if !c.Dialled() {
		return next
	}
	if now := c.set.Host.Now(); now >= c.idleAt() {
		return min(next, now+min(max(c.Connection.IdleClose, c.handshake), time.Second))
	}
	return min(next, c.idleAt())
}
