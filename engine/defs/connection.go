package defs

import (
	"time"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
)

// Connection says how another queue manager is reached.
type Connection struct {
	Name    Name
	Aliases []Name
	Form    Form
	// Via is the connection that an indirect one is sent over. Fallbacks take its place, in this
	// order, while it is unreachable.
	Via       Name
	Fallbacks []Name

	// The rest is for direct connections.

	// Host is the name or alias of the queue manager that answers. By default it is Name.
	Host    Name
	Adapter Adapter
	Channel ChannelKind
	Service Service
	Tuning
	// Stopped says that an administrator has stopped it, so that it is unreachable.
	Stopped bool

	At source.Position
}

// MaxVias bounds the names in a connection's via.
const MaxVias = 8

// Vias are Via and Fallbacks, or none if the connection is not indirect.
func (c *Connection) Vias() []Name {
	if c.Form != Indirect {
		return nil
	}
	return append([]Name{c.Via}, c.Fallbacks...)
}

// Tuning is the timing and packet size of a direct connection's channels.
type Tuning struct {
	IdleClose  time.Duration
	Heartbeat  time.Duration
	Timeout    time.Duration
	Reconnect  units.Range[time.Duration]
	PacketSize units.Size // of a datagram, without the UDP and IP headers
}

// DefaultTuning is what a direct connection has unless it says otherwise.
var DefaultTuning = Tuning{
	IdleClose:  5 * time.Minute,
	Heartbeat:  30 * time.Second,
	Timeout:    30 * time.Second,
	Reconnect:  units.Range[time.Duration]{Low: time.Second, High: time.Minute},
	PacketSize: 532,
}

// The packet sizes that a connection may have.
const (
	MinPacketSize units.Size = 128
	MaxPacketSize units.Size = 65_000
)

// Form is the kind of a connection.
type Form uint8

// The forms.
const (
	Direct Form = iota
	Indirect
	AliasOnly
)

// Listener takes channels of one kind on one adapter.
type Listener struct {
	Adapter     Adapter
	Channel     ChannelKind
	MaxChannels int // 0 is no limit
}

func (l Listener) String() string { return l.Channel.String() + " on " + l.Adapter.String() }

// Adapter is the protocol under a channel.
type Adapter uint8

// The adapters.
const (
	TCP Adapter = iota
	UDP
	HTTP
)

// AdapterWords are the adapters as users write them, indexed by Adapter.
var AdapterWords = []string{"tcp", "udp", "http"}

func (a Adapter) String() string { return AdapterWords[a] }

// ChannelKind says which ends of a channel may begin a transfer.
type ChannelKind uint8

// The kinds of channel.
const (
	ClientServer ChannelKind = iota // only the end that dialled
	PeerToPeer                      // both
)

// ChannelWords are the kinds of channel as users write them, indexed by ChannelKind.
var ChannelWords = []string{"client-server", "peer"}

func (k ChannelKind) String() string { return ChannelWords[k] }

// DefaultChannel is the kind of channel that the role dials and listens for.
func (r Role) DefaultChannel() ChannelKind {
	if r == Peer {
		return PeerToPeer
	}
	return ClientServer
}

// DefaultListeners are the role's listeners: one on every adapter, or none for a client.
func (r Role) DefaultListeners() []Listener {
	if r == Client {
		return nil
	}
	kind := r.DefaultChannel()
	return []Listener{{Adapter: TCP, Channel: kind}, {Adapter: UDP, Channel: kind}, {Adapter: HTTP, Channel: kind}}
}

// ChannelLimit finds the listeners that fit, and how many channels they take in all: 0 for any number.
func ChannelLimit(listeners []Listener, adapter Adapter, kind ChannelKind) (limit int, found bool) {
	for _, l := range listeners {
		if l.Adapter == adapter && l.Channel == kind {
			if l.MaxChannels == 0 {
				return 0, true
			}
			limit, found = limit+l.MaxChannels, true
		}
	}
	return limit, found
}
