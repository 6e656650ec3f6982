// Package wire encodes the frames that queue managers exchange over a channel.
//
//	length  kind  circuit  body  checksum
//	  2      1    number          4
//
// The length counts from the kind to the end of the body. The checksum is a CRC-32C of all that
// comes before it. Over udp it is left out, because each packet has one of its own.
//
// A circuit is one conversation on a channel. Whoever begins one gives it a number: even for the
// end that dialled, odd for the other. Circuit 0 is the channel itself.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/mqesim/mqesim/engine/codec"
)

// Version is the version of the protocol.
const Version = 1

// Kind is the kind of a frame.
type Kind uint8

// The kinds of frame.
const (
	HelloKind Kind = iota + 1
	WelcomeKind
	HeartbeatKind
	OpenKind
	OpenedKind
	DataKind
	AckKind
	ProbeKind
	PullKind
	CloseKind
	HeaderKind
	SettleKind
	RequestKind
	CallKind
	// ProofKind comes before a Hello or a Welcome on a secure channel.
	ProofKind
	// These are between the far ends of a circuit: its handshake, a packed Data, and a sealed frame.
	ShakeKind
	PackedKind
	SealedKind
	kindsEnd
)

// Begins reports whether a frame of this kind is the first of a circuit.
func (k Kind) Begins() bool {
	return k == OpenKind || k == PullKind || k == SettleKind || k == CallKind
}

// CircuitID is a circuit's number on one channel.
type CircuitID int64

// Frame is a frame whose body is still encoded. A relay passes it on like that.
type Frame struct {
	Kind Kind
	Body []byte
}

// Body is what a frame of one kind carries.
type Body interface {
	Kind() Kind
	Append(b []byte) []byte
}

// ErrChecksum is the error for a frame that was damaged on its way.
var ErrChecksum = errors.New("a frame's checksum is wrong")

const lengthSize, checksumSize = 2, 4

// HeaderRoom is what all that comes before a frame's body surely fits in.
const HeaderRoom = lengthSize + 1 + codec.MaxNumberSize

// Begin appends a frame's header to a slice that has HeaderRoom. The body follows, and then End.
func Begin(b []byte, kind Kind, circuit CircuitID) []byte {
	b = b[:len(b)+lengthSize+1]
	b[len(b)-1] = byte(kind)
	return codec.PutNumber(b, circuit)
}

// End gives a frame its length.
func End(frame []byte) { binary.LittleEndian.PutUint16(frame, uint16(len(frame)-lengthSize)) }

// AppendChecksum follows End, for the frame that begins at start.
func AppendChecksum(b []byte, start int) []byte {
	return binary.LittleEndian.AppendUint32(b, codec.Checksum(0, b[start:]))
}

// Append appends a frame.
func Append[B Body](b []byte, circuit CircuitID, body B, checksummed bool) []byte {
	start := len(b)
	b = body.Append(Begin(slices.Grow(b, HeaderRoom), body.Kind(), circuit))
	if len(b)-start-lengthSize > math.MaxUint16 {
		// Only absurd names could do this. No kind is 0, so the other end drops the channel.
		b = append(b[:start+lengthSize], 0)
	}
	if End(b[start:]); checksummed {
		return AppendChecksum(b, start)
	}
	return b
}

// Next decodes the frame at the front of data, and says how many bytes it took: 0 if there are not yet enough.
func Next(data []byte, checksummed bool) (frame Frame, circuit CircuitID, size int, err error) {
	if len(data) < lengthSize {
		return frame, 0, 0, nil
	}
	end := lengthSize + int(binary.LittleEndian.Uint16(data))
	if size = end; checksummed {
		size += checksumSize
	}
	if len(data) < size {
		return frame, 0, 0, nil
	}
	if checksummed && codec.Checksum(0, data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return frame, 0, 0, ErrChecksum
	}
	content := data[lengthSize:end]
	if len(content) < 2 || content[0] == 0 || content[0] >= byte(kindsEnd) {
		return frame, 0, size, codec.ErrMalformed
	}
	if content[1] < 0x80 {
		return Frame{Kind(content[0]), content[2:]}, CircuitID(content[1]), size, nil
	}
	r := codec.NewReader(content[1:])
	circuit = CircuitID(r.Number())
	return Frame{Kind(content[0]), r.Rest()}, circuit, size, r.End()
}

// Raw is a body that is already encoded.
type Raw struct {
	Of    Kind
	Bytes []byte
}

// Kind is the kind that it was encoded as.
func (r Raw) Kind() Kind { return r.Of }

// Append appends the bytes.
func (r Raw) Append(b []byte) []byte { return append(b, r.Bytes...) }

// The frames that have no body.
var (
	// Heartbeat shows that a quiet end is alive.
	Heartbeat = Raw{Of: HeartbeatKind}
)
