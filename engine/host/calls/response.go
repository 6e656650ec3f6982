package calls

import (
	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
)

// Response answers a request.
type Response struct {
	Tag    Tag
	Status engine.Status
	Reason defs.Reason
	Code   defs.Code
	// Number is where a browse may go on, or 0 at its end.
	Number int64
	// Intended is where a dead letter was meant to go.
	Intended defs.Address
	// Body is an encoded message, a browse's items, or JSON. For a refusal it may be a sentence.
	Body []byte
}

// Append appends the response as a frame.
func (r *Response) Append(b []byte) []byte {
	b, start := beginFrame(b)
	b = codec.AppendNumber(append(codec.AppendNumber(b, r.Tag), byte(r.Status), byte(r.Reason)), int64(r.Code))
	return endFrame(append(appendAddress(codec.AppendNumber(b, r.Number), r.Intended), r.Body...), start)
}

// Decode replaces the response with that in a frame, of which its body is part.
func (r *Response) Decode(frame []byte) error {
	from := codec.NewReader(frame)
	r.Tag, r.Status, r.Reason = Tag(from.Number()), engine.Status(from.Choice(int(engine.NotFound)+1)), wire.ReadReason(&from)
	r.Code, r.Number = defs.Code(from.Number()), from.Number()
	readAddress(&from, &r.Intended)
	r.Body = from.Rest()
	return from.End()
}

// AppendItem appends a message that a browse found.
func AppendItem(b []byte, c *engine.Content) []byte {
	b = append(AppendQueueKey(b, route.KeyOf(c.Queue)), byte(c.Standing), byte(c.Reason))
	return codec.AppendText(codec.AppendFixed(appendAddress(b, c.Address), c.Expires), c.Message.Append(nil))
}

// ReadItems reads a browse's response. Each queue has only what identifies it.
func ReadItems(body []byte) (items []engine.Content, err error) {
	from := codec.NewReader(body)
	for from.More() {
		key := ReadQueueKey(&from)
		c := engine.Content{Queue: &defs.Queue{Name: key.Name, Type: key.Type, QMgr: key.QMgr}, Message: &message.Message{}}
		c.Standing, c.Reason = engine.Standing(from.Choice(int(engine.Unconfirmed)+1)), wire.ReadReason(&from)
		readAddress(&from, &c.Address)
		if c.Expires = message.WallTime(from.Fixed()); c.Message.Decode(from.Bytes()) != nil {
			from.Fail()
		}
		items = append(items, c)
	}
	return items, from.End()
}

// AppendQueueKey appends what identifies a queue.
func AppendQueueKey(b []byte, key route.QueueKey) []byte {
	return codec.AppendText(codec.AppendText(append(b, byte(key.Type)), key.Name), key.QMgr)
}

// ReadQueueKey reads what AppendQueueKey wrote.
func ReadQueueKey(from *codec.Reader) route.QueueKey {
	return route.QueueKey{Type: defs.QueueType(from.Choice(len(defs.QueueTypeWords))), Name: defs.Name(from.Bytes()), QMgr: defs.Name(from.Bytes())}
}
