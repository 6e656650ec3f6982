// Package engine is a queue manager, as a pure state machine.
//
// It has no goroutine, clock, randomness or I/O. Its host calls in, one call at a time, with an
// application's request, a socket's news, a timer or a finished sync; it calls out through Host.
// To crash it, drop it. To restart it, make a new one on the same folder.
//
// A message's way through the package: put.go routes it to a queue (queue.go) and journals it
// (store.go). A lane (lane.go, session.go, transmit.go) sends it over a channel, through any relays
// (relay.go), to an inlet (inlet.go), which stores it again. In the end get.go hands it over.
// Whatever tells the world of a change waits in effects.go until the change is synced.
// An application's session (application.go) gets and puts in units of work (unit.go), as the broker
// (broker.go) does. Admin messages (administer.go) change the definitions (redefine.go). A lane that
// then goes another way, or fails over (failover.go), leaves what is in doubt behind (doubt.go).
// guard.go is the way in to security.
// ibm.go says how an IBM MQ queue manager differs.
package engine

import (
	"cmp"
	"time"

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

// Pool is spare memory, which all queue managers on one goroutine may share. The zero Pool works.
type Pool struct {
	buffers    channel.Buffers
	entries    []*entry
	records    []byte
	candidates []route.Candidate
	decoded    message.Message
	answer     *Answer
	arrival    Arrival
}

type phase uint8

const (
	recovering phase = iota
	running
	stopping // it waits for the synchronous puts under way
	closing  // it waits for its journal to be synced
	stopped
)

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
		q.ibm = &ibm{usage: map[*route.Channel]route.Usage{}}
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

// Start sets it going. It calls Host.Ready, at once if there was nothing to recover.
func (q *QueueManager) Start() { q.finish() }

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

// newTimer makes a timer whose firing is a call from the host like any other.
func (q *QueueManager) newTimer(fire func()) channel.Timer {
	return q.host.NewTimer(func() {
		if q.phase < closing {
			fire()
		}
		q.finish()
	})
}
