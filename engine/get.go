package engine

import (
	"math"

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

// Reserve is like Open, but where there is no such queue it opens the one that may yet be created.
func (q *QueueManager) Reserve(name defs.Name) *Queue {
	if opened := q.Open(name); opened != nil {
		return opened
	}
	return (*Queue)(q.queueOf(route.QueueKey{Name: name}))
}

// Listen has a caller answered with each message that from now on comes, or comes back, to the
// queue. The message stays there, and may be gone by the time of the answer.
func (h *Queue) Listen(caller Caller) { h.listeners = append(h.listeners, caller) }

func (queue *queue) tellListeners(e *entry) {
	if queue.q.phase != recovering {
		for _, caller := range queue.listeners {
			queue.q.handOver(caller, e)
		}
	}
}

// Cancel answers a caller's get with NotFound, if it still waits.
func (h *Queue) Cancel(caller Caller) {
	if (*queue)(h).dismiss(caller) {
		h.q.answer(caller, NotFound, defs.OK)
		h.q.finish()
	}
}

func (queue *queue) dismiss(caller Caller) (waited bool) {
	for i := range queue.getters.Len() {
		if queue.getters.At(i).caller == caller {
			queue.getters.Take(i)
			return true
		}
	}
	return false
}
