package engine

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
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
	was := l.failover
	if l.attempt = l.q.attemptAt(first, l.place.address); l.failover != was {
		if was != nil {
			was.lanes = slices.DeleteFunc(was.lanes, func(other *lane) bool { return other == l })
		}
		if l.failover != nil {
			l.failover.lanes = append(l.failover.lanes, l)
		}
	}
	def := l.q.throughOf(l)
	if fresh := l.q.askingFor(def); !fresh.Discovering || !l.asking.Discovering {
		if l.asking.Protection != fresh.Protection && l.way != nil {
			l.endSession()
		}
		l.asking.Protection = fresh.Protection
	}
	l.board(keptFor)
}

// throughOf is the queue whose guard a lane has, or nil.
func (q *QueueManager) throughOf(l *lane) *defs.Queue {
	if !l.waited() {
		return l.place.queue.def
	}
	if c := q.resolve(route.Request{Address: l.place.address}); c.Action == route.Pass {
		return c.Queue
	}
	return nil
}

// protection is that of the lane's sessions. A pull brings its own.
func (l *lane) protection() wire.Protection {
	if l.keeping == nil || l.keeping.pull == nil {
		return l.asking.over(l.q, l.exit.Connection)
	}
	guard := l.keeping.pull.guard
	guard.Compressor = cmp.Or(guard.Compressor, l.asking.Compressor)
	return wire.Protection{Guard: guard}
}

// uncertified reports whether the lane needs a certificate that its queue manager lacks. It then
// spares the handshake, and the receiver has no cause to dead-letter what a certificate will mend.
func (l *lane) uncertified() bool {
	if l.asking.Authenticator != defs.ByCertificate || l.asking.Discovering || l.protection().Authenticator == 0 {
		return false
	}
	return l.q.Certificate().Expires <= l.q.host.Wall()
}

// trusts is for the answer to an Open. What is pulled may go only to the puller that proved itself.
func (l *lane) trusts(opened *wire.Opened) bool {
	guard := l.protection().Guard
	if !l.asking.trusts(l.q, l.circuit, guard, opened) {
		return false
	}
	peer, _ := l.circuit.Peer()
	return guard.Authenticator == 0 || l.keeping == nil || peer.Name == l.keeping.pull.puller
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
		pushed = l.q.outletFor(l.exit.Connection, l.asking.over(l.q, l.exit.Connection).Guard)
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
