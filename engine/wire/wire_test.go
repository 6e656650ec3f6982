package wire_test

import (
	"bytes"
	"math"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/property"
)

func TestWire(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "wire")
}

var (
	mark  = wire.Mark{Token: math.MaxUint64, Number: 1 << 40}
	hello = wire.Hello{From: "Van1", Connection: 3, Channel: defs.PeerToPeer, SpeaksIBM: true, Heartbeat: time.Second, Timeout: time.Hour, PacketSize: 532}
	// bodies has one of each kind, with every field set.
	bodies = []wire.Body{
		hello, wire.Welcome, wire.Heartbeat,
		wire.Open{
			Lane: wire.LaneID{1, 15: 2}, Address: defs.ParseAddress("Q@B"), Toward: "Hub", Hops: 2, MinSize: 300, NextSize: 400,
			Waiting: true, Over: 6, Relays: []wire.Relay{{Name: "R", Request: 7}, {Name: "S", Request: 8}},
		},
		wire.Opened{
			Receiver: "B", Identity: 9, Mark: mark, Reason: defs.DiskFull, Stop: true, Token: 11, MaxSize: 12,
			Partial: wire.Partial{Length: 13, Checksum: math.MaxUint32},
		},
		wire.Data{Mark: mark, Offset: 4096, Left: 1, Bytes: []byte("part")},
		wire.Ack{Mark: mark, Partial: 5}, wire.Probe{Whole: 3, Partial: 5},
		wire.Pull{Queue: "Kept", Toward: "Hub", Hops: 1, Names: []defs.Name{"Van1", "Alias"}},
		wire.Close{Done: true, Reason: defs.Loop},
		wire.Header{Address: defs.ParseAddress("Q@B"), Hops: 3},
		wire.Open{Channel: wire.ChannelEnd{Name: "A.B", Type: defs.ClusterSender, Fast: true}, Over: 2},
	}
)

func decode(frame wire.Frame) (wire.Body, error) {
	switch frame.Kind {
	case wire.HelloKind:
		return wire.DecodeHello(frame.Body)
	case wire.OpenKind:
		return wire.DecodeOpen(frame.Body)
	case wire.OpenedKind:
		return wire.DecodeOpened(frame.Body)
	case wire.DataKind:
		return wire.DecodeData(frame.Body)
	case wire.AckKind:
		return wire.DecodeAck(frame.Body)
	case wire.PullKind:
		return wire.DecodePull(frame.Body)
	case wire.ProbeKind:
		return wire.DecodeProbe(frame.Body)
	case wire.HeaderKind:
		return wire.DecodeHeader(frame.Body)
	case wire.CloseKind:
		return wire.DecodeClose(frame.Body)
	}
	return wire.Raw{Of: frame.Kind}, nil
}

func stream(checksummed bool) (data []byte) {
	for i, body := range bodies {
		data = wire.Append(data, wire.CircuitID(i*100), body, checksummed)
	}
	return data
}

var _ = Describe("Frames", func() {
	It("come back as they were, however their stream is split", func() {
		property.Check(200, func(t *rapid.T, g Gomega) {
			checksummed := rapid.Bool().Draw(t, "checksummed")
			data, taken := stream(checksummed), 0
			var got []wire.Body
			for arrived := 0; taken < len(data); {
				frame, circuit, size, err := wire.Next(data[taken:arrived], checksummed)
				g.Expect(err).NotTo(HaveOccurred())
				if taken += size; size == 0 {
					arrived += rapid.IntRange(1, len(data)-arrived).Draw(t, "piece")
					continue
				}
				body, err := decode(frame)
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(circuit).To(BeEquivalentTo(len(got) * 100))
				got = append(got, body)
			}
			g.Expect(got).To(Equal(bodies))
		})
	})

	It("are refused if any bit is flipped", func() {
		following := bytes.Repeat(stream(true), 1<<16/len(stream(true))+1) // enough for any length
		for _, body := range bodies {
			frame := wire.Append(nil, 2, body, true)
			data := append(slices.Clone(frame), following...)
			for bit := range 8 * len(frame) {
				data[bit/8] ^= 1 << (bit % 8)
				_, _, _, err := wire.Next(data, true)
				Expect(err).To(MatchError(wire.ErrChecksum))
				copy(data, frame)
			}
		}
	})

	It("that would be too long to state their length are malformed, and keep their place in the stream", func() {
		data := wire.Append(nil, 2, wire.Raw{Of: wire.DataKind, Bytes: make([]byte, 1<<16)}, true)
		_, _, size, err := wire.Next(data, true)
		Expect(err).To(MatchError(codec.ErrMalformed))
		Expect(data).To(HaveLen(size))
	})
})

var _ = DescribeTable("A Hello is refused if it has", func(spoil func(h *wire.Hello), version int) {
	spoilt := hello
	spoil(&spoilt)
	body := spoilt.Append(nil)
	body[0] = byte(version)
	_, err := wire.DecodeHello(body)
	Expect(err).To(MatchError(codec.ErrMalformed))
},
	Entry("another version", func(*wire.Hello) {}, wire.Version+1),
	Entry("a heartbeat that would leave time for nothing else", func(h *wire.Hello) { h.Heartbeat = time.Microsecond }, wire.Version),
	Entry("a heartbeat that would overflow the clock", func(h *wire.Hello) { h.Heartbeat = 1<<62 - 1 }, wire.Version),
	Entry("a timeout that would overflow the clock", func(h *wire.Hello) { h.Timeout = 1<<62 - 1 }, wire.Version),
	Entry("packets that are too small", func(h *wire.Hello) { h.PacketSize = defs.MinPacketSize - 1 }, wire.Version),
	Entry("packets that are too large", func(h *wire.Hello) { h.PacketSize = defs.MaxPacketSize + 1 }, wire.Version),
)

// FuzzFrames decodes any stream. A body that is well formed must come back the same when it is encoded again.
func FuzzFrames(f *testing.F) {
	f.Add(stream(true), true)
	for _, body := range bodies {
		f.Add(wire.Append(nil, 2, body, false), false)
	}
	f.Fuzz(func(t *testing.T, data []byte, checksummed bool) {
		for {
			frame, _, size, err := wire.Next(data, checksummed)
			if err != nil || size == 0 {
				return
			}
			if body, err := decode(frame); err == nil {
				NewWithT(t).Expect(decode(wire.Frame{Kind: frame.Kind, Body: body.Append(nil)})).To(Equal(body))
			}
			data = data[size:]
		}
	})
}
