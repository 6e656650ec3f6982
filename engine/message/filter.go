package message

import (
	"bytes"

	"github.com/mqesim/mqesim/engine/defs"
)

// Filter selects messages: all that it gives must be present and equal. A nil Filter selects all.
type Filter struct {
	ID            ID
	MessageID     []byte
	CorrelationID []byte
	Priority      defs.Priority
	Fields        Fields
}

// Matches reports whether the filter selects m.
func (f *Filter) Matches(m *Message) bool {
	return f == nil ||
		(f.ID == ID{} || f.ID == m.ID) &&
			(len(f.MessageID) == 0 || bytes.Equal(f.MessageID, m.MessageID)) &&
			(len(f.CorrelationID) == 0 || bytes.Equal(f.CorrelationID, m.CorrelationID)) &&
			(f.Priority == 0 || f.Priority == m.Priority) &&
			m.Fields.Contains(f.Fields)
}

// Equal reports whether two filters give the same.
func (f *Filter) Equal(other *Filter) bool {
	return f.ID == other.ID && f.Priority == other.Priority && bytes.Equal(f.Fields, other.Fields) &&
		bytes.Equal(f.MessageID, other.MessageID) && bytes.Equal(f.CorrelationID, other.CorrelationID)
}

// Like is a message that has just what the filter gives.
func (f *Filter) Like() Message {
	return Message{ID: f.ID, Priority: f.Priority, MessageID: f.MessageID, CorrelationID: f.CorrelationID, Fields: f.Fields}
}

// FilterFor is the reverse of Like.
func FilterFor(m *Message) *Filter {
	return &Filter{ID: m.ID, Priority: m.Priority, MessageID: m.MessageID, CorrelationID: m.CorrelationID, Fields: m.Fields}
}
