package datagram

import (
	"encoding/binary"
	"time"

	"github.com/mqesim/mqesim/engine/codec"
)

type flags uint8

const (
	formBits  flags = 3
	resetFlag flags = 1 << 2
	ackFlag   flags = 1 << 3
	notesFlag flags = 1 << 4
	pieceFlag flags = 1 << 5

	groupsShift = 6
	maxGroups   = 3
	moreNotes   = 0x80

	idSize          = 4
	checksumSize    = 4
	ackSize         = 10
	groupSize       = 10
	pieceHeaderSize = 8
	pieceOverhead   = 1 + idSize + pieceHeaderSize + checksumSize
	// wireOverhead adds the UDP and IP headers, which take up the link too.
	wireOverhead = pieceOverhead + 28
)

// MaxNoteSize is the length of the longest note.
const MaxNoteSize = 48

var byteOrder = binary.LittleEndian

// stamp is a time on the sender's clock. It wraps after 73 minutes.
type stamp uint32

const tickBits = 10

func stampOf(t time.Duration) stamp { return stamp(t >> tickBits) }

func wholeTicks(t time.Duration) time.Duration { return t >> tickBits << tickBits }

// age is how long ago the stamp was made. It is negative if that seems yet to come.
func (s stamp) age(now time.Duration) time.Duration {
	return time.Duration(int32(stampOf(now)-s)) << tickBits
}

// sections says where the parts of a sound packet begin. One that is absent is empty.
type sections struct {
	identity               identity
	flags                  flags
	ack, notes, piece, end int
}

// parse reports whether the packet is sound.
func (s *sections) parse(packet []byte) bool {
	end := len(packet) - checksumSize
	if end < 1+idSize || codec.Checksum(0, packet[:end]) != byteOrder.Uint32(packet[end:]) {
		return false
	}
	flags, at := flags(packet[0]), 1+idSize
	s.identity = identity{form: form(flags & formBits), first: byteOrder.Uint32(packet[1:])}
	if s.identity.form > hello {
		if s.identity.form != welcome || end < at+idSize {
			return false
		}
		s.identity.second, at = byteOrder.Uint32(packet[at:]), at+idSize
	}
	if s.flags, s.ack = flags, at; flags&ackFlag != 0 {
		if at += ackSize + int(flags>>groupsShift)*groupSize; at > end {
			return false
		}
	}
	if s.notes = at; flags&notesFlag != 0 {
		size := measureNotes(packet[at:end])
		if at += size; size == 0 {
			return false
		}
	}
	if s.piece, s.end = at, end; flags&pieceFlag == 0 {
		return at == end
	}
	return end-at >= pieceHeaderSize
}

// noteSize is the size of the note that begins with this byte, with that byte.
func noteSize(first byte) int { return 1 + int(first&^moreNotes) }

// measureNotes gives the size of the notes that data begins with, or 0 if they are malformed.
func measureNotes(data []byte) int {
	for size := 0; size < len(data); {
		first := data[size]
		size += noteSize(first)
		if size > len(data) || noteSize(first) > 1+MaxNoteSize {
			break
		}
		if first&moreNotes == 0 {
			return size
		}
	}
	return 0
}

// grow lengthens a packet, which has the room, and gives the new part.
func grow(packet []byte, size int) (longer, part []byte) {
	return packet[:len(packet)+size], packet[len(packet) : len(packet)+size]
}

// begin starts a packet in the given space.
func begin(space []byte, id identity) []byte {
	packet := space[:1+2*idSize]
	packet[0] = byte(id.form)
	byteOrder.PutUint32(packet[1:], id.first)
	if byteOrder.PutUint32(packet[1+idSize:], id.second); id.form == welcome {
		return packet
	}
	return packet[:1+idSize]
}

func seal(packet []byte) []byte {
	sealed, checksum := grow(packet, checksumSize)
	byteOrder.PutUint32(checksum, codec.Checksum(0, packet))
	return sealed
}
