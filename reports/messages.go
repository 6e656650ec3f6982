package reports

import (
	"fmt"
	"unicode/utf8"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/units"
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

// Puts is what came of put.
type Puts struct {
	formatted
	Address  string `json:"address"`
	Accepted int64  `json:"accepted"`
	Refused  int64  `json:"refused"`
	InDoubt  int64  `json:"in_doubt"`
	// Failures are runs of messages, counted from 1, that failed alike.
	Failures []PutFailure `json:"failures"`
	// Unread says why the rest of the input, if there is any, was not put.
	Unread string `json:"unread"`
}

// PutFailure is some puts in a row that were not accepted.
type PutFailure struct {
	First   int64  `json:"first"`
	Last    int64  `json:"last"`
	InDoubt bool   `json:"in_doubt"`
	Detail  string `json:"detail"`
}

// NewPuts has none yet.
func NewPuts(address string) *Puts {
	return &Puts{formatted: currentFormat, Address: address, Failures: []PutFailure{}}
}

func (r *Puts) count() int64 { return r.Accepted + r.Refused + r.InDoubt }

// Add notes the next put's outcome.
func (r *Puts) Add(err error, inDoubt bool) {
	switch {
	case err == nil:
		r.Accepted++
		return
	case inDoubt:
		r.InDoubt++
	default:
		r.Refused++
	}
	if last := len(r.Failures) - 1; last >= 0 && r.Failures[last].Last == r.count()-1 && r.Failures[last].Detail == err.Error() {
		r.Failures[last].Last++
	} else {
		r.Failures = append(r.Failures, PutFailure{r.count(), r.count(), inDoubt, err.Error()})
	}
}

// Complete is for Answer.
func (r *Puts) Complete() bool { return len(r.Failures) == 0 && r.Unread == "" }

// Write writes it as text.
func (r *Puts) Write(p *Page) {
	p.Line(Plain("Put %s to %s.", units.Counted(r.Accepted, "message"), r.Address))
	for _, f := range r.Failures {
		if f.First == f.Last {
			p.Line(Bad("  message %d: ", f.First), Plain("%s", f.Detail))
		} else {
			p.Line(Bad("  messages %d to %d: ", f.First, f.Last), Plain("%s", f.Detail))
		}
	}
	if r.Unread != "" {
		p.Line(Warning("  Nothing after message %d was put: %s.", r.count(), r.Unread))
	}
}
