package network

import (
	"encoding/binary"
	"slices"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/units"
)

// Tamper has someone on the link alter, or replay, a share of what is sent, and make each checksum good again.
func (l *Link) Tamper(chance units.Chance, hits *int64) (heal func()) {
	return l.begin(&fault{tampers: &chance, hits: hits})
}

// replayedOneIn is how often a tamperer sends bytes twice, rather than altering them.
const replayedOneIn = 4

// tamper gives what is to be sent in the place of some bytes.
func (s *Socket) tamper(data []byte) []byte {
	w := s.out
	for _, f := range w.link.faults {
		if f.tampers == nil || len(data) == 0 || !w.random.Happens(*f.tampers) {
			continue
		}
		if *f.hits++; w.random.Below(replayedOneIn) == 0 {
			s.send(data)
			continue
		}
		data = slices.Clone(data)
		at := int(w.random.Below(int64(len(data))))
		checked := s.checkedAround(data, at)
		if data[at] ^= byte(1 + w.random.Below(255)); checked != nil {
			end := len(checked) - checksumSize
			binary.LittleEndian.PutUint32(checked[end:], codec.Checksum(0, checked[:end]))
		}
	}
	return data
}

const checksumSize = 4

// checkedAround is the datagram or frame that a byte is in, if that ends in a checksum which an onlooker can see.
func (s *Socket) checkedAround(data []byte, at int) []byte {
	if end := len(data) - checksumSize; s.stream == nil {
		if end < 0 || codec.Checksum(0, data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
			return nil
		}
		return data
	}
	for {
		_, _, size, err := wire.Next(data, true)
		if err != nil || size == 0 {
			return nil
		} else if at < size {
			return data[:size]
		}
		data, at = data[size:], at-size
	}
}
