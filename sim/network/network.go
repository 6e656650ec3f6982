// Package network carries bytes between simulated hosts: links that delay, lose and damage
// packets, and udp, tcp and http on top of them.
//
// A process hears of everything through clock events, never from inside a call that it made, and
// may call anything from inside a callback. Packets are addressed to a Socket itself, and a
// Socket is never used twice, so a stale packet cannot touch a newer connection.
package network

import (
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/topologies"
)

// Process is the program on one host.
type Process interface {
	// Listens says whether the adapter's port is open. If not, the dialler is turned away.
	Listens(a defs.Adapter) bool
	// Accept offers an inbound socket, when a stream's handshake is complete or before the first
	// datagram is received. False refuses it.
	Accept(s *Socket) bool
	// Connected says that a dialled socket is ready.
	Connected(s *Socket)
	// Received hands over one datagram, or the next bytes of a stream, valid only during the call.
	Received(s *Socket, data []byte)
	// Closed says that the dial failed, the far end closed, or the connection broke. The socket is dead.
	Closed(s *Socket)
}

// Network is the hosts and links of one run. At first every host has power, and no process.
type Network struct {
	// OnTransmit, if set, is told when a packet begins to leave a host.
	OnTransmit func(from, to topologies.ID, adapter defs.Adapter)
	tap        *tap
	clock      *clock.Clock
	packets    pool[packet]
	segments   pool[segment]
	buffers    buffers

	seed       random.Seed
	topology   *topologies.Topology
	hosts      []host
	links      []*Link
	linkByPair map[topologies.Pair]*Link
	// Links of the same quality share their conditions, which then stay in the processor's cache.
	conditions map[topologies.Quality]*conditions
}

type host struct {
	process Process
	links   []*Link
	off     bool
}

// New returns the network of a topology. Links are made when they are first used.
func New(c *clock.Clock, seed random.Seed, t *topologies.Topology) *Network {
	return &Network{
		clock:      c,
		seed:       seed,
		topology:   t,
		hosts:      make([]host, len(t.QMgrs)),
		linkByPair: map[topologies.Pair]*Link{},
		conditions: map[topologies.Quality]*conditions{},
	}
}

// Attach starts a process on a host that has none, and gives the host power.
func (n *Network) Attach(host topologies.ID, p Process) {
	n.hosts[host].process = p
	n.PowerOn(host)
}

// Kill ends a host's process. As a kernel does, the host resets the streams that were open, goes
// on delivering those that were already closed, and refuses later packets.
func (n *Network) Kill(host topologies.ID) {
	n.hosts[host].process = nil
	for _, s := range n.socketsOf(host) {
		if s.Endpoint = nil; !s.closing {
			s.abort()
		}
	}
}

// PowerOff ends a host's process and its sockets, and tells nobody. Packets for it vanish.
func (n *Network) PowerOff(host topologies.ID) {
	n.hosts[host].process, n.hosts[host].off = nil, true
	for _, s := range n.socketsOf(host) {
		s.Endpoint = nil
		s.discard()
	}
}

// PowerOn lets a host answer again, if only to refuse.
func (n *Network) PowerOn(host topologies.ID) { n.hosts[host].off = false }

func (n *Network) socketsOf(host topologies.ID) []*Socket {
	var sockets []*Socket
	for _, l := range n.hosts[host].links {
		for _, s := range l.sockets {
			if s.out.from == host {
				sockets = append(sockets, s)
			}
		}
	}
	return sockets
}

// Dial begins a connection, which ends in Connected or Closed. It returns nil if the hosts have
// no link, or if its firewall forbids this end to dial.
func (n *Network) Dial(from, to topologies.ID, a defs.Adapter) *Socket {
	l := n.Link(topologies.Pair{from, to})
	if l == nil || !l.def.MayDial[l.side(from)] {
		return nil
	}
	s := &Socket{net: n, adapter: a, dialler: true, out: &l.ways[l.side(from)]}
	s.peer = &Socket{net: n, adapter: a, peer: s, out: &l.ways[l.side(to)]}
	s.enter(dialling)
	if a == defs.UDP {
		s.post(readyNotice)
	} else {
		s.stream.greet()
	}
	return s
}

// Link returns the link that joins a pair, given in either order, or nil if there is none.
func (n *Network) Link(p topologies.Pair) *Link {
	key := p.Sorted()
	if l := n.linkByPair[key]; l != nil {
		return l
	}
	def, linked := n.topology.LinkBetween(key[0], key[1])
	if !linked {
		return nil
	}
	l := newLink(n, def)
	n.linkByPair[key] = l
	n.links = append(n.links, l)
	for _, end := range key {
		n.hosts[end].links = append(n.hosts[end].links, l)
	}
	return l
}

// Links yields the links that have been used, in the order of their first use.
func (n *Network) Links() iter.Seq[*Link] { return slices.Values(n.links) }
