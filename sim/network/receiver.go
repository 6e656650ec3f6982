package network

import (
	"time"

	"github.com/mqesim/mqesim/sim/clock"
)

// An acknowledgement waits for a second segment, or this long for one to ride on.
const (
	ackEvery = 2
	ackDelay = 40 * time.Millisecond
)

// receiver is the half of a stream that puts segments in order and acknowledges them.
type receiver struct {
	expected int64 // the number of the first segment that has not arrived
	arrivals int64
	// early holds the bodies that came past a hole. It is nil while there is none.
	early    map[int64][]byte
	echo     time.Duration // the stamp that is yet to be answered
	owed     int32         // segments not yet acknowledged
	ackTimer *clock.Timer
}

func (r *receiver) hasHole() bool { return r.arrivals > r.expected }

func (t *stream) receive(p *packet) {
	t.echo = p.stamp
	t.owed++
	if p.number != t.expected || t.hasHole() {
		t.owed = ackEvery // the sender must hear of trouble at once
	}
	if p.number == t.expected {
		t.advance(t.take(p))
		return
	}
	if _, had := t.early[p.number]; had || p.number < t.expected {
		return
	}
	if t.early == nil {
		t.early = map[int64][]byte{}
	}
	t.early[p.number] = t.take(p)
}

// take records the first arrival of a segment, and returns its body.
func (t *stream) take(p *packet) []byte {
	t.arrivals++
	p.segment.arrivedStamp = p.stamp
	if far := t.socket.peer.stream; far != nil {
		far.log.write(p.segment)
	}
	return p.segment.body
}

// advance hands on the expected segment's body, and those that were waiting for it.
func (t *stream) advance(body []byte) {
	for {
		t.expected++
		t.consume(body)
		if t.isOver() || !t.hasHole() {
			t.early = nil
			return
		}
		var arrived bool
		if body, arrived = t.early[t.expected]; !arrived {
			return
		}
		delete(t.early, t.expected)
	}
}

func (t *stream) consume(body []byte) {
	switch {
	case len(body) == 0:
		// The process closes in answer, so one packet does for the acknowledgement and the close.
		t.socket.refuse()
		t.socket.fail()
	case t.http != nil:
		t.http.receive(body)
	default:
		t.socket.deliver(body)
	}
	t.net.buffers.put(body)
}

// acknowledge sends or schedules what no segment has carried.
func (t *stream) acknowledge() {
	switch {
	case t.owed == 0 || t.isOver():
	case t.owed >= ackEvery:
		t.emit(streamPacket, nil)
	case !t.ackTimer.IsSet():
		t.ackTimer.Set(t.net.clock.Now() + ackDelay)
	}
}
