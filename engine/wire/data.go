package wire

import (
	"encoding/binary"
	"slices"

	"github.com/mqesim/mqesim/engine/codec"
)

// Number is a message's place in its session, from 1. It is sent in six bytes, which last for
// eight years at a million messages a second.
type Number int64

// Mark is the last message that a receiver took from a lane.
type Mark struct {
	Token  Token
	Number Number
}

// MarkSize is the size of an encoded Mark.
const MarkSize = 14

// Put appends the encoded mark to a slice that has the room.
func (m Mark) Put(b []byte) []byte {
	room := (*[MarkSize]byte)(b[len(b) : len(b)+MarkSize])
	binary.LittleEndian.PutUint64(room[6:], uint64(m.Number)<<16)
	binary.LittleEndian.PutUint64(room[:], uint64(m.Token))
	return b[:len(b)+MarkSize]
}

// Append appends the encoded mark.
func (m Mark) Append(b []byte) []byte { return m.Put(slices.Grow(b, MarkSize)) }

func markIn(b *[MarkSize]byte) Mark {
	return Mark{Token(binary.LittleEndian.Uint64(b[:])), Number(binary.LittleEndian.Uint64(b[6:]) >> 16)}
}

// ReadMark reads an encoded mark.
func ReadMark(r *codec.Reader) Mark {
	if b := r.Take(MarkSize); len(b) == MarkSize {
		return markIn((*[MarkSize]byte)(b))
	}
	return Mark{}
}

// MaxPart is the most of a message that one Data carries, so that lanes take turns on a channel.
const MaxPart = 4 << 10

// Data carries an encoded message, or a part of one.
type Data struct {
	Mark
	// Offset is where in the message Bytes begin, and Left is how much comes after them.
	Offset, Left int64
	Bytes        []byte
}

// Kind is DataKind.
func (Data) Kind() Kind { return DataKind }

// Room is what the encoded body surely fits in.
func (d *Data) Room() int { return MarkSize + 2*codec.MaxNumberSize + len(d.Bytes) }

// Put appends the encoded body to a slice that has the Room.
func (d *Data) Put(b []byte) []byte {
	return codec.PutBytes(codec.PutNumber(codec.PutNumber(d.Mark.Put(b), d.Offset), d.Left), d.Bytes)
}

// Append appends the encoded body.
func (d Data) Append(b []byte) []byte { return d.Put(slices.Grow(b, d.Room())) }

// Whole decodes a Data that has a whole message, as most have, and gives no bytes for any other.
func Whole(body []byte) (Mark, []byte) {
	if len(body) < MarkSize+2 || body[MarkSize]|body[MarkSize+1] != 0 {
		return Mark{}, nil
	}
	return markIn((*[MarkSize]byte)(body)), body[MarkSize+2:]
}

// DecodeData decodes a Data. Its Bytes are part of body.
func DecodeData(body []byte) (Data, error) {
	r := codec.NewReader(body)
	d := Data{ReadMark(&r), r.Number(), r.Number(), r.Rest()}
	return d, r.End()
}

// Ack says that the session's messages up to Mark are stored, and how much of the next has arrived.
// A later Ack says all that an earlier one did, so one may be lost.
type Ack struct {
	Mark
	// Partial is left out if it is 0.
	Partial int64
}

// AckRoom is what an encoded Ack surely fits in.
const AckRoom = MarkSize + codec.MaxNumberSize

// Kind is AckKind.
func (Ack) Kind() Kind { return AckKind }

// Put appends the encoded body to a slice that has AckRoom.
func (a Ack) Put(b []byte) []byte {
	if b = a.Mark.Put(b); a.Partial == 0 {
		return b
	}
	return codec.PutNumber(b, a.Partial)
}

// Append appends the encoded body.
func (a Ack) Append(b []byte) []byte { return a.Put(slices.Grow(b, AckRoom)) }

// DecodeAck decodes an Ack.
func DecodeAck(body []byte) (Ack, error) {
	if len(body) == MarkSize {
		return Ack{Mark: markIn((*[MarkSize]byte)(body))}, nil
	}
	r := codec.NewReader(body)
	a := Ack{ReadMark(&r), r.Number()}
	return a, r.End()
}
