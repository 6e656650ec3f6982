// Package message defines what applications put and get: a header, typed fields and a body.
//
// A message is encoded once, when it is put. The same bytes go into every journal and frame:
//
//	priority  flags  origin  serial  [expires]  [reply to]  [message id]  [correlation id]  [fields]  [kind]  body
//	   1        1      8     number      8         text         text            text          text            the rest
//
// The flags say which bracketed parts are there, so the header can grow. With the kind go the reports
// that are asked for, the topic and the brokers.
package message

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
)

// ID is a message's unique id. Origin is drawn each time a queue manager starts, so ids do not
// depend on any clock. The zero ID is none.
type ID struct {
	Origin uint64
	Serial int64
}

// Valid reports whether the id can be encoded.
func (id ID) Valid() bool { return 0 <= id.Serial && id.Serial < 1<<62 }

// WallTime is a reading of a wall clock, in nanoseconds since 1970. The zero WallTime is never.
type WallTime int64

// Add returns the time that is d later.
func (t WallTime) Add(d time.Duration) WallTime { return t + WallTime(d) }

// Message is a decoded message. Its slices are part of the bytes that it was decoded from.
type Message struct {
	ID            ID
	Priority      defs.Priority
	NonPersistent bool
	// Wrapped says that the body holds an MQe message's fields too: see Wrap.
	Wrapped bool
	Kind    Kind
	// Reports are those that are to go to ReplyTo.
	Reports       Reports
	Expires       WallTime
	MessageID     []byte
	CorrelationID []byte
	// ReplyTo is an address, as text.
	ReplyTo []byte
	Fields  Fields
	Body    []byte
	// Topic is a publication's, and Brokers are those that have passed it on, each as a text.
	Topic, Brokers []byte
}

// Size is what limits on size apply to: all that the application gave.
func (m *Message) Size() units.Size {
	return units.Size(len(m.MessageID) + len(m.CorrelationID) + len(m.ReplyTo) + len(m.Fields) + len(m.Body) + len(m.Topic) + len(m.Brokers))
}

// MaxOverhead is the most that encoding adds to a message's Size.
const MaxOverhead = 64

// plainOverhead is the same for one that is only a body, and perhaps expires.
const plainOverhead = 2 + 8 + codec.MaxNumberSize + 8

const (
	nonPersistent = 1 << iota
	hasExpiry
	hasMessageID
	hasCorrelationID
	hasFields
	hasReplyTo
	wrapped
	hasKind
	flagsEnd
)

// Append appends the encoded message.
func (m *Message) Append(b []byte) []byte {
	size := int(m.Size())
	plain, room := size == len(m.Body) && !m.Wrapped && m.Kind == 0 && m.Reports == 0, size+MaxOverhead
	if plain {
		room = size + plainOverhead
	}
	b = slices.Grow(b, room)
	b = codec.PutByte(codec.PutByte(b, byte(m.Priority)), 0)
	flags := &b[len(b)-1]
	b = m.ID.Put(b)
	if m.NonPersistent {
		*flags |= nonPersistent
	}
	if m.Expires != 0 {
		*flags |= hasExpiry
		b = codec.PutFixed(b, m.Expires)
	}
	if !plain {
		b = m.putParts(b, flags)
	}
	return codec.PutBytes(b, m.Body)
}

// putParts appends the parts that few messages have.
func (m *Message) putParts(b []byte, flags *byte) []byte {
	if m.Wrapped {
		*flags |= wrapped
	}
	if len(m.ReplyTo) > 0 {
		*flags |= hasReplyTo
		b = codec.AppendText(b, m.ReplyTo)
	}
	for i, part := range [...][]byte{m.MessageID, m.CorrelationID, m.Fields} {
		if len(part) > 0 {
			*flags |= hasMessageID << i
			b = codec.AppendText(b, part)
		}
	}
	if m.Kind != 0 || m.Reports != 0 || len(m.Topic)+len(m.Brokers) > 0 {
		*flags |= hasKind
		b = codec.AppendText(codec.AppendText(append(b, byte(m.Kind), byte(m.Reports)), m.Topic), m.Brokers)
	}
	return b
}

// Decode replaces m with the message in data.
func (m *Message) Decode(data []byte) error {
	r := codec.NewReader(data)
	*m = Message{Priority: defs.Priority(r.Choice(defs.Levels + 1))}
	flags := r.Choice(flagsEnd)
	m.ID, m.NonPersistent, m.Wrapped = ReadID(&r), flags&nonPersistent != 0, flags&wrapped != 0
	if flags&hasExpiry != 0 {
		m.Expires = WallTime(r.Fixed())
	}
	if flags&^(nonPersistent|hasExpiry|wrapped) != 0 {
		m.readParts(&r, flags)
	}
	m.Body = r.Rest()
	return r.End()
}

func (m *Message) readParts(r *codec.Reader, flags byte) {
	if flags&hasReplyTo != 0 {
		m.ReplyTo = r.Bytes()
	}
	if flags&hasMessageID != 0 {
		m.MessageID = r.Bytes()
	}
	if flags&hasCorrelationID != 0 {
		m.CorrelationID = r.Bytes()
	}
	if flags&hasFields != 0 {
		m.Fields = r.Bytes()
	}
	if flags&hasKind != 0 {
		m.Kind, m.Reports, m.Topic, m.Brokers = Kind(r.Choice(int(kindsEnd))), Reports(r.Choice(reportsEnd)), r.Bytes(), r.Bytes()
		if !m.hasSoundPath() {
			r.Fail()
		}
	}
}

// SetPriority changes the priority in an encoded message.
func SetPriority(encoded []byte, priority defs.Priority) { encoded[0] = byte(priority) }

// Put appends the encoded id to a slice that has the room.
func (id ID) Put(b []byte) []byte { return codec.PutNumber(codec.PutFixed(b, id.Origin), id.Serial) }

// Append appends the encoded id.
func (id ID) Append(b []byte) []byte { return id.Put(slices.Grow(b, 8+codec.MaxNumberSize)) }

// ReadID reads an encoded id.
func ReadID(r *codec.Reader) ID { return ID{Origin: r.Fixed(), Serial: r.Number()} }
