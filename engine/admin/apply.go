package admin

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
)

// Effect is what a sound command comes to.
type Effect struct {
	// Changes are to the definitions.
	Changes []*Change
	// Queue is the one that is acted on, as it was.
	Queue *defs.Queue
	// Name is that of the connection, bridge or channel that is acted on.
	Name  defs.Name
	Facts Facts
}

// Apply works out what a command does to the definitions, or why it cannot be done.
func (s *State) Apply(c *Command) (Effect, error) {
	switch {
	case !slices.Contains(KindsOf[c.Action], c.Kind):
		return Effect{}, errors.New("there is no such command")
	case s.table.Defs.IBM == nil && c.Kind == Channel:
		return Effect{}, errors.New("only IBM MQ has channels with names; give a connection")
	case c.Kind == Channel:
		return s.applyToChannel(c)
	case s.table.Defs.IBM != nil && (c.Kind != Queue || c.Action != Inquire && c.Action != Clear):
		return Effect{}, errors.New("IBM MQ's definitions come from its scripts; its channels can be started and stopped, and its queues cleared")
	}
	switch c.Kind {
	case Queue:
		return s.applyToQueue(c)
	case Connection, Bridge:
		return s.applyToConnection(c)
	case Alias:
		return s.applyToAlias(c)
	case Listener:
		return s.applyToListener(c)
	}
	return s.applyToProperties(c)
}

func changing(changes ...*Change) Effect { return Effect{Changes: changes} }

func errExists(kind Kind, name fmt.Stringer) error {
	return fmt.Errorf("there is a %s %s already", kind, source.Printable(name.String()))
}

func errMissing(kind Kind, name fmt.Stringer) error {
	return fmt.Errorf("there is no %s %s", kind, source.Printable(name.String()))
}

// plain is a name as a fmt.Stringer.
func plain(name defs.Name) defs.Address { return defs.Address{Queue: name} }

func (s *State) applyToChannel(c *Command) (Effect, error) {
	var given struct{ Name defs.Name }
	if c.Keys.into(&given) != nil {
		return Effect{}, errUnreadable
	}
	place := slices.IndexFunc(s.table.Defs.IBM.Channels, func(def defs.IBMChannel) bool { return def.Name == given.Name })
	if place < 0 {
		return Effect{}, errMissing(Channel, plain(given.Name))
	}
	effect := Effect{Name: given.Name}
	if c.Action == Inquire {
		effect.Facts = Facts{"name": string(given.Name), "type": s.table.Defs.IBM.Channels[place].Type.String()}
		return effect, nil
	}
	change := s.change(named(Channel, given.Name))
	change.Stopped, effect.Changes = c.Action == Stop, []*Change{change}
	return effect, nil
}

func (s *State) own() Own {
	return Own{s.table.Defs.Aliases, s.table.Defs.Listeners, s.table.Defs.Undeliverable}
}

func (s *State) changeOwn(own Own) (*Change, error) {
	change := s.change(Object{Kind: Properties})
	change.Properties = &own
	return change, s.checkOwn(&own)
}

// summary is what an inquiry tells of a queue manager, besides its Own.
type summary struct {
	Role                defs.Role
	Storage             defs.Storage
	Queues, Connections []string
}

func (s *State) applyToProperties(c *Command) (Effect, error) {
	switch c.Action {
	case Trigger:
		return Effect{}, nil
	case Inquire:
		all := summary{Role: s.table.Defs.Role, Storage: s.table.Defs.Storage}
		for _, queue := range s.table.Queues() {
			all.Queues = append(all.Queues, defs.Address{Queue: queue.Name, QMgr: queue.QMgr}.String())
		}
		for _, connection := range s.table.Connections() {
			all.Connections = append(all.Connections, string(connection.Name))
		}
		return Effect{Facts: Facts{}.add(all, "Role", "Storage").add(s.own(), "Undeliverable")}, nil
	}
	own, err := over(s.own(), c.Keys)
	if err != nil {
		return Effect{}, err
	}
	change, err := s.changeOwn(own)
	return changing(change), err
}

// applyToListener acts on the listeners of one kind of channel, on the adapter that is given or else on all.
func (s *State) applyToListener(c *Command) (Effect, error) {
	given, err := over(defs.Listener{Channel: s.table.Defs.Role.DefaultChannel()}, c.Keys)
	if err != nil || checkListener(given) != nil {
		return Effect{}, errUnreadable
	}
	meant := func(l defs.Listener) bool {
		return l.Channel == given.Channel && (l.Adapter == given.Adapter || !c.Keys.Has("Adapter"))
	}
	own := s.own()
	own.Listeners = slices.Clone(own.Listeners)
	first := slices.IndexFunc(own.Listeners, meant)
	switch {
	case c.Action == Create && first >= 0:
		return Effect{}, errExists(Listener, own.Listeners[first])
	case c.Action == Create:
		for adapter := range defs.Adapter(len(defs.AdapterWords)) {
			listener := given
			if listener.Adapter = adapter; meant(listener) {
				own.Listeners = append(own.Listeners, listener)
			}
		}
	case first < 0:
		return Effect{}, errMissing(Listener, given)
	case c.Action != Update && fit(own.Listeners[first], c.Keys) != nil:
		return Effect{}, fit(own.Listeners[first], c.Keys)
	case c.Action == Inquire:
		return Effect{Facts: Facts{}.add(own.Listeners[first], "Adapter", "Channel")}, nil
	case c.Action == Delete:
		own.Listeners = slices.DeleteFunc(own.Listeners, meant)
	}
	for i, l := range own.Listeners {
		if meant(l) {
			own.Listeners[i], _ = over(l, c.Keys) // as the same keys were just read
		}
	}
	change, err := s.changeOwn(own)
	return changing(change), err
}
