package network

import (
	"time"

	"github.com/mqesim/mqesim/sim/clock"
)

// sender is the half of a stream that cuts bytes into segments and sees that they arrive.
type sender struct {
	unsent     segmentList
	flight     segmentList // in order of stamp
	lost       segmentList
	log        arrivalLog
	nextNumber int64
	congestion congestion
	roundTrip  roundTrip
	recovery
	retryTimer *clock.Timer
	finished   bool
	// paceTimer is made only for a window that needs pacing.
	paceTimer *clock.Timer
	pacedTo   time.Duration
}

// write adds bytes to the stream. They leave at the next pump.
func (t *stream) write(data []byte) {
	for len(data) > 0 {
		g := t.unsent.newest
		if g == nil || g.size == maxSegment {
			g = t.addSegment()
		}
		part := min(len(data), maxSegment-g.size)
		g.body = t.net.buffers.extend(g.body, data[:part])
		g.size += part
		data = data[part:]
	}
}

// finish ends the stream, after all that has been written.
func (t *stream) finish() {
	if t.socket.state == dialling && t.unsent.length == 0 {
		t.socket.discard()
		return
	}
	t.finished = true
	t.addSegment()
	t.pump()
}

func (t *stream) addSegment() *segment {
	g := t.net.segments.get()
	*g = segment{number: t.nextNumber}
	t.nextNumber++
	t.unsent.pushBack(g)
	return g
}

// pump sends what the congestion window allows, repairs first, and sets the timer.
func (t *stream) pump() {
	if t.socket.state != open {
		return
	}
	if t.flight.length == 0 && t.net.clock.Now()-t.quietSince > t.roundTrip.timeout(0) {
		t.congestion.restart()
	}
	for t.timeouts == 0 && t.flight.length < t.congestion.window {
		g := t.lost.oldest
		if g == nil {
			g = t.unsent.oldest
		}
		if g == nil || t.heldByPace() {
			break
		}
		t.transmit(g)
	}
	if t.flight.length >= t.congestion.window {
		t.congestion.filled(t.lastStamp)
	}
	t.setRetryTimer()
}

// freeBurst is how many segments may leave at once.
const freeBurst = 64

// heldByPace spreads a larger burst over half a round trip, as Linux's pacing does, so that a whole
// window that is written at once does not overflow the link's buffer.
func (t *stream) heldByPace() bool {
	if t.congestion.window <= freeBurst {
		return false
	}
	now, gap := t.net.clock.Now(), t.roundTrip.smoothed/time.Duration(2*t.congestion.window)
	if t.pacedTo = max(t.pacedTo, now-freeBurst*gap); t.pacedTo <= now {
		t.pacedTo += gap
		return false
	}
	if t.paceTimer == nil {
		t.paceTimer = t.net.clock.NewTimer(clock.Func(t.pump))
	}
	t.paceTimer.Set(t.pacedTo + freeBurst/4*gap)
	return true
}

func (t *stream) transmit(g *segment) {
	g.unlist()
	t.flight.pushBack(g)
	t.emit(streamPacket, g)
	g.stamp = t.lastStamp
	if g.firstStamp == 0 {
		g.firstStamp = g.stamp
	}
	// The link may yet speed up, so the forecast is trusted only so far.
	now := t.net.clock.Now()
	g.leavesAt = now + min(max(t.socket.out.clearAt()-now, 0), maxTimeout)
}

// learn takes in what a packet acknowledges.
func (t *stream) learn(p *packet) {
	if p.echo == 0 && p.arrivals <= t.log.read {
		return
	}
	now := t.net.clock.Now()
	for t.log.read < p.arrivals {
		t.settle(t.log.next(), now)
	}
	// A straggler says nothing of the path as it now is.
	if p.echo != 0 && p.echo >= t.latestArrived {
		t.roundTrip.measure(now - p.echo)
		t.noteArrival(p.echo, now)
	}
	t.findLosses(now)
	if t.timeouts > 0 && t.latestArrived >= t.timeoutStamp {
		t.congestion.collapse(t.timeoutStamp, t.lastStamp)
	}
	t.timeouts, t.quietSince = 0, now
}

// settle forgets a segment that has arrived.
func (t *stream) settle(g *segment, now time.Duration) {
	if g.arrivedStamp < t.latestArrived {
		t.noteOvertaken(g.arrivedStamp, now)
	}
	t.noteArrival(g.arrivedStamp, now)
	t.congestion.arrived(g, t.lastStamp)
	g.unlist()
	t.net.segments.put(g)
}
