package engine

import "iter"

// keepNonPersistent journals, at an orderly shutdown, the messages on queues with NPMCLASS(HIGH).
func (q *QueueManager) keepNonPersistent() {
	keep := func(entries iter.Seq[*entry]) {
		for e := range entries {
			if def := e.place.queue.def.IBM; e.fleeting && def != nil && def.KeepsFast && !e.place.inMemory {
				e.fleeting = false
				q.rewrite(e)
			}
		}
	}
	for queue := range q.queues.Values() {
		keep(queue.ready.all())
	}
	for l := range q.lanes.Values() {
		keep(l.inDoubt())
		keep(l.waiting.all())
	}
}
