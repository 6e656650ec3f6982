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
func (q *QueueManager) whenSynced(e effect) {
	e.needs = q.required()
	q.effects.Push(e)
}

func (q *QueueManager) effectDue() bool {
	return q.effects.Len() > 0 && q.holds(q.effects.At(0).needs)
}

func (q *QueueManager) release(e effect) {
	switch e.kind {
	case answerEffect:
		q.giveAnswer(&e)
	case transmitEffect:
		e.lane.cleared(e.mark)
	case ackEffect:
		e.inlet.stored(e.mark)
	case openedEffect:
		e.inlet.answerOpen(e.mark.Token, e.reason)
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

func (q *QueueManager) finishOnce() (again bool) {
	for len(q.stirred)+len(q.emitted) > 0 {
		q.releaseEmitted()
		q.serveStirred()
	}
	if q.journal != nil && q.journal.Pending() {
		q.writeJournal()
	}
	for q.phase != stopped && q.effectDue() {
		q.release(q.effects.Pop())
		again = true
	}
	switch {
	case q.phase == stopped:
		return false
	case again:
		return true
	case len(q.unacked) > 0 || q.channels.Pending():
		q.sendAcks()
		// Only a channel's end can lead to more work.
		if q.channels.Flush() {
			return true
		}
	}
	return q.phase != running && q.advancePhase()
}

// writeRetry is how soon a write that found the disk full is tried again.
const writeRetry = time.Second

func (q *QueueManager) writeJournal() {
	q.reclaim()
	err := q.journal.Flush(q.host.Now())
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
