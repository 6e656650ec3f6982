package network

import (
	"time"

	"github.com/mqesim/mqesim/engine/defs"
)

// How often each end repeats its part of the handshake, as in Linux.
const (
	synRetries    = 6
	synAckRetries = 5
)

// sackOption is the bytes that reporting a hole adds to a bare acknowledgement.
const sackOption = 12

// stream is one end of a tcp connection.
type stream struct {
	socket *Socket
	net    *Network
	http   *exchange // nil for plain tcp
	// lastStamp is the time of the last packet sent, moved on if need be so that no two are the same.
	lastStamp time.Duration
	heardAt   time.Duration
	sender
	receiver
}

func newStream(s *Socket) *stream {
	t := &stream{socket: s, net: s.net}
	t.congestion = newCongestion()
	t.retryTimer = s.net.clock.NewTimer((*retryAlarm)(t))
	t.ackTimer = s.net.clock.NewTimer((*ackAlarm)(t))
	if s.adapter == defs.HTTP {
		t.http = newExchange(t)
	}
	return t
}

// release leaves the segments to the garbage collector, as packets may still point to them.
func (t *stream) release() {
	t.retryTimer.Cancel()
	t.ackTimer.Cancel()
	if t.paceTimer != nil {
		t.paceTimer.Cancel()
	}
	if t.http != nil {
		t.http.timer.Cancel()
	}
}

// isOver must be asked after each callback, in which the process may have ended the connection.
func (t *stream) isOver() bool { return t.socket.stream != t }

func (t *stream) close() {
	if t.http != nil {
		t.http.takeTurn()
	} else {
		t.finish()
	}
}

// emit sends a packet, which acknowledges all that has arrived. The segment may be nil.
func (t *stream) emit(kind packetKind, g *segment) {
	t.lastStamp = max(t.net.clock.Now(), t.lastStamp+1)
	p := t.net.newPacket(kind, t.socket.peer, bareSegmentSize)
	p.segment, p.stamp, p.echo, p.arrivals = g, t.lastStamp, t.echo, t.arrivals
	if g != nil {
		p.number = g.number
		p.size += int32(g.size)
	} else if t.hasHole() {
		p.size += sackOption
	}
	t.echo, t.owed = 0, 0
	t.ackTimer.Cancel()
	t.socket.out.send(t.net, p)
}

// greet sends this end's part of the handshake, and waits 1, 2, 4... seconds for the answer.
func (t *stream) greet() {
	t.emit(synPacket, nil)
	t.retryTimer.Set(t.net.clock.Now() + initialTimeout<<t.timeouts)
}

func (t *stream) greetAgain() {
	retries := synAckRetries
	if t.socket.dialler {
		retries = synRetries
	}
	if t.timeouts == retries {
		t.socket.fail()
		return
	}
	t.timeouts++
	t.greet()
}

func (s *Socket) receiveSyn(p *packet) {
	if s.state == absent && s.listening() {
		s.enter(answering)
	}
	t := s.stream
	if t == nil {
		s.refuse()
		return
	}
	t.echo = p.stamp
	switch s.state {
	case answering:
		t.greet()
	case dialling:
		t.owed = ackEvery
		t.establish(p)
		t.acknowledge()
	default:
		t.emit(streamPacket, nil)
	}
}

func (s *Socket) receiveStream(p *packet) {
	t := s.stream
	if t == nil {
		s.refuse()
		return
	}
	if t.heardAt = s.net.clock.Now(); s.state == answering {
		if t.establish(p); t.isOver() {
			return
		}
	} else {
		t.learn(p)
	}
	if p.segment != nil {
		t.receive(p)
	}
	t.pump()
	t.acknowledge()
}

// establish ends the handshake at the packet that answers it.
func (t *stream) establish(answer *packet) {
	t.retryTimer.Cancel()
	t.timeouts = 0
	if answer.echo != 0 {
		t.roundTrip.measure(t.net.clock.Now() - answer.echo)
	}
	t.socket.establish()
	if t.http != nil {
		t.http.takeTurn()
	}
	t.pump()
}

type retryAlarm stream

// Fire acts on an answer that did not come.
func (a *retryAlarm) Fire() {
	if t := (*stream)(a); t.socket.state == open {
		t.expire()
	} else {
		t.greetAgain()
	}
}

type ackAlarm stream

// Fire sends an acknowledgement that found no segment to ride on.
func (a *ackAlarm) Fire() { (*stream)(a).emit(streamPacket, nil) }
