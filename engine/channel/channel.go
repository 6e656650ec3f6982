package channel

import (
	"time"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/engine/wire"
)

type state uint8

const (
	greeting state = iota
	established
	ending // it takes no more frames, and is closed at the next flush
	ended
)

// Channel is one channel.
type Channel struct {
	set       *Set
	socket    Socket // nil once it is dead
	nextDirty *Channel
	state     state
	dirty     bool
	// used says that what waits for the flush counts as use.
	used bool
	// unheard says that it was dialled by the other end, which has yet to send anything.
	unheard bool
	Adapter defs.Adapter
	// Proven says that the greeting was completed.
	Proven bool
	// TimedOut says that it ended because the greeting was not answered in time.
	TimedOut bool
	// Idled says that this end closed it because it was not in use.
	Idled bool
	round uint8 // see reckon
	sums  sums

	heardAt, sentAt, usedAt time.Duration

	circuits     []attachment // in order of id
	firstCircuit [1]attachment
	nextCircuit  wire.CircuitID
	packets      *packets // for udp
	tunnel       *tunnel  // if it is secure
	unsent       []byte   // frames that wait for a flush, or for the greeting to be answered
	unread       []byte   // the beginning of a frame

	// Connection is what it was dialled for, or nil if the other end dialled.
	Connection *defs.Connection
	// Hello is what the end that dialled said.
	Hello     wire.Hello
	watch     Timer
	handshake time.Duration // how long the greeting took
	place     int
}

func (c *Channel) begin() {
	host := c.set.Host
	c.heardAt, c.usedAt = host.Now(), host.Now()
	if c.packets != nil {
		c.packets.begin()
	}
	c.watch = host.NewTimer(c.check)
	c.watch.Set(c.heardAt + c.Hello.Timeout)
}

// Dialled reports whether this end dialled.
func (c *Channel) Dialled() bool { return c.Connection != nil }

// Peer is the other end of a secure channel, once that has proved who it is. Otherwise it is nil.
func (c *Channel) Peer() *security.Peer {
	if c.tunnel == nil {
		return nil
	}
	return c.tunnel.peer
}

// Live reports whether the channel has not ended.
func (c *Channel) Live() bool { return c.state < ending }

// End ends the channel.
func (c *Channel) End() {
	if c.Live() {
		c.state = ending
		c.touch()
	}
}

func (c *Channel) touch() {
	if c.dirty {
		return
	}
	s, link := c.set, &c.set.dirty
	if s.dirty != nil {
		link = &s.lastDirty.nextDirty
	}
	c.dirty, c.nextDirty, *link, s.lastDirty = true, nil, c, c
}

// Connected is for the host.
func (c *Channel) Connected() {
	if !c.Live() {
		return
	}
	if c.tunnel != nil {
		c.tunnel.dial()
	} else {
		c.sayHello()
	}
	c.set.Owner.Finish()
}

func (c *Channel) sayHello() {
	c.prove()
	greet(c, c.Hello)
}

func (c *Channel) prove() {
	if c.tunnel != nil {
		greet(c, wire.Raw{Of: wire.ProofKind, Bytes: c.set.Keeper.Prove(c.tunnel.keys)})
	}
}

// acceptable is asked when the other end has greeted.
func (c *Channel) acceptable() bool {
	return c.Secured() == (c.Peer() != nil) && (c.set.Keeper == nil || c.set.Keeper.Accepts(c))
}

// greet sends a frame ahead of those that wait for the greeting to end.
func greet[B wire.Body](c *Channel, body B) {
	frame := wire.Append(nil, 0, body, c.packets == nil)
	c.sentAt = c.set.Host.Now()
	if c.touch(); c.packets != nil {
		c.packets.Write(frame)
	} else {
		c.socket.Send(frame)
	}
}

// Received is for the host.
func (c *Channel) Received(data []byte) {
	if !c.Live() {
		return
	}
	if c.set.now = c.set.Host.Now(); c.unheard {
		if c.unheard = false; c.set.Keeper != nil && c.opensTunnel(data) {
			c.secure()
		}
	}
	switch {
	case c.tunnel == nil:
		c.receive(data)
	case c.packets != nil:
		c.tunnel.receivePacket(data)
	default:
		c.tunnel.receiveStream(data)
	}
	c.set.Owner.Finish()
}

func (c *Channel) receive(data []byte) {
	if c.packets != nil {
		c.packets.receive(data)
		return
	}
	if c.heardAt = c.set.now; c.swallows(data) {
		if _, _, size, err := wire.Next(data, true); err == nil && size > 0 {
			c.End() // they are a sound frame of their own
		}
	}
}

// swallows reads some bytes, and reports whether they were few and only added to a frame that had
// begun. A frame whose length was altered does that to the heartbeats that follow it.
func (c *Channel) swallows(data []byte) bool {
	const few = 32 // bytes
	unread := len(c.unread)
	c.read(data)
	return len(data) <= few && unread > 0 && len(c.unread) == unread+len(data)
}

// Closed is for the host.
func (c *Channel) Closed() {
	c.socket = nil
	c.End()
	c.set.Owner.Finish()
}

// read takes the next bytes of the stream.
func (c *Channel) read(data []byte) {
	if len(c.unread) > 0 {
		c.unread = append(c.unread, data...)
		data = c.unread
	}
	rest := data
	for c.Live() && len(rest) > 0 {
		frame, circuit, size, err := wire.Next(rest, c.packets == nil)
		if err == nil && size == 0 {
			break
		}
		if err == nil && circuit != 0 && c.state == established {
			if frame.Kind.Sums() {
				c.sums.received.Add(rest[:size], c.packets == nil)
			}
			err = c.dispatch(circuit, frame)
		} else if err == nil {
			err = c.take(frame)
		}
		if err != nil {
			c.End()
		}
		rest = rest[size:]
	}
	if len(rest) != len(c.unread) {
		c.unread = append(c.unread[:0], rest...)
	}
}

// take is for a frame of the channel's own.
func (c *Channel) take(frame wire.Frame) (err error) {
	switch {
	case c.state == established && frame.Kind == wire.HeartbeatKind:
		if len(frame.Body) > 0 {
			return c.takeReckoning(frame.Body)
		}
	case c.state == greeting && c.tunnel != nil && c.tunnel.peer == nil && frame.Kind == wire.ProofKind:
		c.tunnel.peer, err = c.set.Keeper.Meet(frame.Body, c.tunnel.keys)
		return err
	case c.state == greeting && c.Dialled() && frame.Kind == wire.WelcomeKind && c.acceptable():
		c.establish()
	case c.state == greeting && !c.Dialled() && frame.Kind == wire.HelloKind:
		if c.Hello, err = wire.DecodeHello(frame.Body); err != nil || !c.acceptable() || !c.set.Owner.Admit(c) {
			c.End()
			return err
		}
		if c.packets != nil {
			c.packets.SetPacketSize(c.packetSize())
		}
		c.prove()
		greet(c, wire.Welcome)
		c.establish()
	default:
		return codec.ErrMalformed
	}
	return nil
}

func (c *Channel) establish() {
	now := c.set.Host.Now()
	c.state, c.Proven, c.handshake = established, true, now-c.usedAt
	c.heardAt, c.usedAt, c.round = now, now, roundAt(now)
	if c.packets != nil {
		c.packets.Write(c.unsent)
		c.dropUnsent()
	}
	c.touch()
	c.watch.Set(c.nextCheck())
	c.set.Owner.Established(c)
}

func send[B wire.Body](c *Channel, circuit wire.CircuitID, body B) {
	if c.packets != nil && c.state == established {
		frame := wire.Append(c.packets.Draft(wire.HeaderRoom+maxUnpacked+security.TagSize), circuit, body, false)
		c.noteSent(circuit, body.Kind(), frame)
		c.packets.Write(frame)
	} else if c.Live() {
		start := len(c.unsent)
		c.unsent = wire.Append(c.waiting(), circuit, body, c.packets == nil)
		c.noteSent(circuit, body.Kind(), c.unsent[start:])
	}
	c.touch()
}

func (c *Channel) flush() {
	if c.used {
		c.used, c.usedAt = false, c.set.now
	}
	switch {
	case c.state == ending:
		c.close()
	case c.state == ended:
	case c.packets != nil:
		c.packets.flush()
	case c.state == established:
		c.flushStream()
	}
}

func (c *Channel) flushStream() {
	if len(c.unsent) == 0 {
		return
	}
	c.socket.Send(c.unsent)
	c.sentAt = c.set.now
	c.dropUnsent()
}

// waiting is the unsent frames, to be appended to. A channel has a buffer only while it has some.
func (c *Channel) waiting() []byte {
	buffers := c.set.Buffers
	if last := len(buffers.unsent) - 1; c.unsent == nil && last >= 0 {
		c.unsent, buffers.unsent = buffers.unsent[last], buffers.unsent[:last]
	}
	return c.unsent
}

func (c *Channel) dropUnsent() {
	const largestKept, mostKept = 2 * mostUnsent, 16
	if buffers := c.set.Buffers; c.unsent != nil && cap(c.unsent) <= largestKept && len(buffers.unsent) < mostKept {
		buffers.unsent = append(buffers.unsent, c.unsent[:0])
	}
	c.unsent = nil
}

func (c *Channel) close() {
	if c.packets != nil {
		c.packets.close()
	} else if c.socket != nil && c.Proven {
		c.flushStream()
	}
	if c.socket != nil {
		c.socket.Close()
	}
	if c.state = ended; c.tunnel != nil {
		c.tunnel.end()
	}
	c.watch.Release()
	c.set.remove(c)
	c.set.Owner.Ended(c)
	c.breakCircuits()
}
