package mqsc

import (
	"iter"
	"maps"
	"math/bits"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
)

// kind is a type of object, or a set of them. Queues and message channels are in the order of defs.
type kind uint32

const (
	qlocal kind = 1 << iota
	qalias
	qremote
	qmodel
	sender
	receiver
	server
	requester
	clusterSender
	clusterReceiver
	clientChannel
	namelist
	process
	listener
	qmgr
	topicObject
	subscription

	subjects        = topicObject | subscription
	queues          = qlocal | qalias | qremote | qmodel
	storing         = qlocal | qmodel
	advertised      = qlocal | qalias | qremote
	clusterChannels = clusterSender | clusterReceiver
	sending         = sender | server | clusterChannels
	receiving       = receiver | requester | clusterReceiver
	messageChannels = sending | receiving
	channels        = messageChannels | clientChannel
	anyKind         = queues | channels | namelist | process | listener | qmgr
)

// kindWords are indexed by a kind's bit.
var kindWords = [...]string{
	"QLOCAL", "QALIAS", "QREMOTE", "QMODEL", "SDR channel", "RCVR channel", "SVR channel", "RQSTR channel",
	"CLUSSDR channel", "CLUSRCVR channel", "client channel", "NAMELIST", "PROCESS", "LISTENER", "QMGR", "TOPIC", "SUB",
}

func (k kind) String() string { return kindWords[k.after(qlocal)] }

// after counts the kinds from an earlier one up to this.
func (k kind) after(first kind) int { return bits.TrailingZeros32(uint32(k / first)) }

// family is the kinds with which this one shares its names.
func (k kind) family() kind {
	switch {
	case k&queues != 0:
		return queues
	case k&channels != 0:
		return channels
	}
	return k
}

// object is anything that a script defines. It is never changed once it is stored: a command
// stores a changed copy, so one that fails leaves no trace, and IBM's own objects can be shared.
type object struct {
	kind kind
	name defs.Name
	at   source.Position // zero for one of IBM's own that no command has touched

	// queue also holds the attributes that other kinds share with queues, such as MAXMSGL.
	queue   defs.IBMQueue
	channel defs.IBMChannel
	manager *settings
	subject subject

	cluster, clusterList defs.Name // REPOS and REPOSNL, on the queue manager
	process              defs.Name
	names                []defs.Name // of a namelist
	userData             defs.Name   // of a process
	port                 int64       // of a listener
	automatic            bool        // a listener starts with its queue manager
	// unmodelled has a bit for each of the gaps that its attributes open.
	unmodelled uint32
}

// settings are the attributes that only a queue manager has.
type settings struct {
	defs.IBM
	autoDefines, checksChannels bool
}

func (o *object) isUntouched() bool { return o.at == source.Position{} }

func (o *object) copy() *object {
	fresh := *o
	if o.manager != nil {
		fresh.manager = new(*o.manager)
	}
	return &fresh
}

// store holds a queue manager's objects, in the order in which they were defined.
type store struct {
	list   []*object // nil where one was deleted
	places map[identity]int
}

type identity struct {
	family kind
	name   defs.Name
}

func (s *store) get(k kind, name defs.Name) *object {
	if place, found := s.places[identity{k.family(), name}]; found {
		return s.list[place]
	}
	return nil
}

func (s *store) put(o *object) {
	key := identity{o.kind.family(), o.name}
	if place, found := s.places[key]; found {
		s.list[place] = o
		return
	}
	s.places[key], s.list = len(s.list), append(s.list, o)
}

func (s *store) remove(o *object) {
	key := identity{o.kind.family(), o.name}
	s.list[s.places[key]] = nil
	delete(s.places, key)
}

func (s *store) all(kinds kind) iter.Seq[*object] {
	return func(yield func(*object) bool) {
		for _, o := range s.list {
			if o != nil && o.kind&kinds != 0 && !yield(o) {
				return
			}
		}
	}
}

func (s *store) clone() store { return store{slices.Clone(s.list), maps.Clone(s.places)} }
