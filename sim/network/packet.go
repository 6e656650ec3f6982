package network

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/sim/clock"
)

// Sizes on the wire, in bytes.
const (
	mtu       = 1500
	ipHeader  = 20
	udpHeader = 8
	tcpHeader = 20
	// An ICMP error quotes the headers of the datagram that caused it.
	unreachableSize = ipHeader + 8 + ipHeader + udpHeader
	bareSegmentSize = ipHeader + tcpHeader
	maxSegment      = mtu - bareSegmentSize
)

type packetKind uint8

const (
	datagramPacket packetKind = iota
	refusalPacket             // a tcp reset, or an ICMP "port unreachable"
	synPacket                 // from either end
	streamPacket              // an acknowledgement, with or without a segment
	// Notices cross no link. They put off a callback until the next event.
	readyNotice
	brokenNotice
)

// packet is on its way to a socket. Its timer is its arrival.
type packet struct {
	timer clock.Timer
	to    *Socket
	way   *way
	next  *packet // in the way's queue
	data  []byte  // of a datagram
	epoch uint32  // the way's, unless a cut has caught the packet
	size  int32   // with headers
	kind  packetKind
	tcpFields
}

// tcpFields are set only in syn and stream packets.
type tcpFields struct {
	// segment must not be touched if the receiver has had this number: it may be in use again.
	segment  *segment
	number   int64
	stamp    time.Duration // when this was sent
	echo     time.Duration // the stamp that this answers, or 0
	arrivals int64         // how many different segments the sender of this has had
}

func (n *Network) newPacket(kind packetKind, to *Socket, size int) *packet {
	p := n.packets.get()
	if p.to == nil {
		n.clock.Bind(&p.timer, p)
	}
	p.kind, p.to, p.size = kind, to, int32(size)
	return p
}

func (n *Network) clonePacket(p *packet) *packet {
	twin := n.newPacket(p.kind, p.to, int(p.size))
	twin.way, twin.epoch, twin.tcpFields = p.way, p.epoch, p.tcpFields
	twin.carry(p.data)
	return twin
}

func (n *Network) freePacket(p *packet) {
	p.data = p.data[:0]
	n.packets.put(p)
}

// carry copies a datagram's bytes. The packet keeps their room for the next that it carries.
func (p *packet) carry(data []byte) {
	if cap(p.data) < len(data) {
		p.data = slices.Grow(p.data, len(data))
	}
	p.data = p.data[:len(data)]
	copy(p.data, data)
}

// pieces is how many IP fragments the packet travels in.
func (p *packet) pieces() int32 { return int32(uint32(p.size+mtu-1) / mtu) }

// Fire is the packet's arrival.
func (p *packet) Fire() {
	s := p.to
	n := s.net
	n.clock.Note(uint64(p.size)<<8 | uint64(p.kind))
	if n.tap != nil {
		n.tap.arriving(p)
	}
	if p.kind >= readyNotice || p.way.leave(p) {
		s.arrive(p)
	}
	n.freePacket(p)
}
