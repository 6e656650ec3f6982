package admin

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
)

// Object identifies something that a change replaces whole.
type Object struct {
	Kind Kind
	route.QueueKey
}

// Change is what has become of one object. It takes the place of whatever the queue manager's file
// says of that object, and of any earlier change to it.
type Change struct {
	Object Object
	// Order places a new object after those that came before it.
	Order int64
	// The one that fits the kind is nil if the object is deleted.
	Queue      *defs.Queue      `json:",omitempty"`
	Connection *defs.Connection `json:",omitempty"`
	Properties *Own             `json:",omitempty"`
	// Former are the direct connections that it has been, one for each host. Messages may be in doubt over them.
	Former []defs.Connection `json:",omitempty"`
	// Stopped is for an IBM MQ channel.
	Stopped bool `json:",omitempty"`
}

// Own is the queue manager's own properties that can be changed.
type Own struct {
	Aliases       []defs.Name
	Listeners     []defs.Listener
	Undeliverable defs.Policy
}

// State is a queue manager's definitions, as its file and its changes make them. It is never changed.
type State struct {
	// Defs are those now in force.
	Defs *defs.QMgr

	file    *defs.QMgr
	changes map[Object]*Change
	last    int64
}

// NewState is the state with no change.
func NewState(file *defs.QMgr) *State { return &State{Defs: file, file: file} }

// With is the state after some changes.
func (s *State) With(changes ...*Change) *State {
	next := &State{Defs: s.Defs, file: s.file, changes: map[Object]*Change{}, last: s.last}
	maps.Copy(next.changes, s.changes)
	for _, c := range changes {
		if next.changes[c.Object], next.last = c, max(next.last, c.Order); s.Void(c) {
			delete(next.changes, c.Object)
		}
	}
	if s.file.IBM == nil {
		next.Defs = next.overlay()
	}
	return next
}

// Void reports whether a change need not be kept, since it deletes a queue that the file lacks.
func (s *State) Void(c *Change) bool {
	return c.Object.Kind == Queue && c.Queue == nil &&
		!slices.ContainsFunc(s.file.Queues, func(q defs.Queue) bool { return route.KeyOf(&q) == c.Object.QueueKey })
}

func (s *State) inOrder() []*Change {
	return slices.SortedFunc(maps.Values(s.changes), func(a, b *Change) int { return cmp.Compare(a.Order, b.Order) })
}

func queueObject(q *defs.Queue) Object { return Object{Queue, route.KeyOf(q)} }

func connectionObject(c *defs.Connection) Object { return named(Connection, c.Name) }

func named(kind Kind, name defs.Name) Object { return Object{kind, route.QueueKey{Name: name}} }

func (s *State) overlay() *defs.QMgr {
	q, changes := *s.file, s.inOrder()
	q.Queues = overlaid(q.Queues, changes, queueObject, func(c *Change) *defs.Queue { return c.Queue })
	q.Connections = overlaid(q.Connections, changes, connectionObject, func(c *Change) *defs.Connection { return c.Connection })
	for i := range q.Queues {
		q.Queues[i].At, q.Queues[i].StorageAt = cmp.Or(q.Queues[i].At, q.At), cmp.Or(q.Queues[i].StorageAt, q.StorageAt)
	}
	for i := range q.Connections {
		q.Connections[i].At = cmp.Or(q.Connections[i].At, q.At)
	}
	if c := s.changes[Object{Kind: Properties}]; c != nil && c.Properties != nil {
		q.Aliases, q.Listeners, q.Undeliverable = c.Properties.Aliases, c.Properties.Listeners, c.Properties.Undeliverable
	}
	return &q
}

// overlaid keeps the file's definitions in their places, and adds new ones after them.
func overlaid[T any](file []T, changes []*Change, objectOf func(*T) Object, of func(*Change) *T) []T {
	all, places := make([]*T, len(file)), make(map[Object]int, len(file))
	for i := range file {
		all[i], places[objectOf(&file[i])] = &file[i], i
	}
	for _, c := range changes {
		if place, found := places[c.Object]; found {
			all[place] = of(c)
		} else {
			all = append(all, of(c))
		}
	}
	result := make([]T, 0, len(all))
	for _, definition := range all {
		if definition != nil {
			result = append(result, *definition)
		}
	}
	return result
}

// Former yields the direct connections that changes have done away with.
func (s *State) Former() iter.Seq[*defs.Connection] {
	return func(yield func(*defs.Connection) bool) {
		for _, c := range s.inOrder() {
			for i := range c.Former {
				if !yield(&c.Former[i]) {
					return
				}
			}
		}
	}
}

// Operated reports whether an IBM MQ channel has been started or stopped, and which came last.
func (s *State) Operated(channel defs.Name) (operated, stopped bool) {
	c := s.changes[named(Channel, channel)]
	return c != nil, c != nil && c.Stopped
}

// change begins a change of an object.
func (s *State) change(object Object) *Change {
	if earlier := s.changes[object]; earlier != nil {
		return &Change{Object: object, Order: earlier.Order, Former: earlier.Former}
	}
	return &Change{Object: object, Order: s.last + 1}
}
