package sim

import (
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/internal/collector"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/sim/disk"
	"github.com/mqesim/mqesim/topologies"
)

// State is how a node's queue manager looks to its applications.
type State uint8

// The states.
const (
	Down     State = iota // it has no process, or one that has not yet recovered
	Up                    // it takes requests
	Stopping              // it gives the answers that it owes, and wants no new work
	Frozen                // it is paused, and so are its applications
)

// Tenant is an application on a node. It outlives the queue manager's process.
type Tenant interface {
	// Changed says that Node.State has changed.
	Changed()
}

// Observer watches a node's queue manager through all its restarts.
type Observer interface {
	engine.Observer
	// Recovering comes before a new process reads the disk, and Recovered after.
	Recovering()
	Recovered()
}

// Node is one machine, with its disk and its queue manager's process.
type Node struct {
	clock   *clock.Clock
	qm      *engine.QueueManager // nil while there is no process
	pauses  int
	phase   State // as if it were not paused
	watched bool
	// postponed is what has happened to the process while it is paused.
	postponed []func()
	offset    time.Duration // of its wall clock

	topologies.QMgr
	ID   topologies.ID
	Disk *disk.Disk
	// Rules, if set, are given to each life of its queue manager.
	Rules *engine.Rules
	// Err is why the queue manager could not be started, if it could not.
	Err error

	world      *World
	observer   Observer
	tenants    []Tenant
	entropy    random.Stream
	timers     *timer // a list of the process's
	holds      int    // faults that hold it down
	powerCuts  int
	supervisor *clock.Timer
	restartIn  time.Duration
	elsewhere  Calls // nil unless its process is a real one
}

// Start starts the queue manager for the first time.
func (n *Node) Start(observer Observer) {
	n.observer = observer
	n.start()
}

// AddTenant has an application told of each change of State.
func (n *Node) AddTenant(tenant Tenant) { n.tenants = append(n.tenants, tenant) }

// State is how the queue manager looks to its applications.
func (n *Node) State() State {
	if n.pauses > 0 && n.phase != Down {
		return Frozen
	}
	return n.phase
}

// Engine is the queue manager's process. It is a new one after each restart.
func (n *Node) Engine() *engine.QueueManager { return n.qm }

func (n *Node) enter(phase State) {
	n.phase = phase
	n.tellTenants()
}

func (n *Node) tellTenants() {
	for _, tenant := range n.tenants {
		tenant.Changed()
	}
}

// start builds a new engine from the disk's bytes, unless something prevents it.
func (n *Node) start() {
	if n.qm != nil || n.holds > 0 || n.pauses > 0 || n.observer == nil {
		return
	}
	n.dismissSupervisor() // or a restart that it had planned would kill this process
	collector.BeforeRebuilding(n.Disk.Used())
	n.observer.Recovering()
	qm, err := engine.New(engine.Config{
		Name: n.Name, Table: n.Table(), Host: (*process)(n), Folder: n.Disk,
		Observer: n.observer, Pool: &n.world.memory, Tuning: n.world.Tuning, Rules: n.Rules, Security: n.security(),
	})
	n.observer.Recovered()
	if n.qm, n.Err = qm, err; err != nil {
		n.kill()
		return
	}
	if qm.Start(); n.phase == Down {
		n.show(Recovering)
	}
}

// kill throws the engine away, with all that it was waiting for.
func (n *Node) kill() (wasRunning bool) {
	n.dismissSupervisor()
	for n.timers != nil {
		n.timers.Release()
	}
	n.Disk.Abandon()
	if n.phase != Down && n.powerCuts == 0 {
		n.world.Network.Kill(n.ID)
	}
	wasRunning = n.qm != nil
	n.qm, n.postponed = nil, nil
	if n.phase != Down {
		n.enter(Down)
	}
	return wasRunning
}

// A queue manager that stopped itself stays down for a time that doubles until it comes up, since
// each try reads its whole journal.
const firstRestart, lastRestart = time.Second, time.Minute

// stopped has the process's end dealt with once its call has returned.
func (n *Node) stopped(err error) {
	if n.restartIn = min(max(2*n.restartIn, firstRestart), lastRestart); err == nil {
		n.restartIn = 0
	}
	if n.supervisor == nil {
		n.supervisor = n.clock.NewTimer(clock.Func(n.supervise))
	}
	n.supervisor.Set(n.clock.Now())
}

func (n *Node) dismissSupervisor() {
	if n.supervisor != nil {
		n.supervisor.Cancel()
	}
}

func (n *Node) supervise() {
	if n.kill() {
		n.supervisor.Set(n.clock.Now() + n.restartIn)
	} else {
		n.start()
	}
}
