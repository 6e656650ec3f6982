package admin

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

func (s *State) connection(name defs.Name) *defs.Connection {
	if c := s.table.Connection(name); c != nil && c.Name == name {
		return c
	}
	return nil
}

// applyToConnection takes a gateway's bridge for its connection to the IBM MQ queue manager.
func (s *State) applyToConnection(c *Command) (Effect, error) {
	var given struct{ Name defs.Name }
	if c.Keys.into(&given) != nil {
		return Effect{}, errUnreadable
	}
	old, keys := s.connection(given.Name), c.Keys
	switch {
	case c.Kind == Bridge && s.table.Defs.Role != defs.Gateway:
		return Effect{}, errors.New("only a gateway has bridges")
	case c.Action == Create && old != nil:
		return Effect{}, errExists(Connection, plain(given.Name))
	case c.Action != Create && old == nil:
		return Effect{}, errMissing(c.Kind, plain(given.Name))
	case c.Action != Create && c.Action != Update && fit(*old, keys) != nil:
		return Effect{}, fit(*old, keys)
	case c.Action == Inquire:
		return Effect{Name: old.Name, Facts: describeConnection(old)}, nil
	case c.Action == Delete:
		return changing(s.replace(old, nil)), nil
	case c.Action == Start || c.Action == Stop:
		if keys = KeysOf(struct{ Stopped bool }{c.Action == Stop}); old.Form != defs.Direct {
			return Effect{}, fmt.Errorf("the connection %s is not direct, so it has no channel", old.Name)
		}
	}
	change, err := s.updateConnection(given.Name, old, keys)
	return Effect{Changes: []*Change{change}, Name: given.Name}, err
}

// updateConnection gives a connection that becomes direct the defaults of one. There need be no old one.
func (s *State) updateConnection(name defs.Name, old *defs.Connection, keys Keys) (*Change, error) {
	from := defs.Connection{Name: name, Host: name, Channel: s.table.Defs.Role.DefaultChannel(), Tuning: defs.DefaultTuning}
	if old != nil && old.Form == defs.Direct {
		from = *old
	} else if old != nil {
		from.Aliases, from.Form, from.Via, from.Fallbacks = old.Aliases, old.Form, old.Via, old.Fallbacks
	}
	c, err := over(from, keys)
	if err != nil {
		return nil, err
	}
	if c.Form != defs.Indirect {
		c.Via, c.Fallbacks = "", nil
	}
	if c.Form != defs.Direct {
		c = defs.Connection{Name: c.Name, Aliases: c.Aliases, Form: c.Form, Via: c.Via, Fallbacks: c.Fallbacks}
	}
	return s.replace(old, &c), checkConnection(&c)
}

// replace remembers the host of a direct connection that it does away with. Either may be nil.
func (s *State) replace(old, next *defs.Connection) *Change {
	some := next
	if some == nil {
		some = old
	}
	change := s.change(connectionObject(some))
	change.Connection, change.Former = next, slices.Clone(change.Former)
	if old != nil && old.Form == defs.Direct {
		former, _ := over(*old, KeysOf(struct{ Stopped bool }{})) // a copy that names no file
		change.Former = append(withoutHost(change.Former, old.Host), former)
	}
	if next != nil && next.Form == defs.Direct {
		change.Former = withoutHost(change.Former, next.Host)
	}
	return change
}

func withoutHost(connections []defs.Connection, host defs.Name) []defs.Connection {
	return slices.DeleteFunc(connections, func(c defs.Connection) bool { return c.Host == host })
}

func describeConnection(c *defs.Connection) Facts {
	if c.Form == defs.Direct {
		return Facts{}.add(*c, "Adapter", "Channel", "Stopped")
	}
	facts := Facts{}.add(defs.Connection{Name: c.Name, Aliases: c.Aliases})
	if c.Form == defs.AliasOnly {
		facts["alias_only"] = "true"
	} else {
		facts["via"] = inWords(reflect.ValueOf(c.Vias()))
	}
	return facts
}
