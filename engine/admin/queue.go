package admin

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
)

// FindQueue finds the queue that a command's keys name. Its qmgr and type need be given only to
// tell it from others of that name.
func (s *State) FindQueue(keys Keys) (*defs.Queue, error) {
	var given route.QueueKey
	if keys.into(&given) != nil {
		return nil, errUnreadable
	}
	var found *defs.Queue
	for _, q := range s.namesakes(given, keys.Has("QMgr")) {
		if keys.Has("Type") && q.Type != given.Type {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("several queues are named %s; give its type and qmgr", given.Name)
		}
		found = q
	}
	switch {
	case found != nil:
		return found, nil
	case s.isBuiltIn(given):
		return &defs.Queue{Name: given.Name, Storage: s.table.Defs.Storage}, nil
	case given.QMgr == "" && s.table.Model(given.Name) != nil:
		return nil, fmt.Errorf("%s is a model queue, which only the topology can define", given.Name)
	}
	return nil, errMissing(Queue, addressOf(given))
}

// namesakes lists, in no fixed order, the queues that are defined with a key's name, and perhaps with its qmgr.
func (s *State) namesakes(key route.QueueKey, sameQMgr bool) (found []*defs.Queue) {
	named := s.named[key.Name]
	if !sameQMgr {
		return slices.Collect(maps.Keys(named))
	}
	for key.Type = range defs.QueueType(len(defs.QueueTypeWords)) {
		if _, defined := named[s.table.Queue(key)]; defined {
			found = append(found, s.table.Queue(key))
		}
	}
	return found
}

func addressOf(key route.QueueKey) defs.Address { return defs.Address{Queue: key.Name, QMgr: key.QMgr} }

func (s *State) isBuiltIn(key route.QueueKey) bool {
	return s.table.Defs.IBM == nil && key.Type == defs.Local && key.QMgr == "" && slices.Contains(defs.BuiltInQueues, key.Name)
}

func (s *State) applyToQueue(c *Command) (Effect, error) {
	if c.Action == Create {
		return s.createQueue(c.Keys)
	}
	old, err := s.FindQueue(c.Keys)
	if err == nil && c.Action != Update {
		err = fit(*old, c.Keys)
	}
	if err != nil {
		return Effect{}, err
	}
	effect := Effect{Queue: old}
	switch c.Action {
	case Inquire:
		effect.Facts = queueFacts(old)
	case Clear:
		err = demand(old.Stores(), "the queue stores nothing")
	case Trigger:
		err = demand(old.Type == defs.HomeServer || old.Type != defs.Local && old.Stores(), "the queue neither pulls, nor stores messages to send them on")
	case Delete:
		if effect.Changes = []*Change{s.change(queueObject(old))}; s.isBuiltIn(route.KeyOf(old)) {
			err = fmt.Errorf("%s is built in", old.Name)
		}
	case Update:
		var change *Change
		change, err = s.updateQueue(old, c.Keys)
		effect.Changes = []*Change{change}
	}
	return effect, err
}

func (s *State) createQueue(keys Keys) (Effect, error) {
	q, err := over(defs.Queue{Storage: s.table.Defs.Storage}, keys)
	if err != nil {
		return Effect{}, err
	}
	clashes := func(other *defs.Queue) bool { return (other.Type == defs.HomeServer) == (q.Type == defs.HomeServer) }
	if key := (route.QueueKey{Name: q.Name, QMgr: q.QMgr}); s.isBuiltIn(key) || slices.ContainsFunc(s.namesakes(key, true), clashes) {
		return Effect{}, errExists(Queue, addressOf(route.KeyOf(&q)))
	}
	change := s.change(queueObject(&q))
	change.Queue = &q
	return changing(change), s.checkQueue(&q)
}

func (s *State) updateQueue(old *defs.Queue, keys Keys) (*Change, error) {
	q, err := over(*old, keys)
	switch {
	case err != nil:
		return nil, err
	case q.Storage != old.Storage:
		return nil, errors.New("a queue's storage cannot be changed; delete it, and create it anew")
	}
	change := s.change(queueObject(old))
	change.Queue = &q
	return change, s.checkQueue(&q)
}
