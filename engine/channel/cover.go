package channel

import (
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/compress"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/engine/wire"
)

// cover is what the two far ends of a circuit do to its messages and requests, which relays between
// them pass on unread: they pack them and, once they have shaken hands, seal them.
//
// The end that was asked makes the offer, since only it knows that there are relays. The other
// answers, with its proof, and is sent a proof in turn.
type cover struct {
	out, in  compress.Stream
	prologue []byte
	keys     *security.Keys
	peer     *security.Peer
	// then is set, with handshake, at the end that has made the offer.
	then      func()
	handshake security.Handshake
}

// Cover has the circuit's frames protected as a guard says. Both ends must give the same lane, and then Attach.
func (c *Circuit) Cover(guard defs.Guard, lane wire.LaneID) {
	if guard != (defs.Guard{}) && c.cover == nil {
		stream := compress.Stream{Compressor: guard.Compressor}
		c.cover = &cover{out: stream, in: stream, prologue: wire.AppendGuard(append([]byte("mqesim circuit 1"), lane[:]...), guard)}
	}
}

// Peer is the queue manager with which the circuit is secure, or nil: the far end's if they have
// shaken hands, and otherwise the channel's.
func (c Circuit) Peer() (peer *security.Peer, far bool) {
	if c.cover != nil && c.cover.keys != nil {
		return c.cover.peer, true
	}
	return c.Channel.Peer(), false
}

// Shake shakes hands with the far end of a covered circuit, and calls then unless the circuit closes first.
func (c Circuit) Shake(then func()) {
	var offer []byte
	c.cover.handshake, offer = security.Offer(c.cover.prologue, c.Channel.set.Host.Random)
	c.cover.then = then
	c.Attach(shaking{})
	send(c.Channel, c.ID, wire.Raw{Of: wire.ShakeKind, Bytes: offer})
}

// shaking is the handler of a circuit that waits for its handshake.
type shaking struct{}

func (shaking) Receive(wire.Frame) error { return codec.ErrMalformed }
func (shaking) Closed(wire.Close)        {}
func (shaking) Busy() bool               { return true }

func (v *cover) shake(c Circuit, message []byte) (err error) {
	var answer []byte
	set := c.Channel.set
	switch {
	case set.Keeper == nil || v.peer != nil:
		return codec.ErrMalformed
	case v.keys != nil:
		return v.meet(set.Keeper, message)
	case v.then == nil:
		v.keys, answer, err = security.Answer(message, v.prologue, set.Host.Random)
	default:
		if v.keys, err = v.handshake.Finish(message[:min(len(message), security.AnswerSize)]); err == nil {
			err = v.meet(set.Keeper, message[security.AnswerSize:])
		}
	}
	if err != nil {
		return err
	}
	send(c.Channel, c.ID, wire.Raw{Of: wire.ShakeKind, Bytes: v.keys.Seal(answer, nil, set.Keeper.Prove(v.keys))})
	if then := v.then; then != nil {
		v.then, v.handshake = nil, security.Handshake{}
		then()
	}
	return nil
}

func (v *cover) meet(keeper Keeper, sealed []byte) error {
	proof, err := v.keys.Open(nil, v.keys.Awaited(), nil, sealed)
	if err == nil {
		v.peer, err = keeper.Meet(proof, v.keys)
	}
	return err
}

func confidential(kind wire.Kind) bool {
	return kind == wire.DataKind || kind == wire.PackedKind || kind == wire.RequestKind
}

// wrap takes a frame's kind and body, as one text, and gives the frame to send in its place.
func (v *cover) wrap(text []byte, buffers *Buffers) wire.Raw {
	if wire.Kind(text[0]) == wire.DataKind && v.out.Compressor != 0 {
		if packed := v.out.Pack(text[1:], &buffers.workshop); packed != nil {
			text = append(append(text[:0], byte(wire.PackedKind)), packed...)
		}
	}
	if v.keys == nil {
		return wire.Raw{Of: wire.Kind(text[0]), Bytes: text[1:]}
	}
	return wire.Raw{Of: wire.SealedKind, Bytes: v.keys.Seal(text[:0], nil, text)}
}

// maxUnpacked is a Data frame with the most that one carries. The receiver limits the whole message as ever.
const maxUnpacked = wire.MaxPart + 64

func (v *cover) unwrap(frame wire.Frame, buffers *Buffers) (wire.Frame, error) {
	if v.keys != nil && (confidential(frame.Kind) || frame.Kind == wire.SealedKind) {
		text, err := v.keys.Open(buffers.uncovered[:0], v.keys.Awaited(), nil, frame.Body)
		if err != nil || len(text) == 0 || !confidential(wire.Kind(text[0])) {
			return frame, codec.ErrMalformed
		}
		frame.Kind, frame.Body, buffers.uncovered = wire.Kind(text[0]), text[1:], text
	}
	switch {
	case frame.Kind == wire.DataKind:
		v.in.Note(frame.Body)
	case frame.Kind == wire.PackedKind && v.in.Compressor != 0:
		text, err := v.in.Unpack(frame.Body, maxUnpacked, &buffers.workshop)
		buffers.uncovered = append(buffers.uncovered[:0], text...) // the handler may pack another
		frame.Kind, frame.Body = wire.DataKind, buffers.uncovered
		return frame, err
	}
	return frame, nil
}
