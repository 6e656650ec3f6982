// Package trace follows messages through a run, from outside the engine. It hears what the ledger
// is told (tracer.go), reads the frames in the packets that the simulator carries (wiretap.go), and
// looks at the queues after each restart (restarts.go). It changes nothing in the run.
package trace

import (
	"strconv"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
)

// Event is one thing that happened, in the shape of its JSON.
type Event struct {
	At      result.Milliseconds `json:"at_ms"`
	Kind    Kind                `json:"event"`
	Message Name                `json:"message,omitempty"`
	// QMgr is where it happened. For a packet or a link it is the sending end, and To the other.
	QMgr defs.Name `json:"qmgr,omitempty"`
	To   defs.Name `json:"to,omitempty"`
	// Queue is one of QMgr's.
	Queue defs.Name `json:"queue,omitempty"`
	// Depth is how many messages the queue held, with the one that was stored.
	Depth  int64  `json:"depth,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Parent is the message whose get led to one that is Derived.
	Parent Name `json:"parent,omitempty"`
	// Copy says that it concerns a publication's copy for one subscription.
	Copy  bool   `json:"copy,omitempty"`
	Fault *Fault `json:"fault,omitempty"`
}

// Time is when it happened.
func (e *Event) Time() time.Duration { return time.Duration(e.At) }

// Kind is what happened.
type Kind string

// What an application did, and was told.
const (
	Put        Kind = "put"
	Accepted   Kind = "accepted"
	Refused    Kind = "refused"
	InDoubt    Kind = "in_doubt"
	Withdrawn  Kind = "withdrawn"
	Got        Kind = "got"
	Handled    Kind = "handled"
	Taken      Kind = "taken"
	RolledBack Kind = "rolled_back"
	Unsettled  Kind = "commit_in_doubt"
	Derived    Kind = "derived"
	Answered   Kind = "answered"
	Reported   Kind = "reported"
)

// What happened on a queue.
const (
	Stored    Kind = "stored"
	Held      Kind = "held"
	Expired   Kind = "expired"
	Recovered Kind = "recovered"
	Vanished  Kind = "vanished"
	Found     Kind = "found"
)

// What happened between two queue managers.
const (
	Sent         Kind = "sent"
	Dropped      Kind = "dropped"
	Resent       Kind = "resent"
	Blocked      Kind = "blocked"
	Arrived      Kind = "arrived"
	CutOff       Kind = "cut_off"
	Acknowledged Kind = "acknowledged"
)

// What concerns no one message.
const (
	FaultBegan Kind = "fault_began"
	FaultEnded Kind = "fault_ended"
)

// Name is a message's name: FLOW:SOURCE:N.
type Name string

// NameOf names a source's message, counting from 1.
func NameOf(source *ledger.Source, number int64) Name {
	return Name(source.Flow.Name + ":" + source.QMgr + ":" + strconv.FormatInt(number, 10))
}

var (
	noteKinds = map[ledger.NoteKind]Kind{
		ledger.WasPut: Put, ledger.WasStored: Stored, ledger.WasHeldUp: Held, ledger.WasExpired: Expired,
		ledger.WasGot: Got, ledger.WasHandled: Handled, ledger.WasFound: Found,
		ledger.WasTaken: Taken, ledger.WasRolledBack: RolledBack, ledger.WasUnsettled: Unsettled, ledger.WasDerived: Derived,
		ledger.WasRepliedTo: Answered, ledger.WasReported: Reported,
	}
	answerKinds = map[ledger.Answer]Kind{ledger.Accepted: Accepted, ledger.Refused: Refused, ledger.InDoubt: InDoubt, ledger.Withdrawn: Withdrawn}
)

// EventOf is what a note of the ledger's tells. A note with no queue is placed at the queue manager given.
func EventOf(note *ledger.Note, at time.Duration, last defs.Name) Event {
	e := Event{At: result.Milliseconds(at), Kind: noteKinds[note.Kind], QMgr: last, Copy: note.Copy, Reason: defs.Reason(note.Reason).String()}
	switch {
	case note.Queue != nil:
		e.QMgr, e.Queue = defs.Name(note.Queue.Owner), defs.Name(note.Queue.Name)
	case note.Kind == ledger.WasAnswered:
		e.Kind = answerKinds[note.Answer]
		fallthrough
	case note.Kind == ledger.WasPut || note.Kind == ledger.WasDerived || note.Kind == ledger.WasRepliedTo || note.Kind == ledger.WasReported:
		e.QMgr = defs.Name(note.Source.QMgr)
	}
	return e
}
