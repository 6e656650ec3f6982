package route

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/topic"
	"github.com/mqesim/mqesim/internal/units"
)

// HeaderSize is what a transmission header adds to a message, for the limits of IBM MQ's
// transmission queues and channels.
const HeaderSize units.Size = 428

// ibmTable is the part of a table that only an IBM MQ queue manager has.
type ibmTable struct {
	*site
	directory *Directory
	channels  []*Channel
	serving   map[defs.Name]*Channel // by transmission queue
	// clusterQueues are the transmission queues of the cluster channels that have one of their own.
	clusterQueues map[*Channel]*defs.Queue
	// automatic are the queues that no script defines.
	automatic         []*defs.Queue
	topics            map[topic.Topic]*defs.IBMTopic
	calls, requesters []*Call
}

// Furnish gives an IBM MQ queue manager's definitions the queues and the listener that its objects amount to.
func Furnish(qmgr *defs.QMgr) {
	qmgr.Listeners, qmgr.Queues = []defs.Listener{{Adapter: defs.TCP, Channel: defs.ClientServer}}, nil
	aliases, objects := map[defs.Name][]defs.Name{}, qmgr.IBM.Queues
	for i := range objects {
		if alias := &objects[i]; alias.Type == defs.QAlias && !alias.ToTopic && !alias.GetDisabled {
			aliases[alias.Target] = append(aliases[alias.Target], alias.Name)
		}
	}
	for i := range objects {
		if objects[i].Type == defs.QLocal {
			queue := localQueue(qmgr, &objects[i])
			queue.Aliases = aliases[queue.Name]
			qmgr.Queues = append(qmgr.Queues, queue)
		}
	}
	furnishServices(qmgr)
}

func localQueue(qmgr *defs.QMgr, object *defs.IBMQueue) defs.Queue {
	queue := defs.Queue{
		Name: object.Name, IBM: object, PutDisabled: object.PutDisabled, Priority: defs.PriorityOf(object.Priority),
		MaxDepth: orNothing(object.MaxDepth), Storage: qmgr.Storage, At: object.At, StorageAt: qmgr.StorageAt,
	}
	limit := min(object.MaxMessageSize, qmgr.IBM.MaxMessageSize)
	if object.Transmission {
		queue.Type, limit = defs.Transmission, limit-HeaderSize
	} else {
		queue.Handling = handlingOf(object)
	}
	queue.MaxMessageSize = orNothing(limit)
	return queue
}

// orNothing keeps a limit of 0 from meaning no limit.
func orNothing[T ~int64](limit T) T {
	if limit <= 0 {
		return -1
	}
	return limit
}

// Compile makes the table of one of the directory's IBM MQ queue managers.
func (d *Directory) Compile(name defs.Name) *Table {
	s := d.sites[name]
	t := Compile(s.Defs)
	t.numbers = map[*defs.Connection]int{}
	t.ibm = &ibmTable{site: s, directory: d, serving: map[defs.Name]*Channel{}, clusterQueues: map[*Channel]*defs.Queue{}}
	for i := range s.Defs.IBM.Channels {
		switch def := &s.Defs.IBM.Channels[i]; def.Type {
		case defs.Sender, defs.ServerChannel:
			t.addChannel(def, i)
		case defs.Requester:
			t.addCall(def, i)
		}
	}
	t.ibm.topics = map[topic.Topic]*defs.IBMTopic{}
	for i := range s.Defs.IBM.Topics {
		t.ibm.topics[s.Defs.IBM.Topics[i].Topic] = &s.Defs.IBM.Topics[i]
	}
	if len(s.receivers) > 0 {
		t.addClusterQueues()
	}
	return t
}

func (t *Table) transmission(name defs.Name) *defs.Queue {
	return t.queues.holder(QueueKey{Type: defs.Transmission, Name: name})
}

// Object returns the IBM MQ queue of any type with this name, or nil.
func (t *Table) Object(name defs.Name) *defs.IBMQueue { return t.ibm.objects[name] }

// ListenedBy is the gateway whose listener empties a transmission queue that no channel serves, or "".
func (t *Table) ListenedBy(queue *defs.Queue) defs.Name {
	if t.Serving(queue) != nil {
		return ""
	}
	return t.ibm.directory.listeners[defs.Address{Queue: queue.Name, QMgr: t.ibm.Name}]
}

// DeadLetterQueue is the local queue that takes what cannot be delivered, or nil if there is none.
func (t *Table) DeadLetterQueue() *defs.Queue {
	if t.Defs.IBM != nil {
		return t.queues.holder(QueueKey{Name: t.Defs.IBM.DeadQ})
	}
	return t.local.holder(defs.DeadLetterQ)
}

// ReplyTo is the reply-to address that a message gets when it is put with this one.
func (t *Table) ReplyTo(given defs.Address) defs.Address {
	if given.QMgr != "" {
		return given
	}
	if alias := t.Object(given.Queue); alias != nil && alias.Type == defs.QRemote && alias.RemoteName != "" {
		given = defs.Address{Queue: alias.RemoteName, QMgr: alias.RemoteQMgr}
	}
	if given.QMgr == "" {
		given.QMgr = t.ibm.Name
	}
	return given
}

// CodeOf is IBM MQ's code for a queue's refusal of a message of this size, or none if it has none.
func (t *Table) CodeOf(reason defs.Reason, size units.Size) defs.Code {
	switch reason {
	case defs.PutDisabled:
		return defs.CodePutInhibited
	case defs.QueueFull:
		return defs.CodeQueueFull
	case defs.DiskFull:
		return defs.CodeNoSpace
	case defs.TooLarge:
		if size > t.Defs.IBM.MaxMessageSize {
			return defs.CodeTooBigForQMgr
		}
		return defs.CodeTooBigForQueue
	}
	return 0
}
