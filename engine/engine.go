// Package engine is a queue manager, as a pure state machine.
//
// It has no goroutine, clock, randomness or I/O. Its host calls in, one call at a time, with an
// application's request, a socket's news, a timer or a finished sync; it calls out through Host.
// To crash it, drop it. To restart it, make a new one on the same folder.
//
// A message's way through the package:
//
//  1. put.go routes it to a place (place.go) on a queue (queue.go), where it is an entry (entry.go).
//  2. store.go journals it. Whatever tells the world of a change waits in effects.go until that is synced.
//  3. Its lane (lane.go) asks for a session (opening.go, session.go), and sends it (transmit.go).
//  4. Each queue manager on the way (approach.go) is a relay (relay.go), or else has an inlet
//     (inlet.go), which stores it again (receive.go).
//  5. get.go hands it over.
//
// Beside that way:
//
//   - phase.go starts and stops a queue manager, and recover.go reads its journal.
//   - A home-server queue (puller.go) has lanes opened toward it (pull.go).
//   - A session (application.go) gets and puts in units of work (unit.go), as the broker (broker.go) does.
//   - Admin messages (administer.go) change the definitions (redefine.go). A lane that then goes
//     another way, or fails over (failover.go), leaves what is in doubt behind (doubt.go).
//   - guard.go is the way in to security, and ibm.go says how an IBM MQ queue manager differs.
package engine

import (
	"cmp"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/units"
)

// Host is all that a queue manager can do to the world.
type Host interface {
	channel.Host
	// Wall is the wall clock, which only expiry reads.
	Wall() message.WallTime
	// Answering is the name of the queue manager that Dial would reach.
	Answering(host defs.Name) defs.Name
	// Ready says that the queue manager has recovered. Until then it must be given only Synced.
	Ready()
	// Stopped says that it has stopped, in good order or with an error, and is to be dropped.
	// Until it is, it does nothing more that can be seen.
	Stopped(err error)
}

// Config is what a queue manager is made from.
type Config struct {
	Name  defs.Name
	Table *route.Table
	Host  Host
	// Folder holds the journal. It is not touched if all storage is memory.
	Folder   journal.FS
	Observer Observer
	Pool     *Pool
	Tuning   Tuning
	Security Security
	// Rules may be nil.
	Rules *Rules
}

// Tuning changes how much is done at a time, never what is delivered. The zero Tuning is the default.
type Tuning struct {
	// SegmentSize is the least size of a journal segment.
	SegmentSize units.Size
	// Window is the most that a lane may have unacknowledged.
	Window units.Size
}

// QueueManager is one run of a queue manager, from its start until it stops or is dropped.
type QueueManager struct {
	host  Host
	pool  *Pool
	phase phase
	// finishing is set while finish runs, which calls applications, which may call in again.
	finishing bool
	inTransit int64 // messages on lanes
	effects   collections.FIFO[effect]
	unacked   []*inlet
	stirred   []*queue
	emitted   []*entry // see emit
	nextID    message.ID
	lastPut   *destination
	lastLane  *lane // that of lastPut, if it has one
	ibm       *ibm  // nil for MQe
	tuning    Tuning
	expiries  expiries
	store
	channels channel.Set

	table    *route.Table
	keeper   *keeper // nil with no credentials
	observer Observer

	destinations collections.Table[defs.Address, *destination]
	queues       collections.Table[route.QueueKey, *queue]
	lanes        collections.Table[laneKey, *lane]
	inlets       collections.Table[wire.LaneID, *inlet]
	outlets      collections.Table[outletKey, *outlet]
	listeners    listeners
	claims       claims
	waitingPuts  int64
	retryWrite   channel.Timer
	applications collections.Table[ConfirmID, *application]
	notes        map[noteKey]*note
	rules        *Rules
	pullers      []*puller
	servants     map[wire.LaneID]*servant
	// These are nil until they are needed.
	broker   *broker
	admin    *administrator
	rerouted *detours
}

// New recovers a queue manager from its folder. It does nothing further until Start.
func New(config Config) (*QueueManager, error) {
	q := &QueueManager{
		host: config.Host, pool: config.Pool, table: config.Table, observer: config.Observer, tuning: config.Tuning,
		rules: cmp.Or(config.Rules, &noRules),
	}
	q.channels = channel.Set{Name: config.Name, Host: config.Host, Owner: (*channelOwner)(q), Buffers: &q.pool.buffers}
	if q.channels.SpeaksIBM = q.table.Defs.SpeaksIBM(); q.table.Defs.IBM != nil {
		q.ibm = &ibm{usage: route.NewUsage(q.stateOf)}
	}
	if config.Security.Registry != nil {
		q.keeper = &keeper{Security: config.Security, q: q}
		q.channels.Keeper = q.keeper
	}
	q.nextID.Origin, q.identity = q.host.Random(), wire.Identity(q.host.Random())
	if !q.table.Journals() {
		return q, nil
	}
	return q, q.recover(config.Folder)
}

func (q *QueueManager) name() defs.Name { return q.channels.Name }

// Synced reports the outcome of journal.FS.Sync.
func (q *QueueManager) Synced(err error) {
	if q.phase != stopped {
		q.haltOn(q.journal.Synced(err))
		q.finish()
	}
}

// Accept takes a socket that another queue manager dialled.
func (q *QueueManager) Accept(adapter defs.Adapter, socket channel.Socket) channel.Endpoint {
	return q.channels.Accept(adapter, socket)
}

// Busy reports whether any message is in transit here, or any answer is yet to be given.
func (q *QueueManager) Busy() bool { return q.inTransit > 0 || q.effects.Len() > 0 }

// newTimer makes a timer whose firing is a call from the host like any other.
func (q *QueueManager) newTimer(fire func()) channel.Timer {
	return q.host.NewTimer(func() {
		if q.phase < closing {
			fire()
		}
		q.finish()
	})
}
