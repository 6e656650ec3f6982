package datagram

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/internal/warm"
)

// Owner is the user of a Conn. The slices that it is given are valid only during the call. From
// StreamBytes and Note it may call Write, WriteNote and SetPacketSize; from SendPacket it must not
// call any Conn of the same Pool.
type Owner interface {
	SendPacket(packet []byte)
	// StreamBytes brings the next bytes of the stream, in order.
	StreamBytes(data []byte)
	// Note comes after the stream bytes of the same packet. Notes may be lost, repeated or reordered.
	Note(note []byte)
}

// Verdict is what a packet meant for the connection.
type Verdict uint8

// The verdicts.
const (
	Accepted Verdict = iota // sound, and of this connection: the peer is alive
	Ignored                 // damaged or stray
	Dead                    // one end does not know the connection: close it
)

// Conn is one end of a connection. It never gives up on a silent peer; that is for its owner.
type Conn struct {
	owner      Owner
	pool       *Pool
	notes      *piece // those not yet sent, as they will be in a packet
	packetSize int32
	handshake  handshake
	receiver   receiver
	sender     sender
}

// Init readies a new or closed Conn. The id must be random. A listening Conn sends nothing of its
// own until it has heard the dialler.
func (c *Conn) Init(owner Owner, pool *Pool, id uint32, dialler bool, packetSize int) {
	*c = Conn{owner: owner, pool: pool, handshake: newHandshake(id, dialler)}
	c.SetPacketSize(packetSize)
}

// SetPacketSize sets the size of the largest packet, from 128 to 65,000 bytes. Pieces are cut as
// they are written, so lower it only before the first Write.
func (c *Conn) SetPacketSize(n int) {
	c.packetSize = int32(n)
	c.sender.model.setPacketSize(n)
	if len(c.pool.scratch) < n {
		c.pool.scratch = make([]byte, n)
	}
	if c.pool.draft == nil {
		c.pool.draft = c.pool.newPiece()
	}
}

// RoundTrip is the smoothed round trip, or 0 before the first sample.
func (c *Conn) RoundTrip() time.Duration { return c.sender.roundTrip.smoothed }

// Gap tells one gap in the stream that has come from the next. The zero Gap is none.
type Gap int64

// Gap is the first piece that has not come, if a later one has.
func (c *Conn) Gap() Gap {
	if c.receiver.held == nil {
		return 0
	}
	return Gap(c.receiver.missing) + 1
}

// Draft gives an empty slice with room for so many bytes, to be appended to and given to Write,
// which then need not copy them. No other call to a Conn of the Pool may come between.
func (c *Conn) Draft(size int) []byte {
	if size > spaceSize {
		c.pool.long = slices.Grow(c.pool.long[:0], size)
		return c.pool.long
	}
	return c.pool.draft.data
}

// Write queues a copy of the next bytes of the stream. Nothing leaves until Flush.
func (c *Conn) Write(data []byte) {
	size := int(c.packetSize) - pieceOverhead
	if c.handshake.form >= welcome {
		size -= idSize
	}
	if c.sender.unsent == nil && len(data) <= size && c.pool.isDraft(data) {
		c.sender.extend(c.pool.takeDraft(len(data)))
	} else {
		c.sender.write(data, size, c.pool)
	}
}

// WriteNote queues a copy of a note of at most MaxNoteSize bytes. It is sent once, at the next
// Flush, whatever the congestion.
func (c *Conn) WriteNote(note []byte) {
	if len(note) > MaxNoteSize {
		panic("datagram: note too long")
	}
	if c.notes == nil {
		c.notes = c.pool.newPiece()
	}
	p := c.notes
	if cap(p.data)-len(p.data) <= MaxNoteSize {
		p.data = slices.Grow(p.data, 1+MaxNoteSize)
	}
	p.data = p.data[:len(codec.PutBytes(codec.PutByte(p.data, byte(len(note))|moreNotes), note))]
}

// Receive takes a datagram, which may be any bytes at all. Flush must follow.
func (c *Conn) Receive(now time.Duration, packet []byte) Verdict {
	var s sections
	if !s.parse(packet) {
		return Ignored
	}
	reset := s.flags&resetFlag != 0
	if c.handshake.form == ended || !c.handshake.admit(s.identity, reset) {
		return c.refuse(s.identity, reset)
	}
	if reset {
		c.handshake.form = ended
		return Dead
	}
	if s.ack < s.notes {
		c.sender.acknowledge(now, packet[s.ack:s.notes], c.pool)
	}
	if s.piece < s.end {
		c.receiver.receive(now, packet[s.piece:s.end], c.owner, c.pool)
	}
	for at := s.notes; at < s.piece; {
		end := at + noteSize(packet[at])
		c.owner.Note(packet[at+1 : end])
		at = end
	}
	return Accepted
}

// refuse answers a packet of another conversation. That ends this Conn only if it has none of its own.
func (c *Conn) refuse(stranger identity, reset bool) Verdict {
	if !reset {
		c.sendReset(stranger)
	}
	if c.handshake.maySend() {
		return Ignored
	}
	c.handshake.form = ended
	return Dead
}

// Close sends what is queued, once, and then a reset that makes the peer Dead if it arrives. After
// Dead it sends nothing. It gives all buffers back.
func (c *Conn) Close() {
	if c.handshake.maySend() {
		now := max(c.sender.quietSince, c.receiver.arrived)
		for p := c.sender.due(int(c.packetSize)); p != nil; p = c.sender.due(int(c.packetSize)) {
			c.sendPiece(now, p)
		}
		for c.notes != nil {
			c.finish(c.start(now, 0))
		}
		c.sendReset(c.handshake.identity())
	}
	if c.notes != nil {
		c.pool.freePiece(c.notes)
	}
	c.receiver.close(c.pool)
	c.sender.close(c.pool)
	*c = Conn{owner: c.owner, pool: c.pool, packetSize: c.packetSize, handshake: handshake{form: ended}}
}

// FetchFlight draws into the cache the piece that the next acknowledgement will free for another.
func (c *Conn) FetchFlight() {
	if p := c.sender.first; p != nil {
		warm.Until(p, &p.space[len(p.space)/2])
	}
}
