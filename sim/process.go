package sim

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/sim/network"
)

// process is a node as its engine, its disk and the network see it. While the node is paused it
// keeps back all that would reach the engine.
type process Node

// Epoch is what every wall clock reads when a run begins: the start of the year 2030.
const Epoch = message.WallTime(1_893_456_000 * time.Second)

// Wall reads the node's wall clock.
func (n *Node) Wall() message.WallTime { return Epoch.Add(n.clock.Now() + n.offset) }

func (p *process) Now() time.Duration     { return p.clock.Now() }
func (p *process) Wall() message.WallTime { return (*Node)(p).Wall() }
func (p *process) Random() uint64         { return p.entropy.Uint64() }
func (p *process) Stopped(err error)      { (*Node)(p).stopped(err) }

func (p *process) Ready() {
	p.restartIn = 0
	p.world.Network.Attach(p.ID, p)
	(*Node)(p).enter(Up)
}

func (p *process) Answering(host defs.Name) defs.Name {
	if id, found := p.world.Topology.Host(host); found {
		return p.world.Nodes[id].Name
	}
	return ""
}

func (p *process) postpone(news func()) { p.postponed = append(p.postponed, news) }

func (p *process) Synced(err error) {
	if p.pauses > 0 {
		p.postpone(func() { p.Synced(err) })
		return
	}
	(*Node)(p).show(Synced)
	p.qm.Synced(err)
}

func (p *process) Dial(host defs.Name, adapter defs.Adapter, endpoint channel.Endpoint) channel.Socket {
	id, found := p.world.Topology.Host(host)
	if !found {
		return nil
	}
	s := p.world.Network.Dial(p.ID, id, adapter)
	if s == nil {
		return nil
	}
	s.Endpoint = endpoint
	return s
}

func (p *process) Listens(adapter defs.Adapter) bool {
	return slices.ContainsFunc(p.qm.Table().Defs.Listeners, func(l defs.Listener) bool { return l.Adapter == adapter })
}

func (p *process) Accept(s *network.Socket) bool {
	if p.pauses > 0 {
		p.postpone(func() { p.Accept(s) })
	} else {
		s.Endpoint = p.qm.Accept(s.Adapter(), s)
	}
	return true
}

// News that a pause kept back may be of a socket that the engine has closed since, which has no Endpoint.

func (p *process) Connected(s *network.Socket) {
	if p.pauses > 0 {
		p.postpone(func() { p.Connected(s) })
	} else if s.Endpoint != nil {
		s.Endpoint.Connected()
	}
}

func (p *process) Received(s *network.Socket, data []byte) {
	if p.pauses > 0 {
		kept := slices.Clone(data)
		p.postpone(func() { p.Received(s, kept) })
	} else if s.Endpoint != nil {
		(*Node)(p).show(Received)
		s.Endpoint.Received(data)
	}
}

func (p *process) Closed(s *network.Socket) {
	if p.pauses > 0 {
		p.postpone(func() { p.Closed(s) })
	} else if endpoint := s.Endpoint; endpoint != nil {
		s.Endpoint = nil
		endpoint.Closed()
	}
}

// Dial begins the session of a client that runs on the node. It ends with the node's process.
func (n *Node) Dial(connection *defs.Connection, id engine.ConfirmID, caller engine.Remote) engine.Session {
	return engine.Dial(engine.ClientConfig{
		Name: n.Name, Host: (*process)(n), Pool: &n.world.memory, Connection: connection, ID: id, Caller: caller, Keeper: n.clientKeeper(connection),
	})
}

// Answering is the name of the queue manager that a connection to a host reaches.
func (n *Node) Answering(host defs.Name) defs.Name { return (*process)(n).Answering(host) }
