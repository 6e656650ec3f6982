package network

import (
	"encoding/binary"
	"math/bits"
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
)

type socketState uint8

const (
	absent    socketState = iota // a listening end that nothing has reached yet
	answering                    // a listening end in its handshake, unknown to the process
	dialling
	open
	interrupted // broken, and the process is about to be told
	dead
)

// Socket is one end of a connection.
type Socket struct {
	// Endpoint is for the process to keep its end of the connection in. It is dropped when the process
	// lets go or ends, since the far end may hold the socket for long, and would hold all of the process.
	Endpoint channel.Endpoint
	state    socketState
	adapter  defs.Adapter
	dialler  bool
	closing  bool // the process has let go, but the stream has more to deliver
	net      *Network
	peer     *Socket
	out      *way
	stream   *stream // nil for udp, and once the connection is over
	process  Process // once open
}

// Adapter is the protocol that the socket speaks.
func (s *Socket) Adapter() defs.Adapter { return s.adapter }

// Send copies data, and sends it as one datagram or as the next bytes of the stream. A stream
// buffers without limit. A socket that is closed or dead sends nothing.
func (s *Socket) Send(data []byte) {
	if s.out.faulty && s.isLive() {
		data = s.tamper(data)
	}
	s.send(data)
}

func (s *Socket) send(data []byte) {
	switch {
	case !s.isLive() || s.closing:
	case s.stream == nil:
		s.sendDatagram(data)
	case s.stream.http != nil:
		s.stream.http.send(data)
	default:
		s.stream.write(data)
		s.stream.pump()
	}
}

// Close ends the process's use of the socket: it gets no more callbacks for it. A stream still
// delivers what was sent, unless the far end is out of reach for too long.
func (s *Socket) Close() {
	s.Endpoint = nil
	switch {
	case s.closing:
	case s.stream == nil:
		s.discard()
	default:
		s.closing = true
		s.stream.close()
	}
}

// LastMoved is when a stream last had a packet, if it has bytes that are not yet acknowledged or
// that wait behind a hole. Otherwise it is 0.
func (s *Socket) LastMoved() time.Duration {
	if t := s.stream; t != nil && (t.flight.length+t.lost.length > 0 || t.hasHole()) {
		return t.heardAt
	}
	return 0
}

func (s *Socket) isLive() bool { return s.state == open || s.state == dialling }

func (s *Socket) host() *host { return &s.net.hosts[s.out.from] }

// listening reports whether the socket's host takes new connections.
func (s *Socket) listening() bool {
	process := s.host().process
	return process != nil && process.Listens(s.adapter)
}

// enter makes the socket known to its host.
func (s *Socket) enter(state socketState) {
	s.state = state
	s.out.link.sockets = append(s.out.link.sockets, s)
	if s.adapter != defs.UDP {
		s.stream = newStream(s)
	}
}

// establish opens the socket and tells the process, which may refuse it or close it at once.
func (s *Socket) establish() {
	s.state, s.process = open, s.host().process
	switch {
	case s.closing:
	case s.dialler:
		s.process.Connected(s)
	case !s.process.Accept(s):
		s.refuse()
		s.discard()
	}
}

func (s *Socket) arrive(p *packet) {
	switch p.kind {
	case datagramPacket:
		s.receiveDatagram(p.data)
	case streamPacket:
		s.receiveStream(p)
	case synPacket:
		s.receiveSyn(p)
	case refusalPacket:
		s.fail()
	case readyNotice:
		if s.state == dialling {
			s.establish()
		}
	case brokenNotice:
		s.fail()
	}
}

// deliver hands bytes to the process, and folds a sample of them into the run's digest.
func (s *Socket) deliver(data []byte) {
	if last := len(data) - 8; last >= 0 {
		s.net.clock.Note(binary.LittleEndian.Uint64(data) ^ bits.RotateLeft64(binary.LittleEndian.Uint64(data[last:]), 21))
	}
	if !s.closing {
		s.process.Received(s, data)
	}
}

func (s *Socket) post(notice packetKind) {
	s.net.newPacket(notice, s, 0).timer.Set(s.net.clock.Now())
}

// refuse tells the far end that there is no such socket here, if the host has the power to.
func (s *Socket) refuse() {
	size := bareSegmentSize
	if s.adapter == defs.UDP {
		size = unreachableSize
	}
	if !s.host().off {
		s.out.send(s.net, s.net.newPacket(refusalPacket, s.peer, size))
	}
}

// fail ends the connection, and tells the process if the socket is still its own.
func (s *Socket) fail() {
	known := !s.closing && (s.isLive() || s.state == interrupted)
	s.discard()
	if known {
		s.host().process.Closed(s)
	}
}

// interrupt is fail for use outside an event: the process is told in the next.
func (s *Socket) interrupt() {
	switch {
	case s.closing || s.state == answering:
		s.discard()
	case s.isLive():
		s.dropStream()
		s.state = interrupted
		s.post(brokenNotice)
	}
}

// abort ends the connection, and tells the far end of a stream.
func (s *Socket) abort() {
	if s.stream != nil && s.state == open {
		s.refuse()
	}
	s.discard()
}

// discard ends the connection, and tells nobody. After a handshake that came to nothing, a
// listening end can answer the dialler's next try.
func (s *Socket) discard() {
	if s.net.tap != nil {
		s.net.tap.closed(s)
	}
	s.dropStream()
	s.out.link.sockets = without(s.out.link.sockets, s)
	if s.state > answering {
		s.state, s.process = dead, nil
	} else {
		s.state = absent
	}
}

func (s *Socket) dropStream() {
	if s.stream != nil {
		s.stream.release()
		s.stream = nil
	}
}
