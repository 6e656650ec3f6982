// Package live runs a scenario's queue managers as real processes on loopback.
//
// The run's own clock follows the real one, and on it go the same applications, faults and links as
// in a simulation. The applications' calls cross a client's connection (calls.go), the links carry
// what comes to a proxy (proxy.go), and each process's events come by way of a file (witness.go).
// Other goroutines only post news to the run's.
package live

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mqesim/mqesim/engine/host/credentials"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/topologies"
)

// Command is a program and its arguments, as far as they are the same for each queue manager: mqesim serve TOPOLOGY.
type Command []string

// Network is the processes of one run.
type Network struct {
	world       *sim.World
	command     Command
	folder      string
	credentials credentials.Folder
	machines    []*machine
	witness     witness
	drain       drain

	began  time.Time
	ticker *time.Ticker
	// horizon is a timer that marks how far the clock may go.
	horizon *clock.Timer
	// err is why the run cannot go on.
	err error

	mutex sync.Mutex
	news  []func()
	woken chan struct{}
}

// tick is how late a timer may be.
const tick = 500 * time.Microsecond

// New takes over a world's nodes, and starts nothing.
func New(world *sim.World, command Command, observerOf func(topologies.ID) Observer) *Network {
	n := &Network{world: world, command: command, woken: make(chan struct{}, 1), ticker: time.NewTicker(tick)}
	n.horizon = world.Clock.NewTimer(clock.Func(func() {}))
	for id := range world.Nodes {
		n.machines = append(n.machines, newMachine(n, &world.Nodes[id], observerOf(topologies.ID(id))))
	}
	return n
}

// Start returns when every queue manager is up, which is the run's time 0.
func (n *Network) Start(ctx context.Context) (err error) {
	if n.folder, err = os.MkdirTemp("", folderPrefix); err != nil {
		return err
	}
	n.credentials.Path = filepath.Join(n.folder, "credentials")
	if _, err = n.credentials.Issue(credentials.Order{Members: n.world.Topology.Members()}); err != nil {
		return err
	}
	for _, m := range n.machines {
		if err = m.prepare(); err != nil {
			return err
		}
		m.start()
	}
	for _, m := range n.machines {
		for n.err == nil && !m.process.ready {
			n.wait(ctx)
			n.tell(n.takeNews())
		}
	}
	n.began = time.Now()
	for _, m := range n.machines {
		m.node.ShiftClock(time.Duration(n.wallAt(0)-sim.Epoch), new(int64))
	}
	return n.err
}

func (n *Network) wallAt(since time.Duration) message.WallTime {
	return message.WallTime(n.began.UnixNano()).Add(since)
}

// Simulated is what a simulation's wall clock would have read.
func (n *Network) Simulated(wall message.WallTime) message.WallTime {
	return wall - n.wallAt(0) + sim.Epoch
}

// post has the run's goroutine do something.
func (n *Network) post(news func()) {
	n.mutex.Lock()
	n.news = append(n.news, news)
	n.mutex.Unlock()
	select {
	case n.woken <- struct{}{}:
	default:
	}
}

func (n *Network) takeNews() (news []func()) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	news, n.news = n.news, nil
	return news
}

func (n *Network) tell(all []func()) {
	for _, news := range all {
		news()
	}
}

func (n *Network) fail(err error) { n.err = cmp.Or(n.err, err) }

func (n *Network) wait(ctx context.Context) {
	select {
	case <-ctx.Done():
		n.fail(errors.New("the run was interrupted"))
	case <-n.woken:
	case <-n.ticker.C:
	}
}

// Step waits a moment, and catches up with the real clock. The events that led to a piece of news
// were written before it was sent, so they are told first.
func (n *Network) Step(ctx context.Context) error {
	n.wait(ctx)
	news, now := n.takeNews(), time.Now()
	n.fail(n.witness.read())
	for n.horizon.Set(now.Sub(n.began)); n.horizon.IsSet(); {
		n.world.Clock.Step()
	}
	n.witness.tell(message.WallTime(now.UnixNano()))
	n.tell(news)
	return n.err
}

// Close ends every process, and removes every file.
func (n *Network) Close() {
	n.ticker.Stop()
	n.fail(errors.New("the run is over")) // so that nothing is started again
	for _, m := range n.machines {
		m.close()
	}
	n.tell(n.takeNews())
	n.witness.close()
	if n.folder != "" {
		_ = os.RemoveAll(n.folder) // Nothing is left that could be using it.
	}
}
