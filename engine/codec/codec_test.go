package codec_test

import (
	"bytes"
	"encoding/binary"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/internal/property"
)

func TestCodec(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "codec")
}

var _ = It("reads what was written, and fails on any less or more", func() {
	property.Check(200, func(t *rapid.T, g Gomega) {
		number, fixed := rapid.Int64Range(0, 1<<62-1).Draw(t, "number"), rapid.Uint64().Draw(t, "fixed")
		text, flag := rapid.String().Draw(t, "text"), rapid.Bool().Draw(t, "flag")
		data := codec.AppendFlag(codec.AppendText(codec.AppendFixed(codec.AppendNumber(nil, number), fixed), text), flag)
		read := func(data []byte) ([]any, error) {
			r := codec.NewReader(data)
			values := []any{r.Number(), r.Fixed(), string(r.Bytes()), r.Flag()}
			return values, r.End()
		}
		g.Expect(read(data)).To(Equal([]any{number, fixed, text, flag}))
		for _, wrong := range [][]byte{data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")], append(data, 0)} {
			_, err := read(wrong)
			g.Expect(err).To(MatchError(codec.ErrMalformed))
		}
	})
})

var _ = It("puts what it would append, in just the room that that takes", func() {
	property.Check(200, func(t *rapid.T, g Gomega) {
		number, text := rapid.Uint64().Draw(t, "number"), rapid.SliceOf(rapid.Byte()).Draw(t, "text")
		appended := append(codec.AppendFixed(codec.AppendNumber([]byte{7}, number), number), text...)
		room := make([]byte, 0, len(appended))
		g.Expect(codec.PutBytes(codec.PutFixed(codec.PutNumber(codec.PutByte(room, 7), number), number), text)).To(Equal(appended))
	})
})

var _ = DescribeTable("A reader fails, and then gives zeros, after", func(data []byte, read func(r *codec.Reader)) {
	r := codec.NewReader(append(data, 1, 1))
	read(&r)
	Expect(r.Byte()).To(BeZero())
	Expect(r.End()).To(MatchError(codec.ErrMalformed))
},
	Entry("a number that could overflow a sum", codec.AppendNumber(nil, int64(1<<62)), func(r *codec.Reader) { r.Number() }),
	Entry("a number of too many bytes", bytes.Repeat([]byte{0x80}, 11), func(r *codec.Reader) { r.Number() }),
	Entry("text that claims to be huge", codec.AppendNumber(nil, int64(1<<32)), func(r *codec.Reader) { r.Bytes() }),
	Entry("a flag that is neither", []byte{2}, func(r *codec.Reader) { r.Flag() }),
	Entry("a choice that there is not", []byte{5}, func(r *codec.Reader) { r.Choice(5) }),
)

var _ = It("gives the check value of CRC-32C, also in pieces", func() {
	Expect(codec.Checksum(codec.Checksum(0, []byte("1234")), []byte("56789"))).To(Equal(uint32(0xE3069283)))
})

// FuzzNumber holds the reader's short cuts to the standard library's way of reading a number.
func FuzzNumber(f *testing.F) {
	for _, number := range []int64{0, 0x7f, 0x80, 1<<14 - 1, 1 << 14, 1<<62 - 1, 1 << 62} {
		f.Add(append(codec.AppendNumber(nil, number), 0))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		g, r := NewWithT(t), codec.NewReader(data)
		read, left := r.Number(), len(r.Rest())
		if number, width := binary.Uvarint(data); width <= 0 || number >= 1<<62 {
			g.Expect(r.End()).To(MatchError(codec.ErrMalformed))
		} else {
			g.Expect([]any{read, left}, r.End()).To(HaveExactElements(int64(number), len(data)-width))
		}
	})
}
