package network

import (
	"time"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
)

const (
	// burstMemory is the silence that ends a burst. A fade does not wait for the next packet, and
	// without this one burst would swallow every retry of a sender that backs off.
	burstMemory = 10 * time.Second
	// leastReorderSpread lets packets be overtaken on a link that has next to no latency.
	leastReorderSpread = time.Millisecond
)

// loses draws whether the packet, or any fragment of it, is lost.
func (w *way) loses(p *packet, silence time.Duration) (lost bool) {
	if silence > burstMemory {
		w.history = afterSilence
	}
	for range p.pieces() {
		if w.random.Happens(w.conditions.loss[w.history]) {
			w.history, lost = afterLoss, true
		} else {
			w.history = afterSuccess
		}
	}
	return lost
}

// wander draws the jitter of a packet that leaves this long after the last.
//
// Drawing each packet's afresh, and holding it behind the one before, would raise the mean latency
// of close packets. A walk that is reflected at its bounds stays evenly spread, and with steps no
// longer than the gap it lets no packet overtake.
func (w *way) wander(gap time.Duration) time.Duration {
	jitter := w.conditions.Jitter
	w.drift += w.within(min(gap, 2*jitter))
	if w.drift > jitter {
		w.drift = 2*jitter - w.drift
	} else if w.drift < -jitter {
		w.drift = -2*jitter - w.drift
	}
	return w.drift
}

func (w *way) within(limit time.Duration) time.Duration {
	return random.Within(&w.random, units.Range[time.Duration]{Low: -limit, High: limit})
}

// mistreat sends a packet on, perhaps twice. It spent the time "took" leaving.
func (w *way) mistreat(n *Network, p *packet, arrival, took time.Duration) {
	if w.random.Happens(w.conditions.Duplicate) {
		w.travelling++
		w.disturb(n, n.clonePacket(p), arrival, took)
	}
	w.disturb(n, p, arrival, took)
}

func (w *way) disturb(n *Network, p *packet, arrival, took time.Duration) {
	if !w.damage(n, p) {
		w.drop(n, p, Damaged)
		return
	}
	if w.random.Happens(w.conditions.Reorder) {
		spread := max(w.conditions.Latency, leastReorderSpread)
		arrival += 2*took + time.Duration(w.random.Below(int64(spread)))
	}
	p.timer.Set(arrival)
}

// damage may change a byte of each fragment, and reports whether the packet is still delivered.
// Only a datagram's own bytes are not guarded by a checksum.
func (w *way) damage(n *Network, p *packet) (delivered bool) {
	for range p.pieces() {
		if !w.random.Happens(w.conditions.Corrupt) {
			continue
		}
		if len(p.data) == 0 {
			return false
		}
		if n.tap != nil {
			n.tap.dropped(p, Damaged) // as its receiver will, once it has seen the checksum
		}
		p.data[w.random.Below(int64(len(p.data)))] ^= byte(1 + w.random.Below(255))
	}
	return true
}
