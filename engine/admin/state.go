package admin

import (
	"cmp"
	"iter"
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
	changes ranked[*Change] // by their Order
	last    int64
	// places are those of the file's objects among their kind. It is nil until there is a change.
	places map[Object]int64
	// queues and connections are those of Defs. The file's keep their places, and new ones follow by their Order.
	queues      ranked[defs.Queue]
	connections ranked[defs.Connection]
}

// NewState is the state with no change.
func NewState(file *defs.QMgr) *State { return &State{Defs: file, file: file} }

// With is the state after some changes. It shares with this one what it can.
func (s *State) With(changes ...*Change) *State {
	next, own := *s, *s.Defs
	if s.places == nil {
		next.places = map[Object]int64{}
		next.queues, next.connections = rankFile(next.places, own.Queues, queueObject), rankFile(next.places, own.Connections, connectionObject)
	}
	next.changes.private, next.queues.private, next.connections.private = false, false, false
	for _, c := range slices.SortedStableFunc(slices.Values(changes), byOrder) {
		if next.last = max(next.last, c.Order); next.Void(c) {
			next.changes.set(c.Order, nil)
		} else {
			next.changes.set(c.Order, &c)
		}
		switch kind := c.Object.Kind; {
		case kind == Queue:
			if q := next.queues.set(next.rankOf(c), c.Queue); q != nil {
				q.At, q.StorageAt = cmp.Or(q.At, own.At), cmp.Or(q.StorageAt, own.StorageAt)
			}
		case kind == Connection:
			if connection := next.connections.set(next.rankOf(c), c.Connection); connection != nil {
				connection.At = cmp.Or(connection.At, own.At)
			}
		case kind == Properties && c.Properties != nil:
			own.Aliases, own.Listeners, own.Undeliverable = c.Properties.Aliases, c.Properties.Listeners, c.Properties.Undeliverable
		}
	}
	if s.file.IBM == nil {
		own.Queues, own.Connections = slices.Clip(next.queues.items), slices.Clip(next.connections.items)
		next.Defs = &own
	}
	return &next
}

func rankFile[T any](places map[Object]int64, file []T, objectOf func(*T) Object) ranked[T] {
	r := ranked[T]{items: file, ranks: make([]int64, len(file))}
	for i := range file {
		r.ranks[i], places[objectOf(&file[i])] = int64(i), int64(i)
	}
	return r
}

func (s *State) rankOf(c *Change) int64 {
	if place, inFile := s.places[c.Object]; inFile {
		return place
	}
	return int64(len(s.places)) + c.Order
}

// Void reports whether a change need not be kept, since it deletes a queue that the file lacks.
func (s *State) Void(c *Change) bool {
	return c.Object.Kind == Queue && c.Queue == nil &&
		!slices.ContainsFunc(s.file.Queues, func(q defs.Queue) bool { return route.KeyOf(&q) == c.Object.QueueKey })
}

func byOrder(a, b *Change) int { return cmp.Compare(a.Order, b.Order) }

func queueObject(q *defs.Queue) Object { return Object{Queue, route.KeyOf(q)} }

func connectionObject(c *defs.Connection) Object { return named(Connection, c.Name) }

func named(kind Kind, name defs.Name) Object { return Object{kind, route.QueueKey{Name: name}} }

// Former yields the direct connections that changes have done away with.
func (s *State) Former() iter.Seq[*defs.Connection] {
	return func(yield func(*defs.Connection) bool) {
		for _, c := range s.changes.items {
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
	c := s.changeOf(named(Channel, channel))
	return c != nil, c != nil && c.Stopped
}

// changeOf is the change that is in force for an object, or nil.
func (s *State) changeOf(object Object) *Change {
	for _, c := range s.changes.items {
		if c.Object.Name == object.Name && c.Object == object {
			return c
		}
	}
	return nil
}

// change begins a change of an object.
func (s *State) change(object Object) *Change {
	if earlier := s.changeOf(object); earlier != nil {
		return &Change{Object: object, Order: earlier.Order, Former: earlier.Former}
	}
	return &Change{Object: object, Order: s.last + 1}
}
