// Package codec reads and writes the few primitives that frames, records and messages are made of.
// Fixed-size numbers are little-endian; text and bytes have their length in front.
package codec

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// ErrMalformed is the error for bytes that no writer here could have made.
var ErrMalformed = errors.New("malformed bytes")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum continues a CRC-32C over data.
func Checksum(seed uint32, data []byte) uint32 { return crc32.Update(seed, castagnoli, data) }

// AppendNumber appends a number, which must not be negative, in as few bytes as it needs.
func AppendNumber[T ~int | ~int64 | ~uint64](b []byte, number T) []byte {
	return binary.AppendUvarint(b, uint64(number))
}

// AppendFixed appends a number in eight bytes, which suits random ones.
func AppendFixed[T ~int64 | ~uint64](b []byte, number T) []byte {
	return binary.LittleEndian.AppendUint64(b, uint64(number))
}

// AppendFlag appends a truth value.
func AppendFlag(b []byte, flag bool) []byte {
	if flag {
		return append(b, 1)
	}
	return append(b, 0)
}

// AppendText appends text or bytes behind their length.
func AppendText[T ~string | ~[]byte](b []byte, text T) []byte {
	return append(AppendNumber(b, len(text)), text...)
}

// Reader takes primitives off the front of some bytes. Once it has failed it gives zeros, so a
// decoder reads every field and then asks End.
type Reader struct {
	data   []byte
	failed bool
}

// NewReader reads from data. What it returns as bytes is part of data.
func NewReader(data []byte) Reader { return Reader{data: data} }

// Fail marks the bytes as malformed.
func (r *Reader) Fail() { r.data, r.failed = nil, true }

// More reports whether anything is left.
func (r *Reader) More() bool { return len(r.data) > 0 }

// End reports whether the bytes were well formed and are used up.
func (r *Reader) End() error {
	if r.failed || r.More() {
		return ErrMalformed
	}
	return nil
}

// Take reads so many bytes.
func (r *Reader) Take(count int64) []byte {
	if count > int64(len(r.data)) {
		r.Fail()
		return nil
	}
	taken := r.data[:count:count]
	r.data = r.data[count:]
	return taken
}

// Rest reads all that is left.
func (r *Reader) Rest() []byte {
	rest := r.data
	r.data = nil
	return rest
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if len(r.data) == 0 {
		r.Fail()
		return 0
	}
	first := r.data[0]
	r.data = r.data[1:]
	return first
}

// Choice reads a byte that must be less than count.
func (r *Reader) Choice(count int) byte {
	choice := r.Byte()
	if int(choice) >= count {
		r.Fail()
		return 0
	}
	return choice
}

// Flag reads a truth value.
func (r *Reader) Flag() bool { return r.Choice(2) == 1 }

// Number reads what AppendNumber wrote. It is below 2^62, so that adding two cannot overflow.
func (r *Reader) Number() int64 {
	if len(r.data) > 1 { // Most numbers take one byte or two.
		if low, high := int64(r.data[0]), int64(r.data[1]); low < 0x80 {
			r.data = r.data[1:]
			return low
		} else if high < 0x80 {
			r.data = r.data[2:]
			return low&0x7f | high<<7
		}
	}
	number, width := binary.Uvarint(r.data)
	if width <= 0 || number >= 1<<62 {
		r.Fail()
		return 0
	}
	r.data = r.data[width:]
	return int64(number)
}

// Fixed reads what AppendFixed wrote.
func (r *Reader) Fixed() uint64 {
	if taken := r.Take(8); taken != nil {
		return binary.LittleEndian.Uint64(taken)
	}
	return 0
}

// Bytes reads what AppendText wrote.
func (r *Reader) Bytes() []byte { return r.Take(r.Number()) }

// Len is how many bytes are left.
func (r *Reader) Len() int { return len(r.data) }
