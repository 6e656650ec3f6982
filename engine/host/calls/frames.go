package calls

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
)

const (
	lengthSize = 4
	// PageSize is the size after which a browse's response takes no further message.
	PageSize = 4 * units.MiB
	// MaxFrame bounds a request or a response.
	MaxFrame = defs.MaxMessageSize + 2*PageSize

	readSize = 64 << 10
)

// ErrTooLong is the error for a frame that is longer than MaxFrame.
var ErrTooLong = errors.New("a frame is too long")

func beginFrame(b []byte) ([]byte, int) { return append(b, 0, 0, 0, 0), len(b) }

func endFrame(b []byte, start int) []byte {
	binary.LittleEndian.PutUint32(b[start:], uint32(len(b)-start-lengthSize))
	return b
}

// Frames splits a stream. Its memory grows only with the bytes that have come.
type Frames struct {
	From   io.Reader
	buffer []byte
	used   int
	frames [][]byte
}

// Read waits for a frame, and returns all that are whole. They are valid until the next Read.
func (f *Frames) Read() ([][]byte, error) {
	if rest := f.buffer[f.used:]; cap(f.buffer) > int(PageSize) {
		f.buffer = slices.Clone(rest)
	} else {
		f.buffer = append(f.buffer[:0], rest...)
	}
	for f.used, f.frames = 0, f.frames[:0]; len(f.frames) == 0; {
		f.buffer = slices.Grow(f.buffer, readSize)
		count, err := f.From.Read(f.buffer[len(f.buffer):cap(f.buffer)])
		if f.buffer = f.buffer[:len(f.buffer)+count]; count == 0 && err != nil {
			return nil, err
		}
		if err := f.split(); err != nil {
			return nil, err
		}
	}
	return f.frames, nil
}

func (f *Frames) split() error {
	for rest := f.buffer; len(rest) >= lengthSize; rest = f.buffer[f.used:] {
		length := units.Size(binary.LittleEndian.Uint32(rest))
		if length > MaxFrame {
			return ErrTooLong
		}
		end := lengthSize + int(length)
		if end > len(rest) {
			break
		}
		f.frames, f.used = append(f.frames, rest[lengthSize:end:end]), f.used+end
	}
	return nil
}
