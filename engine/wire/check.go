package wire

import (
	"encoding/binary"

	"github.com/mqesim/mqesim/engine/codec"
)

// This file has the frames by which two ends find out that what one received is not what the other sent.

// Probe asks a lane's receiver to say again, reliably, what it has acknowledged.
type Probe struct {
	// Whole is the last message of which all was sent, and Partial how much of the next was.
	Whole   Number
	Partial int64
}

// Kind is ProbeKind.
func (Probe) Kind() Kind { return ProbeKind }

// Append appends the encoded body.
func (p Probe) Append(b []byte) []byte {
	return codec.AppendNumber(codec.AppendNumber(b, p.Whole), p.Partial)
}

// DecodeProbe decodes a Probe.
func DecodeProbe(body []byte) (Probe, error) {
	r := codec.NewReader(body)
	p := Probe{Number(r.Number()), r.Number()}
	return p, r.End()
}

// Sum stands for the frames that have gone one way on a channel's circuits, but for those that a Probe vouches for.
type Sum uint32

// Sums reports whether frames of this kind go into a Sum.
func (k Kind) Sums() bool { return k != DataKind && k != AckKind && k != PackedKind }

// Add adds an encoded frame.
func (s *Sum) Add(frame []byte, checksummed bool) {
	const odd = 0x9E3779B1 // so that order counts, and nothing is ever forgotten
	if checksummed {
		*s = *s*odd + Sum(binary.LittleEndian.Uint32(frame[len(frame)-checksumSize:]))
	} else {
		*s = *s*odd + Sum(codec.Checksum(0, frame))
	}
}

// Reckoning is a heartbeat that gives the Sum of what its end has sent.
type Reckoning struct {
	Sent Sum
	// Asks for the other end's in return.
	Asks bool
}

// Kind is HeartbeatKind.
func (Reckoning) Kind() Kind { return HeartbeatKind }

// Append appends the encoded body.
func (r Reckoning) Append(b []byte) []byte {
	return codec.AppendFlag(codec.AppendNumber(b, int64(r.Sent)), r.Asks)
}

// DecodeReckoning decodes the body of a heartbeat that has one.
func DecodeReckoning(body []byte) (Reckoning, error) {
	r := codec.NewReader(body)
	reckoning := Reckoning{Sum(r.Number()), r.Flag()}
	return reckoning, r.End()
}
