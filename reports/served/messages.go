package served

import (
	"fmt"
	"unicode/utf8"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
)

// Message is a real queue manager's message, as JSON. Bytes that are not UTF-8 go under a key with _base64.
type Message struct {
	ID                  string  `json:"id"`
	Queue               string  `json:"queue,omitempty"`
	Priority            int     `json:"priority"`
	Persistent          bool    `json:"persistent"`
	Expires             string  `json:"expires,omitempty"`
	MessageID           *string `json:"message_id,omitempty"`
	MessageIDBase64     []byte  `json:"message_id_base64,omitempty"`
	CorrelationID       *string `json:"correlation_id,omitempty"`
	CorrelationIDBase64 []byte  `json:"correlation_id_base64,omitempty"`
	ReplyTo             string  `json:"reply_to,omitempty"`
	FieldsBase64        []byte  `json:"fields_base64,omitempty"`
	// To is where it waits to go, or was going when it became a dead letter, and Reason is why it is here.
	To         string  `json:"to,omitempty"`
	Reason     string  `json:"reason,omitempty"`
	Locked     bool    `json:"locked,omitempty"`
	Body       *string `json:"body,omitempty"`
	BodyBase64 []byte  `json:"body_base64,omitempty"`
}

// FormatID gives a message's unique id as text.
func FormatID(id message.ID) string { return fmt.Sprintf("%016x-%d", id.Origin, id.Serial) }

func textOrBytes(data []byte) (*string, []byte) {
	if len(data) == 0 || !utf8.Valid(data) {
		return nil, data
	}
	return new(string(data)), nil
}

// MessageOf shares the message's bytes. It needs no queue.
func MessageOf(c engine.Content) Message {
	m := c.Message
	shown := Message{
		ID: FormatID(m.ID), Priority: m.Priority.Level(), Persistent: !m.NonPersistent, Expires: formatWall(max(m.Expires, c.Expires)),
		ReplyTo: string(m.ReplyTo), FieldsBase64: m.Fields, To: c.Address.String(), Reason: c.Reason.String(), Locked: c.Standing != engine.Available,
	}
	shown.MessageID, shown.MessageIDBase64 = textOrBytes(m.MessageID)
	shown.CorrelationID, shown.CorrelationIDBase64 = textOrBytes(m.CorrelationID)
	if shown.Body, shown.BodyBase64 = textOrBytes(m.Body); len(m.Body) == 0 {
		shown.Body = new("")
	}
	if c.Queue != nil {
		shown.Queue = defs.Address{Queue: c.Queue.Name, QMgr: c.Queue.QMgr}.String()
	}
	return shown
}
