package admin

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/collections"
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

// State is a queue manager's definitions, as its file and its changes make them.
type State struct {
	file, table *route.Table
	editor      *route.Editor // nil until the definitions change
	changes     map[Object]*Change
	last        int64
	// named and aliased are the queues that are defined, by their names and by their aliases.
	named, aliased collections.Groups[defs.Name, *defs.Queue]
}

// NewState is the state with no change.
func NewState(file *route.Table) *State {
	s := &State{file: file, table: file, changes: map[Object]*Change{}}
	for _, queue := range file.Queues() {
		s.note(queue, true)
	}
	return s
}

// Table is the definitions that are now in force.
func (s *State) Table() *route.Table { return s.table }

func (s *State) note(queue *defs.Queue, present bool) {
	if queue == nil {
		return
	}
	s.named.Set(queue.Name, queue, present)
	for _, alias := range queue.Aliases {
		s.aliased.Set(alias, queue, present)
	}
}

// Commit puts some changes in force. It gives nil if the definitions are as they were.
func (s *State) Commit(changes ...*Change) *route.Revision {
	changes = slices.SortedStableFunc(slices.Values(changes), byOrder)
	for _, c := range changes {
		if s.last, s.changes[c.Object] = max(s.last, c.Order), c; s.Void(c) {
			delete(s.changes, c.Object)
		}
	}
	if len(changes) == 0 || s.file.Defs.IBM != nil {
		return nil
	}
	if s.editor == nil {
		s.editor = route.NewEditor(s.file)
	}
	for _, c := range changes {
		s.edit(c)
	}
	revision := s.editor.Commit()
	s.table = revision.To
	return revision
}

// edit gives the table a copy of the definition, which says where its queue manager's came from.
func (s *State) edit(c *Change) {
	switch own := s.file.Defs; {
	case c.Object.Kind == Queue:
		var q *defs.Queue
		if c.Queue != nil {
			q = new(*c.Queue)
			q.At, q.StorageAt = cmp.Or(q.At, own.At), cmp.Or(q.StorageAt, own.StorageAt)
		}
		s.note(s.table.Queue(c.Object.QueueKey), false)
		s.note(q, true)
		s.editor.SetQueue(c.Object.QueueKey, c.Order, q)
	case c.Object.Kind == Connection:
		var connection *defs.Connection
		if c.Connection != nil {
			connection = new(*c.Connection)
			connection.At = cmp.Or(connection.At, own.At)
		}
		s.editor.SetConnection(c.Object.Name, c.Order, connection)
	case c.Object.Kind == Properties && c.Properties != nil:
		s.editor.SetProperties(c.Properties.Aliases, c.Properties.Listeners, c.Properties.Undeliverable)
	}
}

// Void reports whether a change need not be kept, since it deletes a queue that the file lacks.
func (s *State) Void(c *Change) bool {
	return c.Object.Kind == Queue && c.Queue == nil && s.file.Queue(c.Object.QueueKey) == nil
}

func byOrder(a, b *Change) int { return cmp.Compare(a.Order, b.Order) }

func queueObject(q *defs.Queue) Object { return Object{Queue, route.KeyOf(q)} }

func connectionObject(c *defs.Connection) Object { return named(Connection, c.Name) }

func named(kind Kind, name defs.Name) Object { return Object{kind, route.QueueKey{Name: name}} }

// Former lists the direct connections that changes have done away with.
func (s *State) Former() (former []*defs.Connection) {
	changes := slices.DeleteFunc(slices.Collect(maps.Values(s.changes)), func(c *Change) bool { return len(c.Former) == 0 })
	slices.SortFunc(changes, func(a, b *Change) int { return cmp.Or(byOrder(a, b), cmp.Compare(a.Object.Name, b.Object.Name)) })
	for _, c := range changes {
		former = append(former, s.FormerOf(c.Object)...)
	}
	return former
}

// FormerOf lists those that one object has been.
func (s *State) FormerOf(object Object) (former []*defs.Connection) {
	if c := s.changes[object]; c != nil {
		for i := range c.Former {
			former = append(former, &c.Former[i])
		}
	}
	return former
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
