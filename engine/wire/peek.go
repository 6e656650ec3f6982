package wire

import (
	"encoding/binary"

	"github.com/mqesim/mqesim/engine/codec"
)

// Seen is a frame, and the circuit that it was seen on.
type Seen struct {
	Frame
	Circuit CircuitID
}

// Peek is Next for an onlooker, who may have only the beginning of a frame. It checks nothing. The
// size is that of the whole frame, or 0 if there are too few bytes to tell; the Body is what there is of it.
func Peek(data []byte, checksummed bool) (frame Seen, size int) {
	if len(data) < lengthSize {
		return frame, 0
	}
	end := lengthSize + int(binary.LittleEndian.Uint16(data))
	if size = end; checksummed {
		size += checksumSize
	}
	r := codec.NewReader(data[lengthSize:min(end, len(data))])
	if frame.Kind, frame.Circuit, frame.Body = Kind(r.Byte()), CircuitID(r.Number()), r.Rest(); r.End() != nil {
		return Seen{}, size
	}
	return frame, size
}
