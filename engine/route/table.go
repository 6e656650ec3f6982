// Package route decides what a queue manager does with a message for an address.
//
// Resolve is the only place where the routing rules are written. The engine and everything that
// reasons about a network without running it call it alike, so they cannot disagree.
//
// Compile makes a Table (table.go). resolve.go has MQe's six rules, and exit.go and fallback.go the
// way out. IBM MQ's rules are in ibm_resolve.go and cluster.go, over what directory.go has learnt.
package route

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/pattern"
)

// Table is a queue manager's definitions, compiled for look-up. It does not hold the queue
// manager's name, so a fleet's members share one. It is never changed.
type Table struct {
	Defs *defs.QMgr

	aliases map[defs.Name]bool
	queueIndex
	connectionIndex
	ibm *ibmTable // nil for MQe
}

type queueIndex struct {
	// local and remote hold queues by name, and by each alias that no name or earlier alias has taken.
	local         map[defs.Name]*defs.Queue
	remote        map[defs.Address]*defs.Queue
	remoteOwners  map[defs.Name]bool
	listed        map[defs.Name]*defs.Queue // store-and-forward queues, by exact destination
	patterns      pattern.List[*defs.Queue]
	queues        map[QueueKey]*defs.Queue
	homeServers   []*defs.Queue
	onward        []*defs.Queue // those that are not local
	backoutQueues map[*defs.Queue]bool
	journals      bool
}

type connectionIndex struct {
	connections map[defs.Name]*defs.Connection
	renames     map[defs.Name]*defs.Connection // by alias
	exits       map[*defs.Connection]Exit
	numbers     map[*defs.Connection]int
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
	t := newTable(qmgr)
	t.indexConnections()
	t.indexQueues()
	return t
}

func newTable(qmgr *defs.QMgr) *Table {
	t := &Table{Defs: qmgr, aliases: map[defs.Name]bool{}}
	for _, alias := range qmgr.Aliases {
		t.aliases[alias] = true
	}
	return t
}

func (t *Table) indexConnections() {
	count := len(t.Defs.Connections)
	t.connectionIndex = connectionIndex{
		connections: make(map[defs.Name]*defs.Connection, count), renames: map[defs.Name]*defs.Connection{},
		exits: map[*defs.Connection]Exit{}, numbers: make(map[*defs.Connection]int, count),
	}
	t.addConnections(0)
	t.addFallbacks()
}

// addConnections adds those from some place on.
func (t *Table) addConnections(from int) {
	for i := from; i < len(t.Defs.Connections); i++ {
		connection := &t.Defs.Connections[i]
		t.numbers[connection] = i
		keepFirst(t.connections, connection.Name, connection)
		for _, alias := range connection.Aliases {
			keepFirst(t.renames, alias, connection)
		}
	}
	for i := from; i < len(t.Defs.Connections); i++ {
		t.follow(&t.Defs.Connections[i])
	}
}

func (t *Table) indexQueues() {
	var counts [defs.Transmission + 1]int
	for i := range t.Defs.Queues {
		counts[min(t.Defs.Queues[i].Type, defs.Transmission)]++
	}
	t.queueIndex = queueIndex{
		journals:     t.Defs.Storage != defs.Memory,
		local:        make(map[defs.Name]*defs.Queue, counts[defs.Local]+len(defs.BuiltInQueues)),
		remote:       make(map[defs.Address]*defs.Queue, counts[defs.Remote]),
		remoteOwners: map[defs.Name]bool{},
		listed:       map[defs.Name]*defs.Queue{},
		queues:       make(map[QueueKey]*defs.Queue, len(t.Defs.Queues)+len(defs.BuiltInQueues)),
	}
	t.addQueues(t.Defs.Queues)
}

func (t *Table) addQueues(queues []defs.Queue) {
	for i := range queues {
		t.addQueue(&queues[i])
	}
	for _, name := range defs.BuiltInQueues {
		if t.local[name] == nil && t.Defs.IBM == nil {
			t.addQueue(t.Undefined(QueueKey{Name: name}))
		}
	}
	for i := range queues {
		for _, alias := range queues[i].Aliases {
			t.nameQueue(alias, &queues[i])
		}
	}
	t.addBackoutQueues()
}

func (t *Table) addQueue(queue *defs.Queue) {
	keepFirst(t.queues, KeyOf(queue), queue)
	t.nameQueue(queue.Name, queue)
	t.journals = t.journals || queue.Stores() && queue.Storage != defs.Memory
	if queue.Type != defs.Local {
		t.onward = append(t.onward, queue)
	}
	if queue.Type == defs.HomeServer {
		t.homeServers = append(t.homeServers, queue)
	}
	for _, destination := range queue.Destinations {
		if destination.IsExact() {
			keepFirst(t.listed, defs.Name(destination), queue)
		} else {
			t.patterns.Add(destination, queue)
		}
	}
}

func (t *Table) nameQueue(name defs.Name, queue *defs.Queue) {
	switch queue.Type {
	case defs.Local:
		keepFirst(t.local, name, queue)
	case defs.Remote:
		keepFirst(t.remote, defs.Address{Queue: name, QMgr: queue.QMgr}, queue)
		t.remoteOwners[queue.QMgr] = true
	}
}

func keepFirst[K comparable, V any](table map[K]*V, key K, value *V) {
	if table[key] == nil {
		table[key] = value
	}
}

// Queue returns the queue with this key, or nil.
func (t *Table) Queue(key QueueKey) *defs.Queue { return t.queues[key] }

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

// Local returns the local queue that applications know by this name, or nil. An external queue
// manager has every queue.
func (t *Table) Local(name defs.Name) *defs.Queue {
	if queue := t.local[name]; queue != nil {
		return queue
	}
	if t.Defs.External {
		return t.Undefined(QueueKey{Name: name})
	}
	return t.implied(name)
}

// Answers reports whether the queue manager called self is known by this name.
func (t *Table) Answers(self, name defs.Name) bool { return name == self || t.aliases[name] }
