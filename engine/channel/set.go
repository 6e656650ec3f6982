package channel

import (
	"time"

	"github.com/mqesim/mqesim/engine/compress"
	"github.com/mqesim/mqesim/engine/datagram"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
)

// Owner is the queue manager that has the channels.
type Owner interface {
	// Admit decides whether to have a channel that another queue manager dialled.
	Admit(c *Channel) bool
	Established(c *Channel)
	// Ended comes before the channel's circuits are told.
	Ended(c *Channel)
	// Begun takes the first frame of a circuit that the other end began. The owner attaches a
	// handler to the circuit, or closes it.
	Begun(circuit Circuit, frame wire.Frame) error
	// Finish is called at the end of each call from the host. It must lead to Set.Flush.
	Finish()
}

// Buffers is scratch space, which all queue managers on one goroutine may share. The zero Buffers works.
type Buffers struct {
	// Onlooker is nil unless messages are being traced.
	Onlooker Onlooker

	unsent                             [][]byte
	packets                            datagram.Pool
	sealed, opened, covered, uncovered []byte
	workshop                           compress.Workshop
}

// Set is one queue manager's channels.
type Set struct {
	Host    Host
	Owner   Owner
	Buffers *Buffers
	// now is the time when a channel last began to receive, or the last flush did.
	now time.Duration
	// dirty is the first of those that wait for a flush, and lastDirty the last.
	dirty, lastDirty *Channel

	Name defs.Name
	// Keeper is nil if there are no credentials, and so no secure channels.
	Keeper Keeper
	// SpeaksIBM goes into each Hello.
	SpeaksIBM bool
	all       []*Channel
}

// Dial begins a channel for a direct connection, whose place among the queue manager's is number.
// Circuits may be opened on it at once. It returns nil if there is no way.
func (s *Set) Dial(connection *defs.Connection, number int, secured bool) *Channel {
	c := s.newChannel(connection.Adapter)
	c.Connection = connection
	if c.socket = s.Host.Dial(connection.Host, connection.Adapter, c); c.socket == nil {
		return nil
	}
	c.Hello = wire.Hello{
		From: s.Name, Connection: int64(number), Channel: connection.Channel, SpeaksIBM: s.SpeaksIBM,
		Heartbeat: connection.Heartbeat, Timeout: connection.Timeout, PacketSize: connection.PacketSize,
	}
	if s.add(c); secured {
		c.secure()
	}
	return c
}

// Accept begins a channel on a socket that another queue manager dialled.
func (s *Set) Accept(adapter defs.Adapter, socket Socket) Endpoint {
	c := s.newChannel(adapter)
	c.socket, c.nextCircuit, c.unheard = socket, 1, true
	c.Hello = wire.Hello{Timeout: patience * defs.DefaultTuning.Timeout, PacketSize: defs.MinPacketSize}
	s.add(c)
	return c
}

// newChannel keeps together what a packet touches, since among thousands of channels each is cold.
func (s *Set) newChannel(adapter defs.Adapter) (c *Channel) {
	if adapter == defs.UDP {
		p := &packets{}
		c, p.channel.packets = &p.channel, p
	} else {
		c = &Channel{}
	}
	c.set, c.Adapter, c.circuits = s, adapter, c.firstCircuit[:0]
	return c
}

func (s *Set) add(c *Channel) {
	c.place, s.all = len(s.all), append(s.all, c)
	c.begin()
}

func (s *Set) remove(c *Channel) {
	last := s.all[len(s.all)-1]
	last.place, s.all[c.place] = c.place, last
	s.all = s.all[:len(s.all)-1]
}

// All are the channels. They must not be kept.
func (s *Set) All() []*Channel { return s.all }

// Handlers lists those of all circuits.
func (s *Set) Handlers() (handlers []Handler) {
	for _, c := range s.all {
		for _, circuit := range c.circuits {
			handlers = append(handlers, circuit.handler)
		}
	}
	return handlers
}

// EndAll ends every channel.
func (s *Set) EndAll() {
	for _, c := range s.all {
		c.End()
	}
}

// Pending reports whether Flush has anything to do.
func (s *Set) Pending() bool { return s.dirty != nil }

// Flush sends what the channels have been given, and closes those that have ended. It reports
// whether it closed any, since their handlers have then been told.
func (s *Set) Flush() (closed bool) {
	for s.now = s.Host.Now(); s.dirty != nil; {
		c := s.dirty
		s.dirty, c.dirty = c.nextDirty, false
		closed = closed || c.state == ending
		c.flush()
	}
	return closed
}
