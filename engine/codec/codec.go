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

// The Put functions are like the Append ones, for a slice that is known to have the room. They
// compile to a third of the code, which counts in what is written for every message.

// MaxNumberSize is the room that any number fits in.
const MaxNumberSize = binary.MaxVarintLen64

// PutByte appends a byte.
func PutByte(b []byte, value byte) []byte {
	longer := b[:len(b)+1]
	longer[len(b)] = value
	return longer
}

// PutNumber is like AppendNumber.
func PutNumber[T ~int | ~int64 | ~uint64](b []byte, number T) []byte {
	rest := uint64(number)
	for ; rest >= 0x80; rest >>= 7 {
		b = PutByte(b, byte(rest)|0x80)
	}
	return PutByte(b, byte(rest))
}

// PutFixed is like AppendFixed.
func PutFixed[T ~int64 | ~uint64](b []byte, number T) []byte {
	binary.LittleEndian.PutUint64(b[len(b):len(b)+8], uint64(number))
	return b[:len(b)+8]
}

// PutBytes appends bytes as they are.
func PutBytes(b, bytes []byte) []byte {
	end := len(b) + len(bytes)
	copy(b[len(b):end], bytes)
	return b[:end]
}
