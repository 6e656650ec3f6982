package wire

import "github.com/mqesim/mqesim/engine/codec"

// Part carries a client's call or the answer to it, or a part of one.
type Part struct {
	Last  bool
	Bytes []byte
}

// Kind is CallKind.
func (Part) Kind() Kind { return CallKind }

// Append appends the encoded body.
func (p Part) Append(b []byte) []byte { return append(codec.AppendFlag(b, p.Last), p.Bytes...) }

// DecodePart decodes a Part. Its Bytes are part of body.
func DecodePart(body []byte) (Part, error) {
	r := codec.NewReader(body)
	p := Part{r.Flag(), r.Rest()}
	return p, r.End()
}
