package wire

import (
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
)

// LaneID names a lane to its receiver. It stays the same when the sender restarts.
type LaneID [16]byte

// Token names one session of a lane. The receiver draws it at random. The zero Token is none.
type Token uint64

// Identity names a queue manager's journal. It changes when all that the journal held is gone.
type Identity uint64

// Open asks for a session of a lane. Each queue manager on the way routes it as it would the
// lane's messages, until one would store them, or cannot take them.
type Open struct {
	Lane    LaneID
	Address defs.Address
	Toward  defs.Name
	// Hops is how many channels the lane's messages have crossed before this one.
	Hops int64
	// MinSize is the size that every message of the lane has at least.
	MinSize units.Size
	// NextSize is the size of the message that would be sent first.
	NextSize units.Size
	// Waiting says that an application waits, so the messages are refused rather than held up.
	Waiting bool
	// Purpose is what it is for, if not for a lane.
	Purpose Purpose
	// Detours counts the queue managers that have sent it by a fallback.
	Detours int
	Protection
	// Over is the circuit of the Pull that asked for this, if one did.
	Over CircuitID
	// Channel is set if the lane is an IBM MQ channel, whose messages have their addresses in Headers.
	Channel ChannelEnd
	// Relays have passed this frame on, in this order.
	Relays []Relay
}

// Purpose is what an Open is for.
type Purpose uint8

// The purposes.
const (
	ForLane Purpose = iota
	// ForScout only asks whether the way is open. A Close answers it, which is Done if so.
	ForScout
	// ForRequests begins a session of Requests to the local queue at the address.
	ForRequests
	// ForEnrolment asks the certificate server for certificates.
	ForEnrolment
)

// One byte of an Open says where its messages come from. Above that are its purpose, its detours, and whether it has a Protection.
const (
	fromQueue, fromApplication, fromChannel = 0, 1, 2
	purposeShift, detoursShift, twoBits     = 2, 4, 3
	hasProtection                           = 0x80
)

// Relay is a queue manager that an Open passed, and a hash of what it was asked for.
type Relay struct {
	Name    defs.Name
	Request uint64
}

// Kind is OpenKind.
func (Open) Kind() Kind { return OpenKind }

// Append appends the encoded body.
func (o Open) Append(b []byte) []byte {
	b = codec.AppendText(AppendAddress(append(b, o.Lane[:]...), o.Address), o.Toward)
	b = codec.AppendNumber(codec.AppendNumber(b, o.Hops), o.MinSize)
	how := byte(o.Purpose)<<purposeShift | byte(o.Detours)<<detoursShift
	if o.Protection != (Protection{}) {
		how |= hasProtection
	}
	switch {
	case o.Channel.Name != "":
		b = o.Channel.append(append(b, how|fromChannel))
	case o.Waiting:
		b = append(b, how|fromApplication)
	default:
		b = append(b, how|fromQueue)
	}
	if how&hasProtection != 0 {
		b = o.append(b)
	}
	b = codec.AppendNumber(codec.AppendNumber(b, o.Over), o.NextSize)
	for _, relay := range o.Relays {
		b = codec.AppendFixed(codec.AppendText(b, relay.Name), relay.Request)
	}
	return b
}

// DecodeOpen decodes an Open.
func DecodeOpen(body []byte) (o Open, err error) {
	r := codec.NewReader(body)
	copy(o.Lane[:], r.Take(int64(len(o.Lane))))
	o.Address, o.Toward, o.Hops, o.MinSize = ReadAddress(&r), readName(&r), r.Number(), units.Size(r.Number())
	how := r.Byte()
	from := how & twoBits
	if o.Purpose, o.Detours = Purpose(how>>purposeShift&twoBits), int(how&^hasProtection>>detoursShift); from > fromChannel {
		r.Fail()
	}
	if o.Waiting = from == fromApplication; from == fromChannel {
		o.Channel = readChannelEnd(&r)
	}
	if how&hasProtection != 0 {
		o.Protection = readProtection(&r)
	}
	o.Over, o.NextSize = CircuitID(r.Number()), units.Size(r.Number())
	for r.More() {
		o.Relays = append(o.Relays, Relay{readName(&r), r.Fixed()})
	}
	return o, r.End()
}

// Opened answers an Open or, with a Reason, ends a session. Either way the receiver has synced
// Mark and takes nothing more of earlier sessions, so it settles all that was in doubt.
type Opened struct {
	Receiver defs.Name
	Identity Identity
	Mark     Mark
	// Reason refuses the lane's next message.
	Reason defs.Reason
	// Stop says that a queue manager on the way has the stop-channel policy.
	Stop bool
	// Token is that of the new session.
	Token Token
	// MaxSize is the largest message that the session takes.
	MaxSize units.Size
	// Partial is the beginning of a message that an earlier session did not finish.
	Partial Partial
	Demand  Demand
	// Relays passed the Open on toward the receiver, in this order.
	Relays []defs.Name
}

// hasDemand is a bit beside Stop.
const hasDemand = 2

// Partial describes the first bytes of a message. They include its unique id.
type Partial struct {
	Length   int64
	Checksum uint32
}

// PartialOf describes some bytes.
func PartialOf(data []byte) Partial { return Partial{int64(len(data)), codec.Checksum(0, data)} }

// Kind is OpenedKind.
func (Opened) Kind() Kind { return OpenedKind }

// Append appends the encoded body.
func (o Opened) Append(b []byte) []byte {
	b = o.Mark.Append(codec.AppendFixed(codec.AppendText(b, o.Receiver), o.Identity))
	if b = codec.AppendFlag(append(b, byte(o.Reason)), o.Stop); o.Demand != (Demand{}) {
		b[len(b)-1] |= hasDemand
		b = codec.AppendText(AppendGuard(b, o.Demand.Guard), o.Demand.Certified)
	}
	b = codec.AppendNumber(codec.AppendFixed(b, o.Token), o.MaxSize)
	return appendNames(codec.AppendNumber(codec.AppendNumber(b, o.Partial.Length), int64(o.Partial.Checksum)), o.Relays)
}

// DecodeOpened decodes an Opened.
func DecodeOpened(body []byte) (Opened, error) {
	r := codec.NewReader(body)
	o := Opened{Receiver: readName(&r), Identity: Identity(r.Fixed()), Mark: ReadMark(&r), Reason: ReadReason(&r)}
	flags := r.Choice(2 * hasDemand)
	if o.Stop = flags&^hasDemand != 0; flags&hasDemand != 0 {
		o.Demand = Demand{readGuard(&r), readName(&r)}
	}
	o.Token, o.MaxSize = Token(r.Fixed()), units.Size(r.Number())
	o.Partial, o.Relays = Partial{r.Number(), uint32(r.Number())}, readNames(&r)
	return o, r.End()
}
