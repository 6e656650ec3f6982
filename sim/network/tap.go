package network

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/topologies"
)

// Tap is shown the packets that carry processes' bytes. It changes nothing in the run, and must not
// keep the bytes that it is shown.
type Tap interface {
	Sent(p Parcel)
	Dropped(p Parcel, cause Cause)
	Arrived(p Parcel)
	// Closed says that a socket will send no more.
	Closed(s *Socket)
}

// Parcel is a datagram, or one copy of a stream's segment.
type Parcel struct {
	From *Socket
	// Segment numbers a stream's segments from 0.
	Segment int64
	// Data is a datagram. Of a segment it is the process's bytes, and only when that is first sent.
	Data []byte
}

// Cause is why a packet was dropped.
type Cause string

// The causes.
const (
	Lost     Cause = "loss"
	Cut      Cause = "partition"
	Overflow Cause = "full_buffer"
	Damaged  Cause = "damage"
	Unheard  Cause = "no_socket"
)

// Ends are the socket's host, and the far one.
func (s *Socket) Ends() topologies.Pair { return topologies.Pair{s.out.from, s.peer.out.from} }

// Peer is the far end.
func (s *Socket) Peer() *Socket { return s.peer }

// SetTap has every later packet shown to a tap.
func (n *Network) SetTap(t Tap) { n.tap = &tap{t, map[*Socket]*framing{}} }

type tap struct {
	Tap
	// framings are those of the http sockets, whose headers are not their processes' bytes.
	framings map[*Socket]*framing
}

func parcelOf(p *packet) (parcel Parcel, carries bool) {
	return Parcel{From: p.to.peer, Segment: p.number, Data: p.data}, p.kind == datagramPacket || p.kind == streamPacket && p.segment != nil
}

func (t *tap) sent(p *packet) {
	parcel, carries := parcelOf(p)
	if !carries {
		return
	}
	if p.kind == streamPacket && p.segment.firstStamp == 0 {
		if parcel.Data = p.segment.body; parcel.From.adapter == defs.HTTP {
			parcel.Data = t.withoutHeaders(parcel.From, parcel.Data)
		}
	}
	t.Sent(parcel)
}

func (t *tap) withoutHeaders(from *Socket, data []byte) (bodies []byte) {
	f := t.framings[from]
	if f == nil {
		f = &framing{}
		t.framings[from] = f
	}
	for len(data) > 0 {
		if f.headerLeft == 0 && f.bodyLeft == 0 {
			f.headerLeft = len(headerFrom(from))
		}
		var body []byte
		body, data = f.next(data)
		bodies = append(bodies, body...)
	}
	return bodies
}

func (t *tap) dropped(p *packet, cause Cause) {
	if parcel, carries := parcelOf(p); carries {
		if p.epoch != p.way.epoch {
			cause = Cut
		}
		t.Dropped(parcel, cause)
	}
}

// arriving comes before the packet is handed over.
func (t *tap) arriving(p *packet) {
	parcel, carries := parcelOf(p)
	if !carries {
		return
	}
	s := p.to
	heard := s.state == open || s.state == answering ||
		s.adapter == defs.UDP && !s.dialler && (s.peer.peer.state == open || s.state == absent && s.listening())
	if heard && p.epoch == p.way.epoch {
		t.Arrived(parcel)
	} else {
		t.dropped(p, Unheard)
	}
}

func (t *tap) closed(s *Socket) {
	delete(t.framings, s)
	t.Closed(s)
}
