package wire

import (
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
)

// Settle asks the receiver of an earlier session to end it, and to give its mark in an Opened.
// It goes the way that the session went, wherever the routing rules now lead.
type Settle struct {
	Lane  LaneID
	Token Token
	// Over is the circuit of the Pull that it goes back along, if it does.
	Over CircuitID
	// Secured has it go by secure channels.
	Secured bool
	// Onward are the queue managers that it has yet to reach, after the next.
	Onward []defs.Name
}

// Kind is SettleKind.
func (Settle) Kind() Kind { return SettleKind }

// Append appends the encoded body.
func (s Settle) Append(b []byte) []byte {
	return appendNames(codec.AppendFlag(codec.AppendNumber(codec.AppendFixed(append(b, s.Lane[:]...), s.Token), s.Over), s.Secured), s.Onward)
}

// DecodeSettle decodes a Settle.
func DecodeSettle(body []byte) (s Settle, err error) {
	r := codec.NewReader(body)
	copy(s.Lane[:], r.Take(int64(len(s.Lane))))
	s.Token, s.Over, s.Secured, s.Onward = Token(r.Fixed()), CircuitID(r.Number()), r.Flag(), readNames(&r)
	return s, r.End()
}
