package engine

import (
	"encoding/binary"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/wire"
)

// chain is a running checksum of what goes one way between a RemoteQueue and its servant, and ends
// each request and outcome. On a hop in the clear, one that was altered or repeated would otherwise
// be acted on, and could leave a message locked under an id that nobody knows.
type chain uint32

const chainSize = 4

// chains are those of one session. They begin with its lane, which makes the confirm id.
type chains struct{ requests, answers chain }

func chainsOf(lane wire.LaneID) chains {
	first := chain(codec.Checksum(0, lane[:]))
	return chains{first, first}
}

func (c *chain) add(data []byte) { *c = chain(codec.Checksum(uint32(*c), data)) }

// note takes in a message's id, by which its get is confirmed. Its body is for the application to judge.
func (c *chain) note(m *message.Message) { c.add(m.ID.Append(nil)) }

// link gives the frame to send for a body.
func (c *chain) link(body wire.Body) wire.Raw {
	encoded := body.Append(nil)
	c.add(encoded)
	return wire.Raw{Of: body.Kind(), Bytes: binary.LittleEndian.AppendUint32(encoded, uint32(*c))}
}

// unlink decodes a frame that link made, if it is the next.
func unlink[B wire.Body](c *chain, frame wire.Frame, decode func([]byte) (B, error)) (body B, err error) {
	end := len(frame.Body) - chainSize
	if end < 0 || frame.Kind != body.Kind() {
		return body, codec.ErrMalformed
	}
	if c.add(frame.Body[:end]); uint32(*c) != binary.LittleEndian.Uint32(frame.Body[end:]) {
		return body, codec.ErrMalformed
	}
	return decode(frame.Body[:end])
}
