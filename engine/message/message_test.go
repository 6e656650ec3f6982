package message_test

import (
	"bytes"
	"reflect"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/property"
)

func TestMessage(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "message")
}

var somePart = rapid.OneOf(rapid.Just[[]byte](nil), rapid.SliceOfN(rapid.Byte(), 1, 200))

var someMessage = rapid.Custom(func(t *rapid.T) message.Message {
	return message.Message{
		ID:            message.ID{Origin: rapid.Uint64().Draw(t, "origin"), Serial: rapid.Int64Range(0, 1<<62-1).Draw(t, "serial")},
		Priority:      defs.Priority(rapid.IntRange(0, defs.Levels).Draw(t, "priority")),
		NonPersistent: rapid.Bool().Draw(t, "non-persistent"),
		Expires:       message.WallTime(rapid.Int64().Draw(t, "expires")),
		MessageID:     somePart.Draw(t, "message id"),
		CorrelationID: somePart.Draw(t, "correlation id"),
		ReplyTo:       somePart.Draw(t, "reply to"),
		Wrapped:       rapid.Bool().Draw(t, "wrapped"),
		Fields:        somePart.Draw(t, "fields"),
		Body:          rapid.SliceOf(rapid.Byte()).Draw(t, "body"),
	}
})

var _ = It("decodes a message as it was, and bounds what encoding adds", func() {
	property.Check(300, func(t *rapid.T, g Gomega) {
		m, decoded := someMessage.Draw(t, "message"), someMessage.Draw(t, "what is overwritten")
		encoded := m.Append([]byte("before"))[len("before"):]
		g.Expect(len(encoded)).To(BeNumerically("<=", m.Size()+message.MaxOverhead))
		g.Expect(decoded.Decode(encoded)).To(Succeed())
		g.Expect(decoded).To(Equal(m))

		m.Priority = defs.PriorityOf(2)
		message.SetPriority(encoded, m.Priority)
		g.Expect(encoded).To(Equal(m.Append(nil)))
		g.Expect(decoded.Decode(encoded[:len(encoded)-len(m.Body)-1])).NotTo(Succeed())
	})
})

var _ = DescribeTable("encodes the same whatever room is left in the slice,", func(m message.Message) {
	m.ID, m.Expires, m.NonPersistent = message.ID{Origin: 1, Serial: 1<<62 - 1}, 1, true
	var decoded message.Message
	for room := range int(m.Size()) + 2*message.MaxOverhead {
		if err := decoded.Decode(m.Append(make([]byte, 0, room))); err != nil || !reflect.DeepEqual(decoded, m) {
			Expect(decoded).To(Equal(m), "with room for %d: %v", room, err)
		}
	}
},
	Entry("if it is plain", message.Message{Body: []byte("body")}),
	Entry("or has every part", message.Message{
		Wrapped: true, Kind: message.Retained, Reports: 1, MessageID: long, CorrelationID: long, ReplyTo: long, Fields: long, Body: long, Topic: long, Brokers: long,
	}),
)

// long takes two bytes to give its length, and is a sound path of brokers.
var long = make([]byte, 128)

var _ = DescribeTable("A filter", func(filter *message.Filter, matches bool) {
	Expect(filter.Matches(&message.Message{
		ID: message.ID{Origin: 1, Serial: 2}, Priority: defs.PriorityOf(0), MessageID: []byte("m"), CorrelationID: []byte("c"),
		Fields: message.NewFields(values{"a": message.Of(int32(1)), "b": message.Text("x")}),
	})).To(Equal(matches))
},
	Entry("that is nil selects all", nil, true),
	Entry("that is empty selects all", &message.Filter{}, true),
	Entry("selects what has all that it gives", &message.Filter{
		ID: message.ID{Origin: 1, Serial: 2}, Priority: defs.PriorityOf(0), MessageID: []byte("m"), CorrelationID: []byte("c"),
		Fields: message.NewFields(values{"b": message.Text("x")}),
	}, true),
	Entry("minds the unique id", &message.Filter{ID: message.ID{Origin: 1, Serial: 3}}, false),
	Entry("minds the priority", &message.Filter{Priority: defs.PriorityOf(1)}, false),
	Entry("minds the message id", &message.Filter{MessageID: []byte("c"), CorrelationID: []byte("c")}, false),
	Entry("minds the correlation id", &message.Filter{MessageID: []byte("m"), CorrelationID: []byte("m")}, false),
	Entry("minds a field's value", &message.Filter{Fields: message.NewFields(values{"a": message.Of(int32(1)), "b": message.Text("y")})}, false),
	Entry("minds a field's type", &message.Filter{Fields: message.NewFields(values{"b": message.Bytes([]byte("x"))})}, false),
	Entry("minds a missing field", &message.Filter{Fields: message.NewFields(values{"c": message.Text("")})}, false),
	Entry("minds the fields after one with no value", &message.Filter{Fields: message.NewFields(values{"a": {}, "b": message.Text("y")})}, false),
)

// FuzzMessage decodes any bytes, and looks at all the fields of what is well formed.
func FuzzMessage(f *testing.F) {
	nested := message.NewFields(values{"list": message.Array(message.Of(true), message.Text("x")), "size": message.Of(1.5)})
	f.Add((&message.Message{Expires: 1, MessageID: []byte("m"), Fields: message.NewFields(values{"in": message.Nested(nested)})}).Append(nil))
	f.Add((&message.Message{NonPersistent: true, CorrelationID: []byte("c"), Body: []byte("body")}).Append(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		var m, again message.Message
		if m.Decode(data) != nil {
			return
		}
		if len(data) > int(m.Size())+message.MaxOverhead || again.Decode(m.Append(nil)) != nil || !bytes.Equal(again.Append(nil), m.Append(nil)) {
			t.Fatalf("%+v came back as %+v", m, again)
		}
		explore(t, message.Nested(m.Fields))
	})
}

var _ = It("a publication whose list of brokers is damaged does not decode", func() {
	m := message.Message{Topic: []byte("a"), Brokers: []byte("\x04Head\x03Hub")}
	Expect(new(message.Message).Decode(m.Append(nil))).To(Succeed())
	m.Brokers[0] = 0x40
	Expect(new(message.Message).Decode(m.Append(nil))).NotTo(Succeed())
})
