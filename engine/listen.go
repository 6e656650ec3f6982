package engine

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
)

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
