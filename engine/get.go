package engine

import (
	"math"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
)

// Queue is a local queue that an application has opened. It lasts as long as its QueueManager.
type Queue queue

// Open opens the local queue with this name or alias, or returns nil.
func (q *QueueManager) Open(name defs.Name) *Queue {
	def := q.table.Local(name)
	if def == nil {
		return nil
	}
	return (*Queue)(q.queueOf(route.KeyOf(def)))
}

// Depth is how many messages lie on the queue, locked or not.
func (h *Queue) Depth() int64 { return h.depth }

// Selection says which messages a get or a browse is for, and what is to hold them.
type Selection struct {
	// Filter must not change until the request is answered.
	Filter *message.Filter
	// Confirm has a get only lock the message, until ConfirmGet or Undo. For a browse that locks,
	// it lets Undo release the lock.
	Confirm ConfirmID
	// Lock has a get choose among the messages that a browse locked, and no others.
	Lock LockID
	// Wait has a get wait for a message rather than be answered NotFound.
	Wait bool
}

type getter struct {
	filter  *message.Filter
	confirm ConfirmID
	caller  Caller
	// attachment is the session that asks, if one does, and inUnit says that its unit of work is to hold the message.
	attachment *attachment
	inUnit     bool
	// ticket orders those that wait on one queue.
	ticket int64
}

// Get gets the first message that fits, by priority and then by age. Its removal or lock is as
// safe as the queue's storage makes it before the message is handed over.
func (h *Queue) Get(s Selection, caller Caller) {
	if q := h.q; q.phase < closing {
		(*queue)(h).get(s, getter{filter: s.Filter, confirm: s.Confirm, caller: caller})
		q.finish()
	}
}

func (queue *queue) get(s Selection, g getter) {
	q := queue.q
	if def := queue.def.IBM; def != nil && def.GetDisabled {
		q.refuse(g.caller, defs.CodeGetInhibited.Reason(), defs.CodeGetInhibited)
		return
	}
	q.expireDue()
	switch e := queue.choose(s); {
	case e != nil:
		q.give(e, g)
	case !s.Wait || s.Lock != 0:
		q.answer(g.caller, NotFound, defs.OK)
	case q.phase == running:
		queue.await(g)
	}
}

func (queue *queue) await(g getter) {
	queue.tickets++
	if g.ticket = queue.tickets; g.attachment != nil {
		g.attachment.waiting = true
	}
	if g.attachment == nil || g.filter == nil || !queue.awaitApart(g) {
		queue.getters.Push(g)
	}
}

// choose takes the message that a get is to have out of its list.
func (queue *queue) choose(s Selection) *entry {
	q := queue.q
	if s.Lock == 0 {
		e := queue.first(s.Filter)
		if e != nil {
			q.withdraw(e)
		}
		return e
	}
	locked := q.claims.undoable[claim{confirm: q.claims.locks[s.Lock], lock: s.Lock}]
	for e := range locked.all() {
		if e.place.queue == queue && q.selects(s.Filter, e) {
			q.unclaim(e)
			return e
		}
	}
	return nil
}

func (q *QueueManager) selects(filter *message.Filter, e *entry) bool {
	return filter == nil || filter.Matches(e.decode(&q.pool.decoded))
}

func (q *QueueManager) give(e *entry, g getter) {
	if g.attachment != nil {
		g.attachment.waiting = false
	}
	switch {
	case g.inUnit:
		e.state = inUnit
		g.attachment.unit.take(e)
	case g.confirm == 0:
		e.pins++ // for as long as it takes to hand it over
		q.deliver(e)
		e.pins--
	default:
		e.state, e.claim = taken, claim{confirm: g.confirm, message: e.decode(&q.pool.decoded).ID, got: true}
		q.claims.note(e)
		q.claims.hold(e)
		q.update(e)
	}
	q.handOver(g.caller, e)
	q.boundary()
}

func (queue *queue) serveGetters() {
	if queue.getters.Len() == 0 && queue.awaited == nil {
		return
	}
	queue.q.expireDue()
	for i := 0; i < queue.getters.Len() && !queue.ready.empty(); {
		if queue.awaited != nil {
			queue.serveWoken(queue.getters.At(i).ticket)
		}
		if g := queue.getters.At(i); g.attachment != nil && !g.attachment.waiting {
			queue.getters.Take(i) // its session has ended
		} else if e := queue.choose(Selection{Filter: g.filter}); e != nil {
			queue.q.give(e, queue.getters.Take(i))
		} else {
			i++
		}
	}
	if queue.awaited != nil {
		queue.serveWoken(math.MaxInt64)
	}
}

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
