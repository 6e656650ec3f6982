package route

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/pattern"
)

// Editor makes later versions of an MQe queue manager's table, each in proportion to what it
// changes. They share all else with those before.
//
// A new object comes after the file's, and after those of a lower order.
type Editor struct {
	file *Table
	// next is the revision that is being drawn up.
	next *Revision
	// senders are the queues by their forward_to or home server, and users the connections by their vias.
	senders collections.Groups[defs.Name, QueueKey]
	users   collections.Groups[defs.Name, defs.Name]

	marked map[Subject]bool
	stale  map[defs.Name]bool // the Exits of next
}

// NewEditor begins with the table of a file.
func NewEditor(file *Table) *Editor {
	e := &Editor{file: file}
	e.begin(file)
	t, own := e.next.To, *file.Defs
	own.Queues, own.Connections = nil, nil
	t.Defs, t.revised = &own, true
	for _, part := range []interface{ Share() }{
		&t.local, &t.remote, &t.remoteOwners, &t.listed, &t.queues, &t.backoutNames, &t.connections, &t.renames, &t.exits,
	} {
		part.Share()
	}
	for _, queue := range file.Queues() {
		e.noteSender(queue, true)
	}
	for _, connection := range file.Connections() {
		e.noteUser(connection, true)
	}
	return e
}

func (e *Editor) begin(from *Table) {
	e.next, e.marked, e.stale = &Revision{From: from, To: new(*from)}, map[Subject]bool{}, map[defs.Name]bool{}
}

// Commit ends a revision.
func (e *Editor) Commit() *Revision {
	done := e.next
	e.spread()
	e.begin(done.To)
	return done
}

// mark reports whether the subject is new to the revision.
func (e *Editor) mark(s Subject) bool {
	if e.marked[s] {
		return false
	}
	e.marked[s], e.next.Subjects = true, append(e.next.Subjects, s)
	return true
}

func (e *Editor) markQueue(key QueueKey) {
	if e.mark(Subject{queue: key}) {
		e.next.Queues = append(e.next.Queues, key)
	}
}

// namesFor are a queue manager's name, and the aliases that may be renamed to it.
func (t *Table) namesFor(qmgr defs.Name) []defs.Name {
	if connection := t.connections.holder(qmgr); connection != nil {
		return append([]defs.Name{qmgr}, connection.Aliases...)
	}
	return []defs.Name{qmgr}
}

// SetProperties gives the queue manager its own.
func (e *Editor) SetProperties(aliases []defs.Name, listeners []defs.Listener, undeliverable defs.Policy) {
	r, own := e.next, *e.next.To.Defs
	r.Properties, r.Onward, r.Reroutes = true, true, r.Reroutes || !slices.Equal(own.Aliases, aliases)
	own.Aliases, own.Listeners, own.Undeliverable = aliases, listeners, undeliverable
	r.To.setProperties(&own)
	e.mark(Subject{})
}

// SetQueue replaces or adds a queue, or with nil deletes it.
func (e *Editor) SetQueue(key QueueKey, order int64, queue *defs.Queue) {
	r, t := e.next, e.next.To
	old := t.queues.Get(key)
	if old.rank == builtInRank {
		old.def = nil
	}
	r.Onward = r.Onward || key.Type != defs.Local
	r.Reroutes = r.Reroutes || old.def == nil || queue == nil || !leadsAlike(old.def, queue)
	if e.markQueue(key); old.def != nil {
		e.markNames(old.def)
		e.noteSender(old.def, false)
		t.enterQueue(old.def, old.rank, false)
	}
	if queue != nil {
		e.markNames(queue)
		e.noteSender(queue, true)
		t.enterQueue(queue, rankOf(e.file.queues.Get(key), len(e.file.Defs.Queues), order), true)
	}
	if key.Type == defs.HomeServer {
		t.homeServers = t.relist(t.homeServers, key, queue)
	}
	e.redirect(key, cmp.Or(old.def, &defs.Queue{}).Destinations, cmp.Or(queue, &defs.Queue{}).Destinations)
}

func rankOf[V any](inFile claim[V], count int, order int64) precedence {
	if inFile.def != nil && inFile.rank != builtInRank {
		return inFile.rank
	}
	return precedence(count) + precedence(order)
}

func leadsAlike(a, b *defs.Queue) bool {
	return a.Mode == b.Mode && a.ForwardTo == b.ForwardTo && slices.Equal(a.Aliases, b.Aliases) && slices.Equal(a.Destinations, b.Destinations)
}

// markNames marks the addresses by which a local or remote queue is known.
func (e *Editor) markNames(queue *defs.Queue) {
	if queue.Type != defs.Local && queue.Type != defs.Remote {
		return
	}
	for _, name := range append([]defs.Name{queue.Name}, queue.Aliases...) {
		for _, owner := range e.next.To.namesFor(queue.QMgr) {
			e.mark(Subject{address: defs.Address{Queue: name, QMgr: owner}})
		}
		// What came by an alias that is now taken goes by that queue's own name.
		if holder := e.next.From.remote.holder(defs.Address{Queue: name, QMgr: queue.QMgr}); holder != nil {
			e.markQueue(KeyOf(holder))
		}
	}
}

// relist is a copy of some queues in order of rank, with a queue in place of that of its key. It may be nil.
func (t *Table) relist(queues []*defs.Queue, key QueueKey, queue *defs.Queue) []*defs.Queue {
	queues = slices.DeleteFunc(slices.Clone(queues), func(old *defs.Queue) bool { return KeyOf(old) == key })
	if queue == nil {
		return queues
	}
	place, _ := slices.BinarySearchFunc(queues, queue, t.CompareQueues)
	return slices.Insert(queues, place, queue)
}

// redirect marks the destinations that a queue has gained or lost. One with a wildcard may be any name.
func (e *Editor) redirect(key QueueKey, was, now []pattern.Pattern) {
	if slices.Equal(was, now) {
		return
	}
	const before, after = 1, 2
	t, sides, wild := e.next.To, map[pattern.Pattern]int{}, false
	for _, destination := range was {
		sides[destination] |= before
	}
	for _, destination := range now {
		sides[destination] |= after
	}
	for _, destination := range slices.Concat(was, now) {
		switch name := defs.Name(destination); {
		case sides[destination] == before|after:
		case destination.IsExact():
			for _, listed := range append(e.users.Sorted(name, cmp.Compare), name) {
				for _, alias := range t.namesFor(listed) {
					e.mark(qmgrSubject(alias))
				}
			}
		default:
			wild = true
		}
	}
	if wild {
		e.mark(Subject{})
		t.indexPatterns(t.relist(t.patterned, key, t.Queue(key)))
	}
}

func (e *Editor) noteSender(queue *defs.Queue, present bool) {
	if queue.Type == defs.HomeServer {
		e.senders.Set(queue.QMgr, KeyOf(queue), present)
	} else if queue.ForwardTo != "" {
		e.senders.Set(queue.ForwardTo, KeyOf(queue), present)
	}
}

func (e *Editor) noteUser(connection *defs.Connection, present bool) {
	for _, via := range connection.Vias() {
		e.users.Set(via, connection.Name, present)
	}
}

// SetConnection replaces or adds a connection, or with nil deletes it.
func (e *Editor) SetConnection(name defs.Name, order int64, connection *defs.Connection) {
	r, t := e.next, e.next.To
	old := t.connections.Get(name)
	r.Onward, r.Reroutes = true, r.Reroutes || old.def == nil || connection == nil || !connectsAlike(old.def, connection)
	if e.outdate(t.namesFor(name)...); old.def != nil {
		r.Replaced = append(r.Replaced, old.def)
		e.noteUser(old.def, false)
		t.exits.Set(old.def, Exit{})
		t.enterConnection(old.def, old.rank, false)
	}
	if connection != nil {
		e.noteUser(connection, true)
		t.enterConnection(connection, rankOf(e.file.connections.Get(name), len(e.file.Defs.Connections), order), true)
	}
}

func connectsAlike(a, b *defs.Connection) bool {
	return a.Form == b.Form && a.Host == b.Host && slices.Equal(a.Vias(), b.Vias()) && slices.Equal(a.Aliases, b.Aliases)
}

func (e *Editor) outdate(names ...defs.Name) {
	for _, name := range names {
		if !e.stale[name] {
			e.stale[name], e.next.Exits = true, append(e.next.Exits, name)
		}
	}
}

// spread finds all that leads over the connections that have changed, and gives it its exits anew.
func (e *Editor) spread() {
	r, t := e.next, e.next.To
	var connections []*defs.Connection
	for i := 0; i < len(r.Exits); i++ {
		name := r.Exits[i]
		e.mark(qmgrSubject(name))
		e.outdate(t.namesFor(name)...)
		e.outdate(e.users.Sorted(name, cmp.Compare)...)
		if holder := r.From.renames.holder(name); holder != nil {
			e.outdate(holder.Name)
		}
		for _, key := range e.senders.Sorted(name, compareKeys) {
			e.markQueue(key)
		}
		if connection := t.connections.holder(name); connection != nil {
			t.exits.Set(connection, Exit{})
			connections = append(connections, connection)
		}
	}
	t.addExits(connections)
}

func compareKeys(a, b QueueKey) int {
	return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name), cmp.Compare(a.QMgr, b.QMgr))
}
