package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
)

// ConfirmID names an application's puts and gets that are not yet final. It chooses one that no
// other uses, and remembers it across a restart. The zero ConfirmID is none.
type ConfirmID uint64

// LockID names the messages that a browse locked. The zero LockID is none.
type LockID uint64

// claim is an application's hold on an entry.
type claim struct {
	confirm ConfirmID
	message message.ID
	lock    LockID // for a browse
	got     bool   // tells a get from the put of the same message
}

// claims finds the entries that applications have a hold on.
type claims struct {
	byMessage map[claim]*entry
	// undoable lists the unconfirmed, taken and browsed entries, by confirm id and lock.
	undoable map[claim]list
	locks    map[LockID]ConfirmID
}

func (c *claims) note(e *entry) {
	if c.byMessage == nil {
		c.byMessage, c.undoable, c.locks = map[claim]*entry{}, map[claim]list{}, map[LockID]ConfirmID{}
	}
	c.byMessage[e.claim] = e
}

func (c *claims) drop(e *entry) {
	if c.byMessage[e.claim] == e {
		delete(c.byMessage, e.claim)
	}
	e.claim = claim{}
}

func (c claim) holder() claim { return claim{confirm: c.confirm, lock: c.lock} }

func (c *claims) hold(e *entry) {
	held := c.undoable[e.claim.holder()]
	held.push(e)
	c.undoable[e.claim.holder()] = held
}

func (c *claims) unhold(e *entry) {
	holder := e.claim.holder()
	held := c.undoable[holder]
	if held.remove(e); held.first != nil {
		c.undoable[holder] = held
		return
	}
	delete(c.undoable, holder)
	if holder.lock != 0 {
		delete(c.locks, holder.lock)
	}
}

// lists are the entries that could be undone, oldest holder first.
func (c *claims) lists() []list {
	if len(c.undoable) == 0 {
		return nil
	}
	return slices.SortedFunc(maps.Values(c.undoable), func(a, b list) int { return cmp.Compare(a.first.id, b.first.id) })
}

// putBefore reports whether a put is a repeat. One that came to nothing may be made anew.
func (q *QueueManager) putBefore(c claim) bool {
	e := q.claims.byMessage[c]
	if e == nil || e.state != receipt || e.outcome == Done || e.outcome == InDoubt {
		return e != nil
	}
	q.claims.drop(e)
	q.discard(e)
	return false
}

// ConfirmPut makes a put final, and answers as a put without a confirm id would, except that it
// waits for as long as a synchronous put is in doubt. The outcome is journalled, and asking again
// gives it again, until Release. NotFound says that there is no trace of the put.
func (q *QueueManager) ConfirmPut(confirm ConfirmID, id message.ID, caller Caller) {
	if q.phase >= closing {
		return
	}
	switch e := q.claims.byMessage[claim{confirm: confirm, message: id}]; {
	case e == nil:
		q.answer(caller, NotFound, defs.OK)
	case e.state == receipt:
		q.answer(caller, e.outcome, e.reason)
	case e.state == ready:
		q.answer(e.caller, InDoubt, defs.OK)
		e.caller = caller
	default:
		q.confirmPut(e, caller)
	}
	q.finish()
}

func (q *QueueManager) confirmPut(e *entry, caller Caller) {
	q.claims.unhold(e)
	q.lastEntry++
	e.state, e.order = ready, q.lastEntry
	if e.place.queue != nil {
		// The receipt is an entry of its own, because it must outlive the message.
		kept := q.newEntry()
		kept.place, kept.claim, kept.state, kept.fleeting = e.place, e.claim, receipt, true
		e.claim = claim{}
		q.claims.note(kept)
		q.add(kept)
	}
	q.update(e)
	q.launch(e, e.decode(&q.pool.decoded), caller)
	q.boundary()
}

// conclude turns the entry of a put with a confirm id into its receipt.
func (q *QueueManager) conclude(e *entry, outcome Status, reason defs.Reason) {
	e.state, e.outcome, e.reason, e.session, e.caller = receipt, outcome, reason, nil, nil
	e.fleeting, e.data = true, e.data[:0]
	if e.kept.held() {
		q.forget(&e.kept)
		q.add(e)
	}
}

// Release forgets the outcome of a confirmed put. The application calls it once it has noted that.
func (q *QueueManager) Release(confirm ConfirmID, id message.ID) {
	if e := q.claims.byMessage[claim{confirm: confirm, message: id}]; q.phase < closing && e != nil && e.state == receipt {
		q.claims.drop(e)
		q.discard(e)
		q.finish()
	}
}

// ConfirmGet deletes a message that was got with a confirm id. NotFound says that it is gone already.
func (q *QueueManager) ConfirmGet(confirm ConfirmID, id message.ID, caller Caller) {
	if q.phase >= closing {
		return
	}
	status := NotFound
	if e := q.claims.byMessage[claim{confirm: confirm, message: id, got: true}]; e != nil {
		status = Done
		q.unclaim(e)
		q.deliver(e)
	}
	q.answer(caller, status, defs.OK)
	q.finish()
}

func (q *QueueManager) unclaim(e *entry) {
	q.claims.unhold(e)
	q.claims.drop(e)
}

// discardSurely discards an entry, for an answer that says that it is gone.
func (q *QueueManager) discardSurely(e *entry) {
	p, journalled := e.place, e.kept.held()
	if q.discard(e); journalled {
		q.depend(p)
	}
}

// Undo undoes all that is not yet final under a confirm id: it deletes puts, restores gets and
// releases browse locks.
func (q *QueueManager) Undo(confirm ConfirmID, caller Caller) {
	if q.phase >= closing {
		return
	}
	q.undo(claim{confirm: confirm})
	for _, lock := range slices.Sorted(maps.Keys(q.claims.locks)) {
		if confirm != 0 && q.claims.locks[lock] == confirm {
			q.undo(claim{confirm: confirm, lock: lock})
		}
	}
	q.answer(caller, Done, defs.OK)
	q.finish()
}

func (q *QueueManager) undo(holder claim) {
	held := q.claims.undoable[holder]
	for e := range held.backward() {
		q.undoClaim(e)
	}
}

// undoClaim deletes a put, restores a get or releases a browse lock.
func (q *QueueManager) undoClaim(e *entry) {
	state := e.state
	if q.unclaim(e); state == unconfirmed {
		q.discardSurely(e)
	} else if q.makeReady(e); state == taken {
		q.update(e)
	}
}
