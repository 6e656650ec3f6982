package channel

import (
	"time"

	"github.com/mqesim/mqesim/engine/datagram"
	"github.com/mqesim/mqesim/engine/wire"
)

// packets is the part of a channel that makes a stream of datagrams.
type packets struct {
	timer    Timer
	deadline time.Duration // to which timer is set, or 0
	gap      datagram.Gap  // as it was in the last round
	datagram.Conn
	channel Channel
}

func (p *packets) begin() {
	c := &p.channel
	p.Init(p, &c.set.Buffers.packets, uint32(c.set.Host.Random()), c.Dialled(), int(c.Hello.PacketSize))
	p.timer = c.set.Host.NewTimer(func() {
		p.deadline = 0
		c.touch()
		c.set.Owner.Finish()
	})
}

func (p *packets) receive(packet []byte) {
	c := &p.channel
	now := c.set.now
	switch p.Receive(now, packet) {
	case datagram.Accepted:
		c.heardAt = now
		c.touch()
	case datagram.Dead:
		c.End()
	}
}

func (p *packets) flush() {
	deadline := p.Flush(p.channel.set.now)
	switch deadline {
	case p.deadline:
	case 0:
		p.timer.Cancel()
	default:
		p.timer.Set(deadline)
	}
	p.deadline = deadline
}

func (p *packets) close() {
	p.Close()
	p.timer.Release()
}

func (p *packets) SendPacket(packet []byte) {
	if c := &p.channel; c.socket != nil {
		c.socket.Send(packet)
		c.sentAt = c.set.now
	}
}

// StreamBytes is given whole pieces, of which only a frame's first and last can be small.
func (p *packets) StreamBytes(data []byte) {
	if p.channel.swallows(data) {
		p.channel.End()
	}
}

// Note takes an Ack, the only frame that may be lost or overtake others.
func (p *packets) Note(note []byte) {
	frame, circuit, size, err := wire.Next(note, false)
	if c := &p.channel; c.state == established && (err != nil || size == 0 || frame.Kind != wire.AckKind || c.dispatch(circuit, frame) != nil) {
		c.End()
	}
}
