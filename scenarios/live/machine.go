package live

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/mqesim/mqesim/engine/host/credentials"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// machine is one queue manager, through all its restarts.
type machine struct {
	network  *Network
	node     *sim.Node
	enter    func(sim.State)
	observer Observer
	// table is the definitions that it last told of.
	table *route.Table
	// own lets its applications in as the queue manager itself.
	own   *credentials.Credentials
	data  string
	flags []string

	process       *process // nil while there is none
	lives         int
	holds, pauses int
	// postponed is the news of its process while that is paused.
	postponed []func()
	lastID    message.ID
	// proxies are where it dials the others, and ends its sockets at them.
	proxies []io.Closer
	ends    map[*end]bool
}

func newMachine(n *Network, node *sim.Node, observer Observer) *machine {
	m := &machine{network: n, node: node, observer: observer, table: node.Table(), ends: map[*end]bool{}}
	m.enter, m.lastID.Origin = node.RunElsewhere(m), uint64(node.ID)+1
	n.world.Network.Attach(node.ID, m)
	return m
}

func (m *machine) prepare() (err error) {
	n := m.network
	m.data = filepath.Join(n.folder, fmt.Sprint("data", m.node.ID))
	m.flags = []string{
		"--" + ChildFlag, "--qmgr=" + string(m.node.Name), "--data=" + m.data, "--credentials=" + n.credentials.Path, "--listen=:0", "--log-level=error",
	}
	if m.node.Site.Archive != "" {
		m.flags = append(m.flags, "--archive="+m.data+"-archive")
	}
	if err = m.openProxies(); err == nil {
		m.own, err = n.credentials.Load(m.node.Name)
	}
	return err
}

func (m *machine) start() {
	if m.process == nil && m.holds+m.pauses == 0 && m.network.err == nil {
		m.lives++
		m.process = m.spawn()
	}
}

func (m *machine) state() sim.State {
	switch p := m.process; {
	case p == nil || !p.ready:
		return sim.Down
	case m.pauses > 0:
		return sim.Frozen
	case p.stopping:
		return sim.Stopping
	}
	return sim.Up
}

// changed tells the applications.
func (m *machine) changed() {
	m.network.witness.stirs++
	if state := m.state(); state != m.node.State() && m.network.err == nil {
		m.enter(state)
	}
}

// Strike begins a crash, stop or pause, and returns what ends it.
func (n *Network) Strike(kind faults.Kind, id topologies.ID, hits *int64) (end func()) {
	m := n.machines[id]
	if m.process != nil {
		*hits++
	}
	if kind == faults.Pause {
		m.pauses++
		m.process.signal(pauseSignal)
		m.changed()
		return m.resume
	}
	if m.holds++; kind == faults.Crash {
		m.kill()
	} else if p := m.process; p != nil && !p.stopping {
		p.stopping = true
		p.signal(stopSignal)
		m.changed()
	}
	return func() {
		m.holds--
		m.start()
	}
}

func (m *machine) resume() {
	if m.pauses--; m.pauses > 0 {
		return
	}
	m.process.signal(resumeSignal)
	m.changed()
	postponed := m.postponed
	m.postponed = nil
	m.network.tell(postponed)
	m.start()
}

// kill returns when the process is gone, so that the next can lock its folder.
func (m *machine) kill() {
	if m.process == nil {
		return
	}
	m.process.kill()
	m.process, m.postponed = nil, nil
	m.network.world.Network.Kill(m.node.ID)
	m.network.world.Network.Attach(m.node.ID, m)
	for e := range m.ends {
		e.Closed()
	}
	m.changed()
}

func (m *machine) close() {
	m.kill()
	for _, proxy := range m.proxies {
		_ = proxy.Close() // Nothing waits for it.
	}
}
