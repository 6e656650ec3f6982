package network

import (
	"time"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/topologies"
)

// way is one direction of a link: a queue, and a wire that takes one packet at a time.
//
// A packet that finds the wire free costs one event, its arrival, and touches only the first 64
// bytes here. One that waits costs a second, so that it meets the conditions of the time it leaves.
type way struct {
	conditions *conditions
	random     random.Stream
	freeAt     time.Duration // when the wire has sent its packet
	bytes      units.Size
	first      *packet // of the queue
	fraction   uint32  // of a nanosecond, past freeAt
	epoch      uint32  // how many cuts have begun
	travelling int32   // packets of this epoch, queued or on the wire
	history    history
	faulty     bool

	last           *packet
	waitingBytes   units.Size
	waitingPackets int64
	drift          time.Duration // what jitter now adds to the latency
	link           *Link
	from           topologies.ID
	timer          *clock.Timer // for the first of the queue
	_              [8]byte      // so that each way begins a cache line
}

func (w *way) send(n *Network, p *packet) {
	p.way, p.epoch = w, w.epoch
	if w.faulty && w.link.strike(w) {
		p.epoch--
	} else {
		w.travelling++
	}
	if n.tap != nil {
		n.tap.sent(p)
	}
	if w.first == nil && w.freeAt <= n.clock.Now() {
		w.transmit(n, p)
	} else {
		w.enqueue(n, p)
	}
}

// leave ends a packet's journey, and reports whether it escaped every cut.
func (w *way) leave(p *packet) bool {
	if p.epoch != w.epoch {
		return false
	}
	w.travelling--
	return true
}

func (w *way) drop(n *Network, p *packet, cause Cause) {
	if n.tap != nil {
		n.tap.dropped(p, cause)
	}
	w.leave(p)
	n.freePacket(p)
}

func (w *way) enqueue(n *Network, p *packet) {
	bytes, packets := w.waitingBytes+units.Size(p.size), w.waitingPackets+int64(p.pieces())
	if limit := w.conditions.Buffer; bytes > limit.Bytes && packets > limit.Packets {
		w.drop(n, p, Overflow)
		return
	}
	w.waitingBytes, w.waitingPackets = bytes, packets
	if w.first == nil {
		w.first = p
		w.awaitWire(n)
	} else {
		w.last.next = p
	}
	w.last, p.next = p, nil
}

func (w *way) awaitWire(n *Network) {
	if w.timer == nil {
		w.timer = n.clock.NewTimer(w)
	}
	w.timer.Set(w.freeAt)
}

// Fire gives the wire, now free, the first of the queue.
func (w *way) Fire() {
	n, p := w.link.net, w.first
	w.first = p.next
	w.waitingBytes -= units.Size(p.size)
	w.waitingPackets -= int64(p.pieces())
	w.transmit(n, p)
	if w.first != nil {
		w.awaitWire(n)
	}
}

func (w *way) transmit(n *Network, p *packet) {
	c, now, before := w.conditions, n.clock.Now(), w.freeAt
	if n.OnTransmit != nil {
		n.OnTransmit(w.from, p.to.out.from, p.to.adapter)
	}
	var took time.Duration
	took, w.fraction = c.timeFor(int64(p.size), w.fraction)
	w.freeAt = now + took
	w.bytes += units.Size(p.size)
	arrival := w.freeAt + c.Latency
	if c.Jitter != 0 {
		arrival += w.wander(w.freeAt - before)
	}
	switch {
	case c.Loss != 0 && w.loses(p, now-before), p.epoch != w.epoch:
		w.drop(n, p, Lost)
	case c.unruly:
		w.mistreat(n, p, arrival, took)
	default:
		p.timer.Set(arrival)
	}
}

// clearAt is when all that has been sent so far will have left, if the bandwidth stays as it is.
func (w *way) clearAt() time.Duration {
	if w.first == nil {
		return w.freeAt
	}
	took, _ := w.conditions.timeFor(int64(w.waitingBytes), 0)
	return w.freeAt + took
}

// adopt changes the conditions. Packets that have begun to leave keep their time of arrival, but
// the wire is free as soon as the new bandwidth allows: a slow spell must not outlast its fault.
func (w *way) adopt(c *conditions) {
	n, old := w.link.net, w.conditions
	w.conditions = c
	if old == nil || c.Jitter != old.Jitter {
		w.drift = w.within(c.Jitter)
	}
	if old == nil || c.loss != old.loss {
		w.history = afterSilence
	}
	if now := n.clock.Now(); w.freeAt > now {
		w.freeAt = now + time.Duration(units.Scale(int64(w.freeAt-now), int64(old.Bandwidth), int64(c.Bandwidth)))
		if w.first != nil {
			w.awaitWire(n)
		}
	}
}
