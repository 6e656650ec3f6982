package engine

import (
	"math/bits"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
)

// outlet is a direct connection in use.
type outlet struct {
	way
	q *QueueManager
	outletKey
	dialled *channel.Channel
	backoff backoff
	// restUntil is when stored messages may next have it dial. An application that waits need not.
	restUntil time.Duration
	// pollers are the home-server queues that may pull over it whenever a lane has sent.
	pollers  []*puller
	timeouts int // greetings in a row that were not answered in time
}

// outletKey tells apart a connection's plain channel and its secure one.
type outletKey struct {
	def     *defs.Connection
	secured bool
}

// securedNumber sets the number of a connection's secure channel apart from that of its plain one.
const securedNumber = 1 << 29

func (q *QueueManager) outletOf(def *defs.Connection) *outlet { return q.outletFor(def, defs.Guard{}) }

func (q *QueueManager) outletFor(def *defs.Connection, guard defs.Guard) *outlet {
	key := outletKey{def, q.keeper != nil && (guard.Secured() || q.keeper.Everywhere || q.keeper.Peers && def.Channel == defs.PeerToPeer)}
	o := q.outlets.Get(key)
	if o == nil {
		o = &outlet{q: q, outletKey: key}
		q.outlets.Add(key, o)
	}
	return o
}

// current is a channel that is open or being opened, or nil.
func (o *outlet) current() *channel.Channel {
	if o.def.Stopped {
		return nil
	}
	if o.dialled != nil && o.dialled.Live() {
		return o.dialled
	}
	if o.def.Channel == defs.PeerToPeer {
		return o.q.listeners.peerChannelFrom(o.q.host.Answering(o.def.Host), o.secured)
	}
	return nil
}

// reach returns a channel, and dials if there is none. It returns nil if there is no way.
func (o *outlet) reach() *channel.Channel {
	if c := o.current(); c != nil || o.q.phase >= closing {
		return c
	}
	if o.dialled = nil; !o.def.Stopped {
		o.dialled = o.q.channels.Dial(o.def, o.number(), o.secured)
	}
	if o.dialled == nil {
		o.rest()
	} else if o.timeouts%3 == 2 {
		o.dialled.BePatient() // in case the link is not down but very slow
	}
	return o.dialled
}

func (o *outlet) number() int {
	if o.secured {
		return o.q.table.Number(o.def) | securedNumber
	}
	return o.q.table.Number(o.def)
}

func (o *outlet) rest() {
	o.restUntil = o.q.host.Now() + o.backoff.next(o.q, o.def.Reconnect)
}

// established lets the lanes that waited for the back-off go at once.
func (o *outlet) established() {
	o.backoff, o.restUntil, o.timeouts = 0, 0, 0
	for _, l := range slices.Clone(o.lanes) {
		if l.state == dialling {
			l.state = idle
			l.kick()
		}
	}
}

func (o *outlet) ended(c *channel.Channel) {
	patient := c.TimedOut && o.timeouts%3 == 2
	if c.TimedOut {
		o.timeouts++
	}
	if o.dialled == c {
		o.dialled = nil
	}
	if !c.Idled && !patient {
		o.rest()
	}
}

// backoff counts failures in a row.
type backoff uint8

// next draws a wait that doubles with each failure. It is spread, so a fleet does not move in step.
func (b *backoff) next(q *QueueManager, limits units.Range[time.Duration]) time.Duration {
	longest := limits.High
	if *b < 62 && limits.Low <= longest>>(*b+1) {
		*b++
		longest = limits.Low << *b
	}
	shortest := max(limits.Low, longest/2)
	return shortest + q.randomBelow(longest-shortest+1)
}

func (q *QueueManager) randomBelow(limit time.Duration) time.Duration {
	high, _ := bits.Mul64(q.host.Random(), uint64(limit))
	return time.Duration(high)
}
