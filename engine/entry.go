package engine

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/units"
)

// entry is a message at this queue manager, or the receipt for one.
type entry struct {
	next, prev *entry // in the one list that its state calls for
	place      *place
	data       []byte // the encoded message; nil if it did not survive a restart

	id    entryID
	order entryID // among messages of one priority
	size  units.Size
	level uint8
	state entryState
	// fleeting says that the message itself is left out of the journal.
	fleeting bool
	// retired says that it is gone but for its pins, the answers that are yet to show it.
	retired bool
	// borrowed says that data is a part of what recovery read, which it must not keep in memory.
	borrowed bool
	// unreported says that the message is known to ask for no report.
	unreported bool
	pins       int32

	// session and number are set from when it is first sent until it is settled.
	session *session
	number  wire.Number

	expires     message.WallTime
	expiryPlace int32 // in the heap, from 1

	outcome Status      // of a receipt
	reason  defs.Reason // of a receipt
	// backouts counts the rollbacks of gets of it.
	backouts uint16
	claim    claim
	caller   Caller // who waits for a synchronous put
	kept     kept
}

// entryID numbers entries as they are made.
type entryID int64

// entryState goes into the journal.
type entryState uint8

const (
	ready       entryState = iota // on a local queue or a lane
	unconfirmed                   // put with a confirm id
	taken                         // got with a confirm id
	receipt                       // no message, only the outcome of a confirmed put
	browsed                       // locked by a browse, until a restart at the latest
	inUnit                        // got in a unit of work, likewise
)

// describe notes what the engine needs to know of the message in e.data.
func (e *entry) describe(m *message.Message) {
	e.size, e.level, e.expires, e.fleeting = m.Size(), uint8(m.Priority.Level()), m.Expires, m.NonPersistent
	e.unreported = m.Reports == 0
}

// decode cannot fail: the bytes were encoded here, or decoded when they came.
func (e *entry) decode(m *message.Message) *message.Message {
	_ = m.Decode(e.data)
	return m
}
