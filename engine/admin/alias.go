package admin

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
)

// AliasOf is an alias of the queue manager, unless it names a connection or a queue. QMgr is that of a remote queue.
type AliasOf struct {
	Name, Connection, Queue, QMgr defs.Name
}

// applyToAlias keeps the aliases of queues apart from those of queue managers and connections. An
// update moves an alias from whatever has it.
func (s *State) applyToAlias(c *Command) (effect Effect, err error) {
	given, err := over(AliasOf{}, c.Keys)
	if err != nil {
		return effect, err
	}
	old, found := s.findAlias(given, c.Action == Create || c.Action == Update || given != AliasOf{Name: given.Name})
	switch {
	case c.Action == Create && found:
		return effect, errExists("name or alias", plain(given.Name))
	case c.Action != Create && !found:
		return effect, errMissing(Alias, plain(given.Name))
	case c.Action != Create && c.Action != Update && given != AliasOf{Name: given.Name} && given != old:
		return effect, fit(old, KeysOf(given))
	case c.Action == Inquire:
		return Effect{Facts: Facts{}.add(old)}, nil
	}
	without := func(names []defs.Name) []defs.Name {
		return slices.DeleteFunc(names, func(name defs.Name) bool { return name == given.Name })
	}
	var taken *Change
	if c.Action != Create {
		if taken, err = s.editAliases(old, without); err != nil || c.Action == Delete {
			return changing(taken), err
		}
	}
	change, err := s.editAliases(given, func(names []defs.Name) []defs.Name { return append(without(names), given.Name) })
	if err != nil || taken == nil || taken.Object == change.Object {
		return changing(change), err
	}
	if change.Order == taken.Order { // neither had been changed before
		change.Order++
	}
	return changing(taken, change), nil
}

// findAlias looks among all aliases, or only among those that the given one could clash with.
func (s *State) findAlias(given AliasOf, rivalsOnly bool) (AliasOf, bool) {
	if given.Queue == "" {
		if slices.Contains(s.table.Defs.Aliases, given.Name) {
			return AliasOf{Name: given.Name}, true
		}
		if c := s.table.Renamer(given.Name); c != nil {
			return AliasOf{Name: given.Name, Connection: c.Name}, true
		}
	}
	for _, q := range s.aliased.Sorted(given.Name, s.table.CompareQueues) {
		if !rivalsOnly || given.Queue != "" && q.QMgr == given.QMgr {
			return AliasOf{Name: given.Name, Queue: q.Name, QMgr: q.QMgr}, true
		}
	}
	return AliasOf{}, false
}

func (s *State) editAliases(of AliasOf, edit func([]defs.Name) []defs.Name) (*Change, error) {
	edited := func(names []defs.Name) Keys { return KeysOf(struct{ Aliases []defs.Name }{edit(slices.Clone(names))}) }
	switch {
	case of.Queue != "":
		key := route.QueueKey{Name: of.Queue, QMgr: of.QMgr}
		if of.QMgr != "" {
			key.Type = defs.Remote
		}
		old, err := s.FindQueue(KeysOf(key))
		if err != nil {
			return nil, err
		}
		return s.updateQueue(old, edited(old.Aliases))
	case of.Connection != "":
		old := s.connection(of.Connection)
		if old == nil {
			return nil, errMissing(Connection, plain(of.Connection))
		}
		return s.updateConnection(old.Name, old, edited(old.Aliases))
	}
	own := s.own()
	own.Aliases = edit(slices.Clone(own.Aliases))
	return s.changeOwn(own)
}
