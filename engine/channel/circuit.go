package channel

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
)

// Handler is one end of a circuit.
type Handler interface {
	// Receive takes a frame, whose bytes it must not keep. An error ends the channel.
	Receive(frame wire.Frame) error
	// Closed says that the other end closed the circuit, or that the channel ended.
	Closed(how wire.Close)
	// Busy reports whether an answer is awaited, so that the channel is not idle.
	Busy() bool
}

// Circuit is one conversation on a channel. The zero Circuit is none.
type Circuit struct {
	Channel *Channel
	ID      wire.CircuitID
	cover   *cover // nil for most
}

type attachment struct {
	id      wire.CircuitID
	handler Handler
	cover   *cover
}

func (a attachment) busy() bool { return a.handler.Busy() }

// Begin begins a circuit. Its first frame must be of a kind that begins one.
func (c *Channel) Begin(handler Handler) Circuit {
	c.nextCircuit += 2
	circuit := Circuit{Channel: c, ID: c.nextCircuit}
	circuit.Attach(handler)
	return circuit
}

// Attach has the circuit's frames given to handler.
func (c Circuit) Attach(handler Handler) {
	if place, found := c.Channel.find(c.ID); found {
		c.Channel.circuits[place] = attachment{c.ID, handler, c.cover}
	} else {
		c.Channel.circuits = slices.Insert(c.Channel.circuits, place, attachment{c.ID, handler, c.cover})
	}
}

// Handler returns the handler of one of the channel's circuits, or nil.
func (c *Channel) Handler(id wire.CircuitID) Handler {
	if place, found := c.find(id); found {
		return c.circuits[place].handler
	}
	return nil
}

// find is a binary search that the compiler can inline, since every frame needs one.
func (c *Channel) find(id wire.CircuitID) (place int, found bool) {
	for end := len(c.circuits); place < end; {
		if middle := int(uint(place+end) / 2); c.circuits[middle].id < id {
			place = middle + 1
		} else {
			end = middle
		}
	}
	return place, place < len(c.circuits) && c.circuits[place].id == id
}

// Send sends a frame on a circuit.
func Send[B wire.Body](c Circuit, body B) {
	c.Channel.used = c.Channel.used || c.Channel.state == established && isUse(body.Kind())
	if c.cover == nil || !confidential(body.Kind()) {
		send(c.Channel, c.ID, body)
		return
	}
	buffers := c.Channel.set.Buffers
	buffers.covered = body.Append(append(slices.Grow(buffers.covered[:0], 2*wire.MaxPart), byte(body.Kind())))
	covered := c.cover.wrap(buffers.covered, buffers)
	if buffers.Onlooker != nil {
		buffers.Onlooker.Covering(wire.Raw{Of: body.Kind(), Bytes: body.Append(nil)}, covered)
	}
	send(c.Channel, c.ID, covered)
}

// mostUnsent is how much of a stream waits for the flush. More would only be copied about.
const mostUnsent = 256 << 10

// SendData is Send for the frame that there are most of. It writes the bytes where they are to wait.
func (c Circuit) SendData(data *wire.Data) {
	channel := c.Channel
	if c.cover != nil || channel.state != established {
		Send(c, *data)
		return
	}
	room := wire.HeaderRoom + data.Room()
	if p := channel.packets; p != nil {
		frame := data.Put(wire.Begin(p.Draft(room), wire.DataKind, c.ID))
		wire.End(frame)
		p.Write(frame)
	} else {
		if len(channel.unsent) >= mostUnsent {
			channel.flushStream()
		}
		start := len(channel.unsent)
		b := data.Put(wire.Begin(slices.Grow(channel.waiting(), room), wire.DataKind, c.ID))
		wire.End(b[start:])
		channel.unsent = wire.AppendChecksum(b, start)
	}
	channel.used = true
	channel.touch()
}

// Hint sends an Ack in the cheapest way. Over udp it may be lost.
func (c Circuit) Hint(ack wire.Ack) {
	channel := c.Channel
	if channel.packets == nil || channel.state != established {
		Send(c, ack)
		return
	}
	var room [wire.HeaderRoom + wire.AckRoom]byte
	frame := ack.Put(wire.Begin(room[:0], wire.AckKind, c.ID))
	wire.End(frame)
	channel.packets.WriteNote(frame)
	channel.touch()
}

// Close ends the circuit, if there is one, and tells only the other end.
func (c *Circuit) Close(how wire.Close) {
	if c.Channel != nil {
		c.Channel.detach(c.ID)
		send(c.Channel, c.ID, how)
		*c = Circuit{}
	}
}

func (c *Channel) detach(id wire.CircuitID) {
	if place, found := c.find(id); found {
		c.circuits = slices.Delete(c.circuits, place, place+1)
	}
}

// isUse leaves out a lane that only asks and is refused, which must not keep others from a listener.
func isUse(kind wire.Kind) bool {
	return kind == wire.DataKind || kind == wire.PullKind || kind >= wire.PackedKind
}

func (c *Channel) dispatch(id wire.CircuitID, frame wire.Frame) error {
	if isUse(frame.Kind) {
		c.usedAt = c.set.now
	}
	place, found := c.find(id)
	if !found {
		if frame.Kind.Begins() && id%2 != c.nextCircuit%2 {
			return c.set.Owner.Begun(Circuit{Channel: c, ID: id}, frame)
		}
		return nil // it crossed our Close
	}
	if circuit := &c.circuits[place]; circuit.cover == nil && frame.Kind != wire.CloseKind {
		return circuit.handler.Receive(frame)
	}
	return c.unwrap(c.circuits[place], frame)
}

// unwrap is for a frame that a circuit's handler cannot take as it is.
func (c *Channel) unwrap(circuit attachment, frame wire.Frame) error {
	switch frame.Kind {
	case wire.CloseKind:
		how, err := wire.DecodeClose(frame.Body)
		c.detach(circuit.id)
		circuit.handler.Closed(how)
		return err
	case wire.ShakeKind:
		return circuit.cover.shake(Circuit{c, circuit.id, circuit.cover}, frame.Body)
	}
	frame, err := circuit.cover.unwrap(frame, c.set.Buffers)
	if err != nil {
		return err
	}
	return circuit.handler.Receive(frame)
}

// breakCircuits takes them one at a time, because a handler that is told may close others.
func (c *Channel) breakCircuits() {
	var how wire.Close
	if !c.Proven {
		how.Reason = defs.Unreachable
	}
	for len(c.circuits) > 0 {
		first := c.circuits[0]
		c.circuits = c.circuits[1:]
		first.handler.Closed(how)
	}
}
