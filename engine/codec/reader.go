package codec

import "encoding/binary"

// Reader takes primitives off the front of some bytes. Once it has failed it gives zeros, so a
// decoder reads every field and then asks End.
type Reader struct {
	data   []byte
	at     int
	failed bool
}

// NewReader reads from data. What it returns as bytes is part of data.
func NewReader(data []byte) Reader { return Reader{data: data} }

// Fail marks the bytes as malformed.
func (r *Reader) Fail() { r.at, r.failed = len(r.data), true }

// Len is how many bytes are left.
func (r *Reader) Len() int { return len(r.data) - r.at }

// More reports whether anything is left.
func (r *Reader) More() bool { return r.at < len(r.data) }

// End reports whether the bytes were well formed and are used up.
func (r *Reader) End() error {
	if r.failed || r.More() {
		return ErrMalformed
	}
	return nil
}

// Take reads so many bytes.
func (r *Reader) Take(count int64) []byte {
	if count > int64(r.Len()) {
		r.Fail()
		return nil
	}
	r.at += int(count)
	return r.data[r.at-int(count) : r.at : r.at]
}

// Rest reads all that is left.
func (r *Reader) Rest() []byte {
	rest := r.data[r.at:]
	r.at = len(r.data)
	return rest
}

// Byte reads one byte.
func (r *Reader) Byte() byte { return r.Choice(1 << 8) }

// Choice reads a byte that must be less than count.
func (r *Reader) Choice(count int) byte {
	if r.More() && int(r.data[r.at]) < count {
		r.at++
		return r.data[r.at-1]
	}
	r.Fail()
	return 0
}

// Flag reads a truth value.
func (r *Reader) Flag() bool { return r.Choice(2) == 1 }

// Number reads what AppendNumber wrote. It is below 2^62, so that adding two cannot overflow.
func (r *Reader) Number() int64 {
	if rest := r.data[r.at:]; len(rest) > 1 { // Most numbers take one byte or two.
		if low, high := int64(rest[0]), int64(rest[1]); low < 0x80 {
			r.at++
			return low
		} else if high < 0x80 {
			r.at += 2
			return low&0x7f | high<<7
		}
	}
	number, width := binary.Uvarint(r.data[r.at:])
	if width <= 0 || number >= 1<<62 {
		r.Fail()
		return 0
	}
	r.at += width
	return int64(number)
}

// Fixed reads what AppendFixed wrote.
func (r *Reader) Fixed() uint64 {
	if r.Len() < 8 {
		r.Fail()
		return 0
	}
	r.at += 8
	return binary.LittleEndian.Uint64(r.data[r.at-8:])
}

// Bytes reads what AppendText wrote.
func (r *Reader) Bytes() []byte { return r.Take(r.Number()) }
