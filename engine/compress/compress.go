// Package compress packs the frames of one session, each by itself or with those before it in mind.
package compress

import (
	"bytes"
	"compress/lzw"
	"errors"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/mqesim/mqesim/engine/defs"
)

// Workshop is the memory that packing and unpacking take, which all sessions on one goroutine may
// share. The zero Workshop works.
type Workshop struct {
	out      bytes.Buffer
	in       bytes.Reader
	limited  io.LimitedReader
	deflater *flate.Writer
	inflater io.ReadCloser
	lzwOut   *lzw.Writer
	lzwIn    *lzw.Reader
}

// Stream is one direction of a session.
type Stream struct {
	Compressor defs.Compressor
	// history is the last bytes that it has carried.
	history []byte
}

// historySize is small, since a hub keeps one for each of its clients.
const historySize = 2 << 10

const literalBits = 8

// Pack gives the packed text, which lasts until the workshop is next used, or nil if that would be no shorter.
func (s *Stream) Pack(text []byte, w *Workshop) []byte {
	w.out.Reset()
	switch s.Compressor {
	case defs.RLE:
		w.out.Write(appendRuns(w.out.AvailableBuffer(), text))
	case defs.LZW:
		if w.lzwOut == nil {
			w.lzwOut = &lzw.Writer{}
		}
		w.lzwOut.Reset(&w.out, lzw.LSB, literalBits)
		writeAll(w.lzwOut, text)
	default:
		if w.deflater == nil {
			w.deflater, _ = flate.NewWriter(nil, deflateLevel) // the level is valid
		}
		w.deflater.ResetDict(&w.out, s.history)
		writeAll(w.deflater, text)
	}
	if s.Note(text); w.out.Len() >= len(text) {
		return nil
	}
	return w.out.Bytes()
}

// deflateLevel is the least at which the library finds matches, and uses Huffman codes, in short texts.
const deflateLevel = 7

// writeAll cannot fail, as it writes to memory.
func writeAll(packer io.WriteCloser, text []byte) {
	_, _ = packer.Write(text)
	_ = packer.Close()
}

// Note takes a text that goes as it is. Pack and Unpack call it themselves.
func (s *Stream) Note(text []byte) {
	if s.Compressor == defs.History {
		kept := s.history[max(0, min(len(s.history), len(s.history)+len(text)-historySize)):]
		s.history = append(append(s.history[:0], kept...), text[max(0, len(text)-historySize):]...)
	}
}

// ErrTooLarge is the error for bytes that unpack to more than they may.
var ErrTooLarge = errors.New("a packed frame is too large")

// Unpack gives the text, which lasts until the workshop is next used. It stops at the limit.
func (s *Stream) Unpack(packed []byte, limit int, w *Workshop) (text []byte, err error) {
	w.out.Reset()
	w.in.Reset(packed)
	switch s.Compressor {
	case defs.RLE:
		err = expandRuns(&w.out, packed, limit)
	case defs.LZW:
		if w.lzwIn == nil {
			w.lzwIn = &lzw.Reader{}
		}
		w.lzwIn.Reset(&w.in, lzw.LSB, literalBits)
		err = w.readAll(w.lzwIn, limit)
	default:
		if w.inflater == nil {
			w.inflater = flate.NewReader(&w.in)
		}
		if err = w.inflater.(flate.Resetter).Reset(&w.in, s.history); err == nil {
			err = w.readAll(w.inflater, limit)
		}
	}
	if err == nil && w.out.Len() > limit {
		err = ErrTooLarge
	}
	s.Note(w.out.Bytes())
	return w.out.Bytes(), err
}

func (w *Workshop) readAll(unpacker io.Reader, limit int) error {
	w.limited = io.LimitedReader{R: unpacker, N: int64(limit) + 1}
	_, err := w.out.ReadFrom(&w.limited)
	return err
}
