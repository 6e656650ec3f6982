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
	Kind    Kind
	Circuit CircuitID
	Body    []byte
}

// Body is what a frame of one kind carries.
type Body interface {
	Kind() Kind
	Append(b []byte) []byte
}

// ErrChecksum is the error for a frame that was damaged on its way.
var ErrChecksum = errors.New("a frame's checksum is wrong")

const lengthSize, checksumSize = 2, 4

// Append appends a frame.
func Append[B Body](b []byte, circuit CircuitID, body B, checksummed bool) []byte {
	start := len(b)
	b = body.Append(codec.AppendNumber(append(b, 0, 0, byte(body.Kind())), circuit))
	length := len(b) - start - lengthSize
	if length > math.MaxUint16 {
		// Only absurd names could do this. No kind is 0, so the other end drops the channel.
		b, length = append(b[:start+lengthSize], 0), 1
	}
	binary.LittleEndian.PutUint16(b[start:], uint16(length))
	if checksummed {
		b = binary.LittleEndian.AppendUint32(b, codec.Checksum(0, b[start:]))
	}
	return b
}

// Next decodes the frame at the front of data, and says how many bytes it took: 0 if there are not yet enough.
func Next(data []byte, checksummed bool) (frame Frame, size int, err error) {
	if len(data) < lengthSize {
		return frame, 0, nil
	}
	end := lengthSize + int(binary.LittleEndian.Uint16(data))
	if size = end; checksummed {
		size += checksumSize
	}
	if len(data) < size {
		return frame, 0, nil
	}
	if checksummed && codec.Checksum(0, data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return frame, 0, ErrChecksum
	}
	r := codec.NewReader(data[lengthSize:end])
	frame = Frame{Kind(r.Choice(int(kindsEnd))), CircuitID(r.Number()), r.Rest()}
	if frame.Kind == 0 {
		r.Fail()
	}
	return frame, size, r.End()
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
	// Probe asks a lane's receiver to say again, reliably, what it has acknowledged.
	Probe = Raw{Of: ProbeKind}
)
