package journal_test

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/internal/units"
)

// FuzzSegments recovers two segments of any bytes. What it replays once, it must replay again.
func FuzzSegments(f *testing.F) {
	k := newKeeper(NewWithT(f), 1, 150, 0)
	for id := range int64(5) {
		k.store(id+1, 40)
	}
	names := k.names()
	first, second := k.contents(names[0]), k.contents(names[1])
	f.Add(first, second, uint16(0), uint16(len(first)), false)
	f.Add(first[:50], second, uint16(0), uint16(len(first)), false)
	f.Add([]byte("\x03\x00\x00a\x03\x05\x00b"), []byte("\x03\x00\x09c"), uint16(7), uint16(33), true)
	f.Add([]byte("\x03\x00\x00a\x03\x00\x00b"), []byte("\x03\x00\x00c"), uint16(0), uint16(20), true) // they overlap
	f.Add([]byte("\x03\x00\x00a\x03\x00\x00b"), []byte("\x03\x00\x0dc"), uint16(0), uint16(26), true) // the floor is in mid-segment
	f.Add([]byte("\x03\x00\x00a"), []byte("\x03\x0d\x00b"), uint16(0), uint16(13), true)              // the floor is beyond what was synced
	f.Fuzz(func(t *testing.T, first, second []byte, start, next uint16, sealed bool) {
		k := newKeeper(NewWithT(t), 1, 0, 0)
		for i, at := range []journal.Position{journal.Position(start), journal.Position(next)} {
			contents := [][]byte{first, second}[i]
			if sealed {
				contents = journal.SealEach(contents, 42, at)
			}
			k.overwrite(fmt.Sprintf("%016x-%016x.journal1", 42, at), 0, contents...)
		}
		before := k.reopenAndAppend()
		k.Expect(k.reopenAndAppend()).To(Equal(append(before, "appended")))
	})
}

// reopenAndAppend returns the payloads that were there, whatever they are.
func (k *keeper) reopenAndAppend() (payloads []string) {
	var err error
	k.journal, _, err = journal.Open(journal.Config{FS: k.disk, Identity: 42, SegmentSize: units.MiB}, func(_ journal.Position, payload []byte) error {
		payloads = append(payloads, string(payload))
		return nil
	})
	k.Expect(err).NotTo(HaveOccurred())
	// One large item at the very start keeps all from being reclaimed.
	k.state, k.at = state{1: 0}, map[int64]journal.Position{1: 0}
	k.journal.Account(1, units.MiB)
	k.journal.Filled(append(k.journal.Room(len("appended")), "appended"...))
	k.journal.Require()
	k.settle()
	return slices.DeleteFunc(payloads, func(payload string) bool { return payload == "" })
}
