package engine

import (
	"strconv"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
)

// The routing rules lead to any queue whose name could be made from a model. Whether it has been
// made, and is still there, only the queue knows.

// makeQueue makes a dynamic queue. An application's permanent one is always the same, so asking again does no harm.
func (q *QueueManager) makeQueue(model *defs.Queue, owner ConfirmID) *queue {
	suffix := uint64(owner)
	if model.Lifetime == defs.Temporary {
		suffix = q.host.Random()
	}
	made := q.queueOf(route.QueueKey{Name: defs.DynamicName(model.Name, strconv.FormatUint(suffix, 36))})
	if made.absent && model.Lifetime == defs.Permanent {
		q.setNote(q.noteOf(queueNote, string(made.def.Name)), yes)
		q.dependOnNotes()
	}
	made.absent = false
	return made
}

// findDynamic follows recovery, which may have come upon a permanent queue's messages before its note.
func (q *QueueManager) findDynamic() {
	for queue := range q.queues.Values() {
		queue.absent = queue.absent && q.notes[noteKey{queueNote, string(queue.def.Name)}] == nil
	}
}

// unmake deletes a temporary queue, with all that is on it.
func (queue *queue) unmake() {
	queue.absent = true
	for e := range queue.ready.all() {
		queue.q.withdraw(e)
		queue.q.discard(e)
	}
	queue.index, queue.awaited = nil, nil
	queue.stir()
}
