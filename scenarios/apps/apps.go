// Package apps is the applications of a scenario: flows, which put, and consumers, which get. They
// use the engine as any program would, and tell the ledger only what they were told and handed.
//
// What an application remembers survives every fault, as if it kept a database of its own.
//
// There are four sorts:
//
//   - A plain flow's source (source.go), or a consumer (consumer.go), calls its own queue manager. A
//     fetcher (fetcher.go) gets from another's queue.
//   - One that needs a session has a line (line.go). A flow's is a sender (sender.go), and a
//     consumer's workers are the handlers (handler.go) of a crew (crew.go).
//   - A program (program.go) is a user's own Go code.
//   - Operators (operator.go) send admin messages.
package apps

import (
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// Run is what the applications need of the run that they are part of.
type Run struct {
	World  *sim.World
	Ledger *ledger.Ledger
	Agenda *Agenda
	// LeadsTo reports whether the routing rules lead a message from a source to a queue.
	LeadsTo func(source topologies.ID, address defs.Address, queue *ledger.Queue) bool
	// Find gives the queue that they lead to.
	Find func(source topologies.ID, address defs.Address) (spec.QueueRef, bool)
	// BookOf gives a local queue's part of the ledger.
	BookOf func(owner topologies.ID, queue defs.Name) *ledger.Queue
	// Err is why the run cannot go on, if it cannot.
	Err error

	// Compresses says that bodies which stand for random bytes must be that.
	Compresses bool

	confirmIDs engine.ConfirmID
	sealers    map[*ledger.Flow]*sealer
	text       []byte // scratch

	// The rest is for the applications that have sessions.

	presences map[presenceKey]*presence
	crews     []*crew
	restless  collections.Cursor                           // the crew that was last found not to be at rest
	awaited   map[spec.QueueRef]*message.Filters[struct{}] // the filters of each queue's consumers
	doubts    []doubt
	repeats   map[repeat]ledger.Serial
	message   message.Message // scratch
	topics
}

func (r *Run) newConfirmID() engine.ConfirmID {
	r.confirmIDs++
	return r.confirmIDs
}

func (r *Run) now() time.Duration { return r.World.Clock.Now() }

func (r *Run) newStream(source *ledger.Source, qmgr topologies.ID, address defs.Address) *ledger.Stream {
	return &ledger.Stream{Source: source, LeadsTo: func(queue *ledger.Queue) bool { return r.LeadsTo(qmgr, address, queue) }}
}
