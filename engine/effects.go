package engine

import (
	"errors"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/wire"
)

// effect is something that the world will see, and that depends on the journal: an answer, an
// acknowledgement or a numbered message. This file is the only way out for them.
type effect struct {
	needs  journal.Position
	kind   effectKind
	status Status
	reason defs.Reason
	code   defs.Code
	mark   wire.Mark
	// Of these, only what the kind calls for means anything.
	caller Caller
	entry  *entry
	lane   *lane
	inlet  *inlet
}

type effectKind uint8

const (
	answerEffect effectKind = iota
	transmitEffect
	ackEffect
	openedEffect
)

// whenSynced has an effect wait, in order, for all that the journal has been required to hold.
// The caller fills in the rest of it.
func (q *QueueManager) whenSynced(kind effectKind) *effect {
	e := q.effects.Extend()
	e.kind = kind
	e.needs = q.required()
	return e
}

func (q *QueueManager) effectDue() bool {
	return q.effects.Len() > 0 && q.holds(q.effects.At(0).needs)
}

func (q *QueueManager) releaseFirst() {
	e := q.effects.Shift()
	switch e.kind {
	case answerEffect:
		q.giveAnswer(e)
	case transmitEffect:
		e.lane.cleared(e.mark)
	case ackEffect:
		e.inlet.stored(e.mark)
	case openedEffect:
		e.inlet.sendOpened(e.mark.Token, e.reason)
	}
}

// finish ends every call from outside: it writes the journal, lets out what that allows, and goes
// round again if that led to more. All that one call changed shares one write and one sync.
func (q *QueueManager) finish() {
	if q.finishing {
		return
	}
	q.finishing = true
	for q.phase != stopped && q.finishOnce() {
	}
	q.finishing = false
}

// finishOnce does the first thing that is left to do, and reports whether there may be more.
func (q *QueueManager) finishOnce() bool {
	if len(q.stirred)+len(q.emitted) > 0 {
		q.releaseEmitted()
		q.serveStirred()
		return true
	}
	if q.journal != nil && q.journal.Pending() {
		if q.writeJournal(); q.phase == stopped {
			return false
		}
	}
	if !q.effectDue() {
		return q.flushChannels() || q.phase != running && q.advancePhase()
	}
	for q.releaseFirst(); q.phase != stopped && q.effectDue(); {
		q.releaseFirst()
	}
	return true
}

// flushChannels reports whether a channel ended, since only that can lead to more work.
func (q *QueueManager) flushChannels() bool {
	if len(q.unacked) > 0 {
		q.sendAcks()
	}
	return q.channels.Pending() && q.channels.Flush()
}

// writeRetry is how soon a write that found the disk full is tried again.
const writeRetry = time.Second

func (q *QueueManager) writeJournal() {
	now := q.host.Now()
	q.reclaim(now)
	err := q.journal.Flush(now)
	if err == nil {
		return
	}
	if !errors.Is(err, journal.ErrFull) {
		q.haltOn(err)
		return
	}
	if q.retryWrite == nil {
		q.retryWrite = q.newTimer(func() {})
	}
	q.retryWrite.Set(q.host.Now() + writeRetry)
}
