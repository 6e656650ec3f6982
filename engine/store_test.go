package engine

import (
	"bytes"
	"math"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/sim/disk"
)

// writtenInto gives what is written to a record that has just so much room left.
func writtenInto(room int, write func(*store)) []byte {
	folder := disk.New(disk.Config{Clock: clock.New(), Pool: &disk.Pool{}})
	opened, _, err := journal.Open(journal.Config{FS: folder}, nil)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	record := opened.Room(room)
	filled := cap(record) - room
	opened.Filled(record[:filled])
	write(&store{journal: opened})
	return opened.Room(0)[filled:]
}

var _ = ginkgo.Describe("An operation has all the room that it needs", func() {
	const largest = 1<<62 - 1
	long := bytes.Repeat([]byte("x"), 200)
	id := message.ID{Origin: math.MaxUint64, Serial: largest}
	newLargest := func() *entry {
		return &entry{
			id: largest / 2, order: largest, place: &place{encoded: long}, data: long, expires: largest, state: taken, backouts: defs.MaxBackouts,
			claim: claim{confirm: math.MaxUint64, message: id}, session: &session{encoded: long}, number: largest,
		}
	}
	begun := func(operation byte) []byte { return codec.AppendNumber([]byte{operation}, entryID(largest/2)) }
	update := append(codec.AppendNumber(begun(updateOperation), entryID(largest-largest/2)), hasClaim|hasBackouts, byte(taken), 0, 0)
	update = codec.AppendNumber(id.Append(codec.AppendFixed(update, ConfirmID(math.MaxUint64))), int64(defs.MaxBackouts))
	update = append(codec.AppendNumber(update, int64(largest)), long...)
	add := codec.AppendText(codec.AppendFixed(codec.AppendText(begun(addOperation), long), int64(largest)), long)
	mark := wire.Mark{Token: math.MaxUint64, Number: 1<<48 - 1}

	ginkgo.DescribeTable("at its largest:", func(write func(*store), expected []byte) {
		for room := range len(expected) + 100 {
			gomega.Expect(writtenInto(room, write)).To(gomega.Equal(expected), "with room for %d", room)
		}
	},
		ginkgo.Entry("an update", func(s *store) { s.writeUpdate(newLargest()) }, update),
		ginkgo.Entry("an add", func(s *store) { s.writeAdd(newLargest()) }, append(add, update...)),
		ginkgo.Entry("a delete", func(s *store) { s.writeDelete(largest / 2) }, begun(deleteOperation)),
		ginkgo.Entry("a status", func(s *store) {
			st := &status{channel: defs.Name(long)}
			st.retries = largest
			s.saveStatus(st)
		},
			codec.AppendNumber(append(codec.AppendText([]byte{statusOperation}, long), 0), int64(largest))),
		ginkgo.Entry("a note", (&note{noteKey: noteKey{name: string(long)}, value: long}).copyForward,
			codec.AppendText(codec.AppendText([]byte{noteOperation, 0}, long), long)),
		ginkgo.Entry("a mark", func(s *store) { s.saveMark(&inlet{mark: mark}) }, mark.Append(append([]byte{markOperation}, make([]byte, len(wire.LaneID{}))...))),
	)
})
