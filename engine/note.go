package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
)

// note is a small fact that the journal keeps under a key, until it is replaced or erased.
type note struct {
	noteKey
	value []byte // empty if it is erased
	kept  kept
}

type noteKey struct {
	kind noteKind
	name string
}

// noteKind goes into the journal.
type noteKind uint8

const (
	commitNote       noteKind = iota // the number of an application's last commit
	queueNote                        // a permanent dynamic queue
	neighbourNote                    // a broker that has joined this one, or that this one has joined
	subscriptionNote                 // a durable subscription
	wantedNote                       // a neighbour's interest
	toldNote                         // an interest that a neighbour was told of
	retainedNote                     // a topic's retained publication
	changeNote                       // what admin messages have made of an object
	auditNote                        // a line of the audit trail
	certificateNote                  // one that the certificate server has issued to this queue manager
	registrationNote                 // what the certificate server knows of a queue manager
	noteKindsEnd
)

// yes is the value of a note whose key says it all.
var yes = []byte{1}

func (q *QueueManager) noteOf(kind noteKind, name string) *note {
	key := noteKey{kind, name}
	if q.notes[key] == nil {
		if q.notes == nil {
			q.notes = map[noteKey]*note{}
		}
		q.notes[key] = &note{noteKey: key}
	}
	return q.notes[key]
}

func (n *note) holds() bool { return len(n.value) > 0 }

// setNote journals a note's value, which it copies. Whoever depends on that says so.
func (s *store) setNote(n *note, value []byte) {
	if n.value = append(n.value[:0], value...); s.journal != nil && (n.holds() || n.kept.held()) {
		n.copyForward(s)
	}
}

func (n *note) copyForward(s *store) {
	if n.kept.held() {
		s.forget(&n.kept)
	}
	b := s.room(3*numberRoom + len(n.name) + len(n.value))
	start, at := len(b), s.journal.End()
	b = codec.AppendText(codec.AppendText(append(b, noteOperation, byte(n.kind)), n.name), n.value)
	if s.journal.Filled(b); n.holds() {
		n.kept.owner = n
		s.keep(&n.kept, at, len(b)-start)
	}
}

// dependOnNotes makes the effects that follow wait for the notes, as far as the storage does.
func (q *QueueManager) dependOnNotes() {
	if q.table.Defs.Storage != defs.ReducedDisk {
		q.requireSync()
	}
}

func (r *recovery) replayNote(reader *codec.Reader) *note {
	n := r.noteOf(noteKind(reader.Choice(int(noteKindsEnd))), string(reader.Bytes()))
	if n.value = append(n.value[:0], reader.Bytes()...); !n.holds() {
		delete(r.notes, n.noteKey)
	} else if n.kind == retainedNote {
		value := codec.NewReader(n.value)
		value.Number()
		_, opened := r.readRetained(value.Rest())
		r.locked = r.locked || !opened
	}
	return n
}

func (q *QueueManager) sortedNotes() []*note {
	if len(q.notes) == 0 {
		return nil // and spare each member of a fleet the iterator
	}
	return slices.SortedFunc(maps.Values(q.notes), func(a, b *note) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.name, b.name))
	})
}
