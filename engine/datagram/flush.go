package datagram

import (
	"time"

	"github.com/mqesim/mqesim/engine/codec"
)

// Flush sends what is due: repeats, new pieces, notes and acknowledgements. It returns when it must
// next be called, which is after now, or 0 for never.
func (c *Conn) Flush(now time.Duration) (deadline time.Duration) {
	if !c.handshake.maySend() {
		return 0
	}
	if c.sender.first != nil {
		deadline = c.flushStream(now)
	}
	r := &c.receiver
	for c.notes != nil || r.unanswered > 0 && r.ackDue <= now {
		c.finish(c.start(now, 0))
	}
	if r.unanswered > 0 {
		deadline = sooner(deadline, r.ackDue)
	}
	return deadline
}

// sooner is the earlier of two deadlines, where 0 is never.
func sooner(a, b time.Duration) time.Duration {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}

func (c *Conn) flushStream(now time.Duration) time.Duration {
	s := &c.sender
	var lossDue time.Duration
	if s.flying != nil {
		lossDue = s.findLosses(now)
	}
	deadline := sooner(lossDue, c.sendPieces(now))
	if s.flying == nil {
		return deadline
	}
	probeDue := s.probeDue()
	if probeDue <= now {
		c.sendProbe(now)
		probeDue = s.probeDue()
	}
	return sooner(deadline, probeDue)
}

// sendPieces sends all that the window and the pace allow. It returns when the pace allows more, or 0.
func (c *Conn) sendPieces(now time.Duration) time.Duration {
	s, m := &c.sender, &c.sender.model
	for {
		p := s.due(int(c.packetSize))
		if p == nil {
			m.idle()
			return 0
		}
		if s.flight >= m.window {
			m.pacer.waiting = false
			return 0
		}
		if until := m.pacer.hold(now, m.packetCost); until != 0 {
			return until
		}
		c.sendPiece(now, p)
	}
}

func (c *Conn) sendProbe(now time.Duration) {
	if p := c.sender.probe(now); p != nil {
		c.sendPiece(now, p)
	} else {
		c.sendNumbered(now, c.sender.next, nil)
	}
}

func (c *Conn) sendPiece(now time.Duration, p *piece) {
	c.sender.send(now, p)
	c.sendNumbered(now, p.number, p.data)
}

func (c *Conn) sendNumbered(now time.Duration, number pieceNumber, data []byte) {
	size := pieceHeaderSize + len(data)
	packet, section := grow(c.start(now, size), size)
	packet[0] |= byte(pieceFlag)
	byteOrder.PutUint64(section, uint64(number)|uint64(stampOf(now))<<32)
	copy(section[pieceHeaderSize:], data)
	c.finish(packet)
}

func (c *Conn) sendReset(id identity) {
	packet := begin(c.pool.scratch, id)
	packet[0] |= byte(resetFlag)
	c.finish(packet)
}

// start begins a packet with as much of the acknowledgement and notes as leaves the reserved room.
func (c *Conn) start(now time.Duration, reserved int) []byte {
	packet := begin(c.pool.scratch, c.handshake.identity())
	limit := int(c.packetSize) - checksumSize - reserved
	if c.receiver.unanswered > 0 {
		packet = c.receiver.appendAck(packet, limit-len(packet), now)
	}
	if c.notes != nil {
		packet = c.appendNotes(packet, limit-len(packet))
	}
	return packet
}

func (c *Conn) appendNotes(packet []byte, room int) []byte {
	notes, size, last := c.notes.data, 0, 0
	for size < len(notes) && size+noteSize(notes[size]) <= room {
		last, size = size, size+noteSize(notes[size])
	}
	if size == 0 {
		return packet
	}
	notes[last] &^= moreNotes
	packet[0] |= byte(notesFlag)
	packet = codec.PutBytes(packet, notes[:size])
	if size < len(notes) {
		c.notes.data = notes[:copy(notes, notes[size:])]
	} else {
		c.pool.freePiece(c.notes)
		c.notes = nil
	}
	return packet
}

func (c *Conn) finish(packet []byte) { c.owner.SendPacket(seal(packet)) }
