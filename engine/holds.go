package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine/message"
)

// This file is for a host whose applications are elsewhere, and so call in crowds and may vanish.

// Together lets the applications' calls that a function makes share one write of the journal.
func (q *QueueManager) Together(calls func()) {
	nested := q.finishing
	q.finishing = true
	calls()
	q.finishing = nested
	q.finish()
}

// Identity is that of the journal. It is new after a restart that lost all.
func (q *QueueManager) Identity() uint64 { return uint64(q.identity) }

// Hold is a put or a get that is kept under a confirm id.
type Hold struct {
	Confirm ConfirmID
	Message message.ID
	Got     bool
}

// Holds lists those of the confirm ids that are chosen, the newest first.
func (q *QueueManager) Holds(chosen func(ConfirmID) bool) (holds []Hold) {
	entries := slices.DeleteFunc(slices.Collect(maps.Values(q.claims.byMessage)), func(e *entry) bool {
		return e.claim.lock != 0 || !chosen(e.claim.confirm)
	})
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(b.order, a.order) })
	for _, e := range entries {
		holds = append(holds, Hold{e.claim.confirm, e.claim.message, e.claim.got})
	}
	return holds
}

// LetGo is Undo, or else Release, for one message. A synchronous put that is under way goes on.
func (q *QueueManager) LetGo(h Hold) {
	e := q.claims.byMessage[claim{confirm: h.Confirm, message: h.Message, got: h.Got}]
	switch {
	case e == nil || q.phase >= closing:
	case e.state == receipt:
		q.Release(h.Confirm, h.Message)
	case e.state == unconfirmed || e.state == taken:
		q.undoClaim(e)
	}
	q.finish()
}

// WhenSafe answers a caller once all that has been done so far is as safe as its storage makes it.
func (q *QueueManager) WhenSafe(caller Caller) {
	if q.phase < closing {
		q.answer(caller, Done, 0)
		q.finish()
	}
}
