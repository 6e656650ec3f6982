package ledger

import (
	"time"

	"github.com/mqesim/mqesim/scenarios/result"
)

// Listener is told what the ledger is told, as it happens, and at the end each message's fate. It
// only explains. It must not keep a Note or a Fate.
type Listener interface {
	Note(note *Note)
	Fate(fate *Fate)
}

// Note is one thing that happened to a message.
type Note struct {
	Kind   NoteKind
	Serial Serial
	// Source put the message, or is to.
	Source *Source
	// Due is when its put fell due.
	Due time.Duration
	// Queue is set for WasStored, WasExpired, WasGot and WasFound.
	Queue *Queue
	// From is the queue whose copy WasStored, after it crossed channels through Relays. It is nil if
	// the message came straight from its source's application.
	From    *Queue
	Crossed bool
	Relays  []string
	// Answer is for WasAnswered.
	Answer Answer
	Reason Reason
	// Parent and ParentSource are for WasDerived.
	Parent       Serial
	ParentSource *Source
	// Copy says that it happened to a publication's copy for one subscription.
	Copy bool
}

// NoteKind is what a Note tells.
type NoteKind uint8

// The kinds of note.
const (
	WasIssued NoteKind = iota
	WasPut
	WasAnswered
	WasStored
	WasHeldUp
	WasExpired
	WasGot
	WasHandled
	WasFound
	WasTaken
	WasRolledBack
	WasUnsettled
	WasRepliedTo
	WasReported
	// WasDerived is for a message that a consumer puts because it got the Parent.
	WasDerived
)

// Fate is how a message was judged.
type Fate struct {
	Serial Serial
	Source *Source
	// Number is its place among its source's messages, from 1.
	Number int64
	// Counts are what it added to its flow's.
	Counts result.Counts
	// Latency means nothing unless it was delivered. A publication's is that of its slowest copy.
	Due, Latency time.Duration
}

// listening is the ledger's listener, if it has one, and the space that it is shown things in.
type listening struct {
	Listener Listener
	note     Note
	fate     Fate
}

// tell is small enough to be inlined, so that it costs one comparison while nobody listens.
func (l *Ledger) tell(kind NoteKind, serial Serial, queue *Queue, reason Reason) {
	if l.Listener != nil {
		l.send(Note{Kind: kind, Serial: serial, Queue: queue, Reason: reason})
	}
}

func (l *Ledger) send(note Note) {
	if note.Serial >= 0 {
		original := l.original(note.Serial) // all that happens to a publication's copies is part of its story
		note.Serial, note.Copy = original, original != note.Serial
		r := l.record(note.Serial)
		note.Source, note.Due, note.Answer = r.trail.stream.Source, r.due, r.answer
		l.note = note
		l.Listener.Note(&l.note)
	}
}

func (l *Ledger) tellStored(serial Serial, queue *Queue, hops int64, relays []string, reason Reason) {
	from := l.record(serial).trail
	for from.parent != nil && from.isAtOrPast(queue, hops) {
		from = from.parent
	}
	l.send(Note{Kind: WasStored, Serial: serial, Queue: queue, From: from.queue, Crossed: hops > from.hops, Relays: relays, Reason: reason})
}

func (l *Ledger) tellDerived(serial, parent Serial) {
	if l.Listener != nil {
		l.send(Note{Kind: WasDerived, Serial: serial, Parent: l.original(parent), ParentSource: l.streamOf(parent).Source})
	}
}

// tellFate has a message entered in an account, and tells what that added to it.
func (l *Ledger) tellFate(serial Serial, a *Account, enter func()) {
	before := a.Counts
	enter()
	r := l.record(serial)
	source := r.trail.stream.Source
	l.fate = Fate{Serial: serial, Source: source, Number: source.issued, Counts: a.Counts, Due: r.due, Latency: r.stored - r.due}
	l.fate.Counts.Subtract(&before)
	for i := range l.copiesOf(serial) {
		if c := l.record(serial + 1 + i); c.seen&delivered != 0 {
			l.fate.Latency = max(l.fate.Latency, c.stored-c.due)
		}
	}
	l.Listener.Fate(&l.fate)
}
