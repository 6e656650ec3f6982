package engine

import (
	"time"

	"github.com/mqesim/mqesim/internal/collections"
)

// phase is how far a queue manager has come, from its recovery to its end.
type phase uint8

const (
	recovering phase = iota
	running
	stopping // it waits for the synchronous puts under way
	closing  // it waits for its journal to be synced
	stopped
)

// Start sets it going. It calls Host.Ready, at once if there was nothing to recover.
func (q *QueueManager) Start() { q.finish() }

func (q *QueueManager) begin() {
	if q.phase = running; q.ibm != nil {
		q.beginIBM()
	}
	for l := range q.lanes.Values() {
		if q.admin != nil && l.sender == nil {
			l.leaveInDoubt() // its way may have changed since
		}
		l.kick()
	}
	q.expiries.arm(q)
	q.keeper.startApplicant()
	for _, def := range q.table.HomeServers() {
		q.startPuller(def, nil)
	}
	if q.startTriggers(); q.admin != nil {
		q.admin.serve()
	}
	q.findDynamic()
	q.beginBroker()
	q.host.Ready()
}

// stopGrace is how long Stop waits for synchronous puts.
const stopGrace = 5 * time.Second

// Stop begins an orderly shutdown, which ends in Host.Stopped. Gets that wait are never answered.
func (q *QueueManager) Stop() {
	switch q.phase {
	case recovering:
		q.close()
	case running:
		q.phase = stopping
		for queue := range q.queues.Values() {
			queue.getters, queue.awaited = collections.FIFO[getter]{}, nil
		}
		q.newTimer(q.close).Set(q.host.Now() + stopGrace)
	}
	q.finish()
}

func (q *QueueManager) close() {
	if q.phase < closing {
		q.endSessions()
		if q.phase = closing; q.ibm != nil {
			q.keepNonPersistent()
		}
		q.requireSync()
	}
}

// advancePhase runs when nothing else is left to do in a call.
func (q *QueueManager) advancePhase() (moved bool) {
	before := q.phase
	switch {
	case q.phase == recovering && q.holds(q.required()):
		q.begin()
	case q.phase == stopping && q.waitingPuts == 0:
		q.close()
	case q.phase == closing && q.holds(q.required()):
		q.phase = stopped
		q.channels.EndAll()
		q.channels.Flush()
		q.host.Stopped(nil)
	}
	return q.phase != before
}

func (q *QueueManager) haltOn(err error) {
	if err != nil && q.phase != stopped {
		q.phase = stopped
		q.host.Stopped(err)
	}
}
