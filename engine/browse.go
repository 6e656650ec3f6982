package engine

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
)

// Browse answers with copies of the messages that fit, in the order in which they would be got.
func (h *Queue) Browse(filter *message.Filter, caller Caller) {
	(*queue)(h).browse(Selection{Filter: filter}, caller)
}

// BrowseAndLock is like Browse, and also hides the messages from every get that lacks the answer's
// lock, until Unlock, Undo or a restart.
func (h *Queue) BrowseAndLock(filter *message.Filter, confirm ConfirmID, caller Caller) {
	(*queue)(h).browse(Selection{Filter: filter, Confirm: confirm, Lock: LockID(h.q.host.Random() | 1)}, caller)
}

func (queue *queue) browse(s Selection, caller Caller) {
	q := queue.q
	if q.phase >= closing {
		return
	}
	q.expireDue()
	found := &browseAnswer{caller: caller, lock: s.Lock}
	for _, e := range slices.Collect(queue.matching(s.Filter)) {
		var m message.Message
		_ = m.Decode(slices.Clone(e.data))
		if found.messages = append(found.messages, m); s.Lock != 0 {
			q.withdraw(e)
			e.state, e.claim = browsed, claim{confirm: s.Confirm, message: m.ID, lock: s.Lock}
			q.claims.note(e)
			q.claims.hold(e)
			q.claims.locks[s.Lock] = s.Confirm
		}
	}
	q.answer(found, Done, defs.OK)
	q.finish()
}

type browseAnswer struct {
	caller   Caller
	messages []message.Message
	lock     LockID
}

func (b *browseAnswer) Answer(*Answer) { b.caller.Answer(&Answer{Browsed: b.messages, Lock: b.lock}) }

// Unlock releases the messages under a browse's lock that the filter selects.
func (h *Queue) Unlock(lock LockID, filter *message.Filter) {
	q := h.q
	if q.phase >= closing || lock == 0 {
		return
	}
	locked := q.claims.undoable[claim{confirm: q.claims.locks[lock], lock: lock}]
	for e := range locked.backward() {
		if q.selects(filter, e) {
			q.unclaim(e)
			q.makeReady(e)
		}
	}
	q.finish()
}
