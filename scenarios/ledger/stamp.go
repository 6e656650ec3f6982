package ledger

import (
	"encoding/binary"
	"hash/crc32"
)

// MinBody is the size of the stamp: a checksum of all that follows, and the serial number.
const MinBody = 8

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// filler has no pattern that damage could preserve. Its length is prime, so each body starts elsewhere in it.
var filler = func() (bytes [1021]byte) {
	state := uint32(1)
	for i := range bytes {
		state = state*1664525 + 1013904223
		bytes[i] = byte(state >> 24)
	}
	return bytes
}()

func stamp(body []byte, serial Serial) []byte {
	binary.LittleEndian.PutUint32(body[4:], uint32(serial))
	rest := body[MinBody:]
	for from := int(serial) % len(filler); len(rest) > 0; from = 0 {
		rest = rest[copy(rest, filler[from:]):]
	}
	return seal(body)
}

func seal(body []byte) []byte {
	binary.LittleEndian.PutUint32(body, crc32.Checksum(body[4:], castagnoli))
	return body
}

func isSound(body []byte) bool {
	return len(body) >= MinBody && binary.LittleEndian.Uint32(body) == crc32.Checksum(body[4:], castagnoli)
}

// SerialOf is the message that a body names, or -1. It needs only the first MinBody bytes.
func (l *Ledger) SerialOf(body []byte) Serial {
	if len(body) < MinBody || binary.LittleEndian.Uint32(body[4:]) >= uint32(l.count) {
		return -1
	}
	return Serial(binary.LittleEndian.Uint32(body[4:]))
}
