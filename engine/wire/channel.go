package wire

import (
	"time"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
)

// Hello is the first frame of the end that dialled. It sends no other until it is welcomed.
type Hello struct {
	From defs.Name
	// Connection tells apart the channels that one queue manager opens to another.
	Connection int64
	Channel    defs.ChannelKind
	// SpeaksIBM says that it is IBM MQ, or a gateway.
	SpeaksIBM  bool
	Heartbeat  time.Duration
	Timeout    time.Duration
	PacketSize units.Size
}

// speaksIBM is a bit beside the kind of channel.
const speaksIBM = 2

// Kind is HelloKind.
func (Hello) Kind() Kind { return HelloKind }

// Append appends the encoded body.
func (h Hello) Append(b []byte) []byte {
	kind := byte(h.Channel)
	if h.SpeaksIBM {
		kind |= speaksIBM
	}
	b = codec.AppendNumber(codec.AppendText(append(b, Version, kind), h.From), h.Connection)
	return codec.AppendNumber(codec.AppendNumber(codec.AppendNumber(b, h.Heartbeat), h.Timeout), h.PacketSize)
}

// DecodeHello decodes a Hello of this version of the protocol.
func DecodeHello(body []byte) (h Hello, err error) {
	r := codec.NewReader(body)
	version, kind := r.Byte(), r.Choice(2*speaksIBM)
	h.Channel, h.SpeaksIBM, h.From, h.Connection = defs.ChannelKind(kind&^speaksIBM), kind&speaksIBM != 0, readName(&r), r.Number()
	h.Heartbeat, h.Timeout, h.PacketSize = time.Duration(r.Number()), time.Duration(r.Number()), units.Size(r.Number())
	timely := h.Heartbeat >= units.MinInterval && max(h.Heartbeat, h.Timeout) <= units.MaxDuration
	if version != Version || !timely || h.PacketSize < defs.MinPacketSize || h.PacketSize > defs.MaxPacketSize {
		r.Fail()
	}
	return h, r.End()
}

// Welcome answers a Hello. A listener that will not have the channel closes it instead.
var Welcome = Raw{Of: WelcomeKind}

// Close ends a circuit. The zero Close says that something on its way broke, and that it is worth
// trying again.
type Close struct {
	// Done says that the circuit has served its purpose.
	Done bool
	// Reason says why a relay could not carry it further. It says nothing of messages in doubt.
	Reason defs.Reason
}

// Kind is CloseKind.
func (Close) Kind() Kind { return CloseKind }

// Append appends the encoded body.
func (c Close) Append(b []byte) []byte { return append(codec.AppendFlag(b, c.Done), byte(c.Reason)) }

// DecodeClose decodes a Close.
func DecodeClose(body []byte) (Close, error) {
	r := codec.NewReader(body)
	c := Close{Done: r.Flag(), Reason: ReadReason(&r)}
	return c, r.End()
}

// Pull asks a home server to open, back along this circuit, the lanes that it keeps for some names.
// The home server closes the circuit when they are empty.
type Pull struct {
	Queue  defs.Name
	Toward defs.Name
	Hops   int64
	// Names are the puller's own name, and then its aliases.
	Names []defs.Name
	Protection
}

// Kind is PullKind.
func (Pull) Kind() Kind { return PullKind }

// Append appends the encoded body.
func (p Pull) Append(b []byte) []byte {
	if p.Protection != (Protection{}) {
		b = p.append(append(b, 0)) // as no queue has an empty name
	}
	return appendNames(codec.AppendNumber(codec.AppendText(codec.AppendText(b, p.Queue), p.Toward), p.Hops), p.Names)
}

// DecodePull decodes a Pull.
func DecodePull(body []byte) (Pull, error) {
	r := codec.NewReader(body)
	p := Pull{Queue: readName(&r)}
	if p.Queue == "" {
		p.Protection, p.Queue = readProtection(&r), readName(&r)
	}
	if p.Toward, p.Hops, p.Names = readName(&r), r.Number(), readNames(&r); len(p.Names) == 0 || p.Queue == "" {
		r.Fail()
	}
	return p, r.End()
}

func readName(r *codec.Reader) defs.Name { return defs.Name(r.Bytes()) }

// ReadReason reads a reason.
func ReadReason(r *codec.Reader) defs.Reason { return defs.Reason(r.Choice(len(defs.ReasonWords))) }

// AppendAddress appends an address.
func AppendAddress(b []byte, a defs.Address) []byte {
	return codec.AppendText(codec.AppendText(b, a.Queue), a.QMgr)
}

// ReadAddress reads an address.
func ReadAddress(r *codec.Reader) defs.Address {
	return defs.Address{Queue: readName(r), QMgr: readName(r)}
}

func appendNames(b []byte, names []defs.Name) []byte {
	for _, name := range names {
		b = codec.AppendText(b, name)
	}
	return b
}

func readNames(r *codec.Reader) (names []defs.Name) {
	for r.More() {
		names = append(names, readName(r))
	}
	return names
}
