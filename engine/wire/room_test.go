package wire_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/datagram"
	"github.com/mqesim/mqesim/engine/wire"
)

var _ = Describe("The room that is asked for", func() {
	const largest = 1<<62 - 1
	last := wire.Mark{Token: 1<<64 - 1, Number: 1<<48 - 1}
	bodyOf := func(b []byte) []byte {
		wire.End(b)
		frame, circuit, _, err := wire.Next(b, false)
		Expect(circuit, err).To(BeEquivalentTo(int64(largest)))
		return frame.Body
	}

	It("holds the largest Data", func() {
		data := wire.Data{Mark: last, Offset: largest, Left: largest, Bytes: make([]byte, wire.MaxPart)}
		room := make([]byte, 0, wire.HeaderRoom+data.Room())
		Expect(wire.DecodeData(bodyOf(data.Put(wire.Begin(room, wire.DataKind, largest))))).To(Equal(data))
	})

	It("holds the largest Ack, which fits in a note", func() {
		ack := wire.Ack{Mark: last, Partial: largest}
		frame := ack.Put(wire.Begin(make([]byte, 0, wire.HeaderRoom+wire.AckRoom), wire.AckKind, largest))
		Expect(wire.DecodeAck(bodyOf(frame))).To(Equal(ack))
		Expect(len(frame)).To(BeNumerically("<=", datagram.MaxNoteSize))
	})
})
