package compress

import (
	"bytes"
	"io"
)

// Runs are encoded as in PackBits: a byte n below 128 stands before n+1 literal bytes, and one above
// before a byte that comes 257-n times.
const longestRun, shortestRun = 128, 3

func runAt(text []byte) (length int) {
	for length < min(len(text), longestRun) && text[length] == text[0] {
		length++
	}
	return length
}

func appendRuns(b, text []byte) []byte {
	for len(text) > 0 {
		length := runAt(text)
		if length >= shortestRun {
			b, text = append(b, byte(257-length), text[0]), text[length:]
			continue
		}
		for length < min(len(text), longestRun) && runAt(text[length:]) < shortestRun {
			length++
		}
		b, text = append(append(b, byte(length-1)), text[:length]...), text[length:]
	}
	return b
}

func expandRuns(out *bytes.Buffer, packed []byte, limit int) error {
	for len(packed) > 0 && out.Len() <= limit {
		switch n := int(packed[0]); {
		case n >= longestRun && len(packed) >= 2:
			out.Write(bytes.Repeat(packed[1:2], 257-n))
			packed = packed[2:]
		case n < longestRun && len(packed) >= n+2:
			out.Write(packed[1 : n+2])
			packed = packed[n+2:]
		default:
			return io.ErrUnexpectedEOF
		}
	}
	return nil
}
