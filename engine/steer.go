package engine

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/collections"
)

// detours is what a queue manager needs only once its messages may change their way.
type detours struct {
	failovers collections.Table[route.Exit, *failover]
	// doubts are by the first queue manager on their path.
	doubts map[defs.Name][]*doubt
}

func (q *QueueManager) detours() *detours {
	if q.rerouted == nil {
		q.rerouted = &detours{doubts: map[defs.Name][]*doubt{}}
	}
	return q.rerouted
}

// leaving is how the definitions have the lane's messages leave.
func (l *lane) leaving() (exit route.Exit, keptFor defs.Name) {
	if l.waited() {
		return l.q.table.Passing(l.place.address), ""
	}
	return l.q.table.Leaving(l.place.queue.def, l.place.address)
}

// aim gives the lane an exit with its fallbacks, or else a name under which it is pulled.
func (l *lane) aim(first route.Exit, keptFor defs.Name) {
	if l.attempt = l.q.attemptAt(first, l.place.address); l.failover != nil {
		l.failover.lanes = append(l.failover.lanes, l)
	}
	l.board(keptFor)
}

// board puts the lane on the way of its exit. If that is a new one, what it had in flight stays behind.
func (l *lane) board(keptFor defs.Name) {
	var next *way
	var pushed *outlet
	var pulled *keeping
	if keptFor != "" {
		pulled = l.place.queue.keepingFor(keptFor)
		next, pulled.listener = &pulled.way, l.q.ibm != nil
	} else if l.exit.Connection != nil {
		pushed = l.q.outletOf(l.exit.Connection)
		next = &pushed.way
	}
	if next == l.way {
		return
	}
	if l.way != nil {
		l.endSession()
		l.way.unseat(l)
	}
	if l.keeping != nil {
		l.keeping.endIfDone()
	}
	if l.outlet, l.keeping = pushed, pulled; next != nil {
		next.seat(l)
	}
	l.takeService()
	l.leaveInDoubt()
}
