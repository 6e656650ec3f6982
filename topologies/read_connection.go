package topologies

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
)

func readConnections(tables []*tomlfile.Table, role defs.Role) (connections []defs.Connection) {
	seen := make(tomlfile.Unique[defs.Name], len(tables))
	connections = slices.Grow(connections, len(tables))
	for _, t := range tables {
		c := readConnection(t, role)
		if t.Sound("name") {
			seen.Claim(t, c.Name)
		}
		connections = append(connections, c)
	}
	return connections
}

func readConnection(t *tomlfile.Table, role defs.Role) defs.Connection {
	defer t.Close()
	c := defs.Connection{At: t.At}
	var aliasOnly bool
	tomlfile.Need(t, "name", &c.Name, connectionName)
	tomlfile.Read(t, "aliases", &c.Aliases, names)
	tomlfile.Read(t, "alias_only", &aliasOnly, tomlfile.Bool)
	t.When("alias_only", !aliasOnly, "a connection that carries messages, and this one is alias_only", func() {
		var vias []defs.Name
		if tomlfile.Read(t, "via", &vias, tomlfile.Then(tomlfile.Some(tomlfile.Name[defs.Name]), distinctVias)) {
			c.Via, c.Fallbacks = vias[0], append(c.Fallbacks, vias[1:]...)
		}
	})
	switch {
	case aliasOnly:
		c.Form = defs.AliasOnly
	case t.Has("via"):
		c.Form = defs.Indirect
	default:
		c.Host, c.Channel, c.Tuning = c.Name, role.DefaultChannel(), defs.DefaultTuning
	}
	t.When("via", c.Form == defs.Direct, "a direct connection, with neither via nor alias_only", func() { readDirect(t, &c) })
	return c
}

func distinctVias(vias []defs.Name) ([]defs.Name, error) {
	if len(vias) > defs.MaxVias {
		return nil, fmt.Errorf("names more than the limit of %d connections", defs.MaxVias)
	}
	for place, via := range vias {
		if slices.Contains(vias[:place], via) {
			return nil, fmt.Errorf("names %s twice", via)
		}
	}
	return vias, nil
}

func readDirect(t *tomlfile.Table, c *defs.Connection) {
	tomlfile.Read(t, "host", &c.Host, tomlfile.Name)
	tomlfile.Read(t, "adapter", &c.Adapter, tomlfile.Word[defs.Adapter](defs.AdapterWords))
	tomlfile.Read(t, "channel", &c.Channel, tomlfile.Word[defs.ChannelKind](defs.ChannelWords))
	tomlfile.Read(t, "service", &c.Service, tomlfile.Word[defs.Service](defs.ServiceWords))
	tomlfile.Read(t, "idle_close", &c.IdleClose, tomlfile.Interval)
	tomlfile.Read(t, "heartbeat", &c.Heartbeat, tomlfile.Interval)
	tomlfile.Read(t, "timeout", &c.Timeout, tomlfile.Interval)
	tomlfile.Read(t, "reconnect", &c.Reconnect, tomlfile.Range(units.ParseInterval))
	t.When("adapter", c.Adapter == defs.UDP, `adapter = "udp"`, func() {
		tomlfile.Read(t, "packet_size", &c.PacketSize, tomlfile.Then(tomlfile.Size, packetSize))
	})
}

func packetSize(size units.Size) (units.Size, error) {
	if size < defs.MinPacketSize || size > defs.MaxPacketSize {
		return 0, fmt.Errorf("is outside the limits of %d to %d bytes", defs.MinPacketSize, defs.MaxPacketSize)
	}
	return size, nil
}

func readListeners(qmgr *tomlfile.Table, role defs.Role, more ...func(*tomlfile.Table, []defs.Listener)) (listeners []defs.Listener) {
	tables := qmgr.Tables("listeners", "a listener")
	if !qmgr.Has("listeners") {
		return role.DefaultListeners()
	}
	for _, t := range tables {
		for _, l := range readListener(t, role, more...) {
			same := func(other defs.Listener) bool { return other.Adapter == l.Adapter && other.Channel == l.Channel }
			if !slices.ContainsFunc(listeners, same) {
				listeners = append(listeners, l)
			} else if qmgr.Sound("role") && t.Flawless() {
				t.Reject("adapter", fmt.Errorf("repeats the %v listener on %v", l.Channel, l.Adapter))
			}
		}
	}
	return listeners
}

// readListener gives one listener, one for each adapter if the table names none, or none if it is unsound.
// The keys that only a file may give are read by more.
func readListener(t *tomlfile.Table, role defs.Role, more ...func(*tomlfile.Table, []defs.Listener)) (listeners []defs.Listener) {
	const maxChannels = 1_000_000_000
	var chosen defs.Adapter
	var most int64
	kind := role.DefaultChannel()
	named := tomlfile.Read(t, "adapter", &chosen, tomlfile.Word[defs.Adapter](defs.AdapterWords))
	tomlfile.Read(t, "channel", &kind, tomlfile.Word[defs.ChannelKind](defs.ChannelWords))
	t.When("channel", kind == defs.ClientServer, "a client-server listener; a peer listener serves one master at a time", func() {
		tomlfile.Read(t, "max_channels", &most, tomlfile.AtMost(tomlfile.Positive(tomlfile.Count), maxChannels, "channels"))
	})
	for adapter := range defs.Adapter(len(defs.AdapterWords)) {
		if t.Sound("adapter", "channel") && (!named || adapter == chosen) {
			listeners = append(listeners, defs.Listener{Adapter: adapter, Channel: kind, MaxChannels: int(most)})
		}
	}
	for _, read := range more {
		read(t, listeners)
	}
	t.Close()
	return listeners
}

// connectionName says what to do in place of a pattern, which is the first thing that the owner of a fleet tries.
func connectionName(v *tomlfile.Value) (defs.Name, error) {
	name, err := tomlfile.Name[defs.Name](v)
	if err == nil {
		return name, nil
	} else if _, notPattern := tomlfile.Pattern(v); notPattern == nil {
		err = errors.New("is a pattern, and a connection is for one name; to reach a fleet, list it in the destinations of a store-and-forward queue")
	}
	return name, err
}
