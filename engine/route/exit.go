package route

import (
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

// Exit is how frames leave a queue manager.
type Exit struct {
	// Connection is the direct connection that they take. It is nil if there is a Reason.
	Connection *defs.Connection
	// Toward, if set, tells the relays to pass the frames on to that queue manager, and not to
	// look at the message's address.
	Toward defs.Name
	// Reason is NoRoute or Loop if there is no way out.
	Reason defs.Reason
	// Broken is then the connection whose via leads nowhere, or one of a circle. It is nil if no via is to blame.
	Broken *defs.Connection

	fallback *Exit
}

// Connection returns the connection with this name, or else with this alias, or nil.
func (t *Table) Connection(name defs.Name) *defs.Connection {
	if connection := t.connections.holder(name); connection != nil {
		return connection
	}
	return t.renames.holder(name)
}

// Renamer returns the connection with this alias, or nil.
func (t *Table) Renamer(alias defs.Name) *defs.Connection { return t.renames.holder(alias) }

// addExits is for connections that have none yet.
func (t *Table) addExits(connections []*defs.Connection) {
	for _, connection := range connections {
		t.follow(connection)
	}
	if t.fallbacks > 0 {
		t.addFallbacks(connections)
	}
}

// follow follows via to a direct connection, once for each connection.
func (t *Table) follow(connection *defs.Connection) Exit {
	if connection == nil || connection.Form == defs.AliasOnly {
		return Exit{Reason: defs.NoRoute}
	}
	if connection.Form == defs.Direct {
		return Exit{Connection: connection}
	}
	exit := t.exits.Get(connection)
	if exit != (Exit{}) {
		return exit
	}
	t.exits.Set(connection, Exit{Reason: defs.Loop, Broken: connection}) // what a circle finds when it comes back here
	if exit = t.follow(t.Connection(connection.Via)); exit.Reason != defs.OK && exit.Broken == nil {
		exit.Broken = connection
	}
	t.exits.Set(connection, exit)
	return exit
}

// Chain yields the connection for a name, and then each that via leads to, each once and in the
// order in which they are tried.
func (t *Table) Chain(name defs.Name) iter.Seq[*defs.Connection] {
	return func(yield func(*defs.Connection) bool) {
		seen := map[*defs.Connection]bool{}
		for names := []defs.Name{name}; len(names) > 0; {
			c := t.Connection(names[len(names)-1])
			if names = names[:len(names)-1]; c == nil || seen[c] {
				continue
			}
			if seen[c] = true; !yield(c) {
				return
			}
			vias := c.Vias()
			slices.Reverse(vias)
			names = append(names, vias...)
		}
	}
}

// over is the exit for a message that the next queue manager is to route by its address.
func (t *Table) over(name defs.Name) Exit { return t.follow(t.Connection(name)) }

// Toward is the exit for frames that must reach the named queue manager: the one that a
// store-and-forward queue forwards to, or a home server.
func (t *Table) Toward(name defs.Name) Exit {
	connection := t.Connection(name)
	exit := t.follow(connection)
	if exit.Reason == defs.OK && connection.Form == defs.Indirect {
		exit.Toward = connection.Name
	}
	return exit
}

// Leaving is how a message for address leaves the queue that stores it: by an exit, or else by
// being pulled under a name. What an IBM MQ channel takes has neither: see Resolution.
func (t *Table) Leaving(queue *defs.Queue, address defs.Address) (exit Exit, keptFor defs.Name) {
	switch {
	case t.ibm != nil:
		return Exit{}, t.ListenedBy(queue)
	case queue.Type == defs.Remote:
		return t.over(queue.QMgr), ""
	case queue.ForwardTo != "":
		return t.Toward(queue.ForwardTo), ""
	}
	if connection := t.connections.holder(address.QMgr); connection != nil && connection.Form == defs.Indirect && t.Listing(address.QMgr) != queue {
		return Exit{}, connection.Via
	}
	return Exit{}, address.QMgr
}

// Number tells a connection from the queue manager's others, for as long as it is defined.
func (t *Table) Number(connection *defs.Connection) int {
	if named := t.connections.Get(connection.Name); named.def == connection {
		return int(named.rank)
	}
	number, own := t.numbers[connection]
	switch {
	case own:
		return number
	case t.ibm == nil: // it was deleted, and is dialled only to settle a doubt
		return t.spareNumber
	}
	// It is a cluster channel's, which all members share.
	return len(t.Defs.IBM.Channels) + t.ibm.directory.numbers[connection]
}

// Passing is the exit of a message that Resolve says to pass on, by the address that it gave.
func (t *Table) Passing(address defs.Address) Exit { return t.over(address.QMgr) }
