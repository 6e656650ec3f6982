// Package route decides what a queue manager does with a message for an address.
//
// Resolve is the only place where the routing rules are written. The engine and everything that
// reasons about a network without running it call it alike, so they cannot disagree.
//
// Compile makes a Table (table.go), and an Editor its later versions (editor.go). resolve.go has MQe's
// six rules, and exit.go and fallback.go the way out. IBM MQ's rules are in ibm_resolve.go and
// cluster.go, over what directory.go has learnt.
package route

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/pattern"
)

// Table is a queue manager's definitions, compiled for look-up. It does not hold the queue
// manager's name, so a fleet's members share one. It is never changed.
type Table struct {
	// Defs lacks the queues and connections in a version that an Editor made: see Whole.
	Defs    *defs.QMgr
	revised bool

	aliases map[defs.Name]bool
	queueIndex
	connectionIndex
	ibm *ibmTable // nil for MQe
}

type queueIndex struct {
	// local and remote hold queues by name and by alias.
	local        index[defs.Name, defs.Queue]
	remote       index[defs.Address, defs.Queue]
	remoteOwners tally[defs.Name]
	listed       index[defs.Name, defs.Queue] // store-and-forward queues, by exact destination
	// patterns are the other destinations. patterned are their queues, as they were when those last changed.
	patterns     pattern.List[*QueueKey]
	patterned    []*defs.Queue
	queues       index[QueueKey, defs.Queue]
	homeServers  []*defs.Queue
	backoutNames tally[defs.Name]
	journals     bool
}

type connectionIndex struct {
	connections index[defs.Name, defs.Connection]
	renames     index[defs.Name, defs.Connection] // by alias
	exits       collections.Layered[*defs.Connection, Exit]
	// fallbacks counts those of all connections.
	fallbacks int
	// numbers are for IBM MQ's channels. spareNumber is one that no connection has.
	numbers     map[*defs.Connection]int
	spareNumber int
}

// QueueKey identifies a queue among its queue manager's.
type QueueKey struct {
	Type       defs.QueueType
	Name, QMgr defs.Name
}

// KeyOf returns a queue's key.
func KeyOf(queue *defs.Queue) QueueKey { return QueueKey{queue.Type, queue.Name, queue.QMgr} }

// Compile makes the table for some definitions, which need not make sense. For IBM MQ see Directory.Compile.
func Compile(qmgr *defs.QMgr) *Table {
	t := &Table{}
	t.setProperties(qmgr)
	t.indexConnections()
	t.indexQueues()
	return t
}

func (t *Table) setProperties(qmgr *defs.QMgr) {
	t.Defs, t.aliases = qmgr, map[defs.Name]bool{}
	for _, alias := range qmgr.Aliases {
		t.aliases[alias] = true
	}
}

func (t *Table) indexConnections() {
	connections := t.Connections()
	t.connections, t.spareNumber = newIndex[defs.Name, defs.Connection](len(connections)), len(connections)
	for i, connection := range slices.Backward(connections) {
		t.enterConnection(connection, precedence(i), true)
	}
	t.addExits(connections)
}

// enterConnection adds a connection to the indexes, or takes it out.
func (t *Table) enterConnection(connection *defs.Connection, r precedence, present bool) {
	def := connection
	if present {
		t.fallbacks += len(connection.Fallbacks)
	} else {
		def, t.fallbacks = nil, t.fallbacks-len(connection.Fallbacks)
	}
	t.connections.enter(connection.Name, r, def)
	for _, alias := range connection.Aliases {
		t.renames.enter(alias, r, def)
	}
}

func (t *Table) indexQueues() {
	queues := t.Defs.Queues
	var counts [defs.Transmission + 1]int
	var patterned []*defs.Queue
	for i := range queues {
		if counts[min(queues[i].Type, defs.Transmission)]++; queues[i].Type == defs.HomeServer {
			t.homeServers = append(t.homeServers, &queues[i])
		}
		if len(queues[i].Destinations) > 0 {
			patterned = append(patterned, &queues[i])
		}
	}
	t.journals = t.Defs.Storage != defs.Memory
	t.local = newIndex[defs.Name, defs.Queue](counts[defs.Local] + len(defs.BuiltInQueues))
	t.remote = newIndex[defs.Address, defs.Queue](counts[defs.Remote])
	t.queues = newIndex[QueueKey, defs.Queue](len(queues) + len(defs.BuiltInQueues))
	for i := range slices.Backward(queues) {
		t.enterQueue(&queues[i], precedence(i), true)
	}
	for _, name := range defs.BuiltInQueues {
		if key := (QueueKey{Name: name}); t.Queue(key) == nil && t.Defs.IBM == nil {
			t.enterQueue(t.Undefined(key), builtInRank, true)
		}
	}
	for i := range t.Defs.Models {
		t.countBackout(&t.Defs.Models[i], true)
	}
	t.indexPatterns(patterned)
}

// enterQueue adds a queue to the indexes, or takes it out.
func (t *Table) enterQueue(queue *defs.Queue, r precedence, present bool) {
	def := queue
	if !present {
		def = nil
	}
	t.queues.enter(KeyOf(queue), r, def)
	t.nameQueue(queue, queue.Name, r, def)
	for _, alias := range queue.Aliases {
		t.nameQueue(queue, alias, aliasRanks+r, def)
	}
	for _, destination := range queue.Destinations {
		if destination.IsExact() {
			t.listed.enter(defs.Name(destination), r, def)
		}
	}
	if t.countBackout(queue, present); queue.Type == defs.Remote {
		t.remoteOwners.count(queue.QMgr, present)
	}
	t.journals = t.journals || queue.Stores() && queue.Storage != defs.Memory
}

func (t *Table) nameQueue(queue *defs.Queue, name defs.Name, r precedence, def *defs.Queue) {
	switch queue.Type {
	case defs.Local:
		t.local.enter(name, r, def)
	case defs.Remote:
		t.remote.enter(defs.Address{Queue: name, QMgr: queue.QMgr}, r, def)
	}
}

func (t *Table) indexPatterns(queues []*defs.Queue) {
	t.patterns, t.patterned = pattern.List[*QueueKey]{}, nil
	for _, queue := range queues {
		var key *QueueKey
		for _, destination := range queue.Destinations {
			if destination.IsExact() {
				continue
			}
			if key == nil {
				key, t.patterned = new(KeyOf(queue)), append(t.patterned, queue)
			}
			t.patterns.Add(destination, key)
		}
	}
}

// Queue returns the queue with this key, or nil.
func (t *Table) Queue(key QueueKey) *defs.Queue { return t.queues.holder(key) }

// Queues lists those that are defined, in order.
func (t *Table) Queues() []*defs.Queue {
	if t.revised {
		return t.queues.defined()
	}
	return pointersTo(t.Defs.Queues)
}

// CompareQueues gives the order of two of its queues.
func (t *Table) CompareQueues(a, b *defs.Queue) int {
	return cmp.Compare(t.queues.Get(KeyOf(a)).rank, t.queues.Get(KeyOf(b)).rank)
}

// Connections lists them in order.
func (t *Table) Connections() []*defs.Connection {
	if t.revised {
		return t.connections.defined()
	}
	return pointersTo(t.Defs.Connections)
}

func pointersTo[V any](values []V) []*V {
	pointers := make([]*V, len(values))
	for i := range values {
		pointers[i] = &values[i]
	}
	return pointers
}

// Whole is all the definitions, as a file would have them.
func (t *Table) Whole() *defs.QMgr {
	if !t.revised {
		return t.Defs
	}
	whole := *t.Defs
	for _, queue := range t.Queues() {
		whole.Queues = append(whole.Queues, *queue)
	}
	for _, connection := range t.Connections() {
		whole.Connections = append(whole.Connections, *connection)
	}
	return &whole
}

// Journals reports whether anything is kept on a disk.
func (t *Table) Journals() bool { return t.journals }

// HomeServers are the home-server queues, in file order.
func (t *Table) HomeServers() []*defs.Queue { return t.homeServers }

// Undefined makes the definition of a queue that the user did not define.
func (t *Table) Undefined(key QueueKey) *defs.Queue {
	if queue := t.implied(key.Name); queue != nil && key.Type == defs.Local {
		return queue
	}
	return t.undefined(key)
}

func (t *Table) undefined(key QueueKey) *defs.Queue {
	return &defs.Queue{
		Type: key.Type, Name: key.Name, QMgr: key.QMgr, Mode: defs.Async,
		Storage: t.Defs.Storage, At: t.Defs.At, StorageAt: t.Defs.StorageAt,
	}
}

// Defined returns the local queue that is defined or built in with this name or alias, or nil.
func (t *Table) Defined(name defs.Name) *defs.Queue { return t.local.holder(name) }

// Local returns the local queue that applications know by this name, or nil. An external queue
// manager has every queue.
func (t *Table) Local(name defs.Name) *defs.Queue {
	if queue := t.local.holder(name); queue != nil {
		return queue
	}
	if t.Defs.External {
		return t.Undefined(QueueKey{Name: name})
	}
	return t.implied(name)
}

// Answers reports whether the queue manager called self is known by this name.
func (t *Table) Answers(self, name defs.Name) bool { return name == self || t.aliases[name] }
