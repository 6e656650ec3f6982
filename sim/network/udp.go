package network

import "github.com/mqesim/mqesim/engine/defs"

func (s *Socket) sendDatagram(data []byte) {
	const fragmentBody = mtu - ipHeader
	body := uint(udpHeader + len(data))
	fragments := (body + fragmentBody - 1) / fragmentBody
	p := s.net.newPacket(datagramPacket, s.peer, int(body+fragments*ipHeader))
	p.carry(data)
	s.out.send(s.net, p)
}

func (s *Socket) receiveDatagram(data []byte) {
	if s.state != open {
		s = s.successor()
	}
	if s.state == open {
		s.deliver(data)
	}
}

// successor finds or makes the socket that now has the ports of one that is not open. If there can
// be none, it refuses the datagram, and what it returns is not open either.
func (s *Socket) successor() *Socket {
	dialler := s.peer
	switch {
	case s.dialler:
	case dialler.peer.state == open:
		return dialler.peer
	case s.listening():
		next := &Socket{net: s.net, adapter: defs.UDP, peer: dialler, out: s.out}
		dialler.peer = next
		next.enter(answering)
		next.establish()
		return next
	}
	s.refuse()
	return s
}
