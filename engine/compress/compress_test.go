package compress_test

import (
	"bytes"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/engine/compress"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/property"
)

func TestCompress(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "compress")
}

var _ = DescribeTableSubtree("the compressor", func(compressor defs.Compressor) {
	var w compress.Workshop

	It("gives back each text of a stream", func() {
		property.Check(50, func(t *rapid.T, g Gomega) {
			out, in := compress.Stream{Compressor: compressor}, compress.Stream{Compressor: compressor}
			for range 10 {
				text := bytes.Repeat(rapid.SliceOfN(rapid.ByteRange(0, 3), 1, 40).Draw(t, "text"), rapid.IntRange(1, 150).Draw(t, "times"))
				if packed := bytes.Clone(out.Pack(text, &w)); packed == nil {
					in.Note(text)
				} else {
					g.Expect(in.Unpack(packed, len(text), &w)).To(Equal(text))
				}
			}
		})
	})

	It("stops unpacking at the limit", func() {
		packed := bytes.Clone((&compress.Stream{Compressor: compressor}).Pack(make([]byte, 1<<20), &w))
		text, err := (&compress.Stream{Compressor: compressor}).Unpack(packed, 1000, &w)
		Expect(err).To(MatchError(compress.ErrTooLarge))
		Expect(len(text)).To(BeNumerically("<", 1200))
	})
}, Entry(nil, defs.RLE), Entry(nil, defs.LZW), Entry(nil, defs.Gzip), Entry(nil, defs.History))

var _ = It("history makes little of a text that it has carried before", func() {
	var w compress.Workshop
	s, text := compress.Stream{Compressor: defs.History}, []byte("Pack my box with five dozen liquor jugs.")
	Expect(s.Pack(text, &w)).To(BeNil())
	Expect(len(s.Pack(text, &w))).To(BeNumerically("~", 8, 6))
})

func FuzzUnpack(f *testing.F) {
	f.Add(uint8(defs.RLE), []byte{200, 1, 1, 2, 3})
	f.Fuzz(func(t *testing.T, compressor uint8, packed []byte) {
		s := compress.Stream{Compressor: 1 + defs.Compressor(compressor%4)}
		if text, err := s.Unpack(packed, 100, &compress.Workshop{}); err == nil && len(text) > 100 {
			t.Errorf("it gave %d bytes", len(text))
		}
	})
}
