package analysis

import (
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/topologies"
)

// Kind is the kind of a definition, in words.
type Kind string

// The kinds other than those of queues.
const (
	QMgrKind         Kind = "queue manager"
	ConnectionKind   Kind = "connection"
	SubscriptionKind Kind = "subscription"
	ParentKind       Kind = "parent"
	// ObstacleKind is no definition, but the want of a host, a link or a listener.
	ObstacleKind Kind = "obstacle"
)

func queueKind(t defs.QueueType) Kind { return Kind(t.String() + " queue") }

// Subject says which definition is meant, and where it is.
type Subject struct {
	Kind Kind `json:"kind"`
	// Object is its name, as Name@QMgr for a remote or home-server queue.
	Object string    `json:"object"`
	QMgr   defs.Name `json:"qmgr"`
	Fleet  defs.Name `json:"fleet,omitempty"`
	File   string    `json:"file"`
	Line   int       `json:"line"`
}

// At is the definition's place in its file.
func (s Subject) At() source.Position { return source.Position{File: s.File, Line: s.Line} }

func (w *Walker) subject(owner topologies.ID, kind Kind, object string, at source.Position) Subject {
	return Subject{kind, object, w.Name(owner), w.Topology.QMgrs[owner].Fleet, at.File, at.Line}
}

// QMgrSubject is a queue manager's own table.
func (w *Walker) QMgrSubject(id topologies.ID) Subject {
	qmgr := w.Topology.QMgrs[id]
	return w.subject(id, QMgrKind, string(qmgr.TableName()), qmgr.Defs.At)
}

// QueueSubject is one of a queue manager's queues.
func (w *Walker) QueueSubject(owner topologies.ID, queue *defs.Queue) Subject {
	return w.subject(owner, queueKind(queue.Type), defs.Address{Queue: queue.Name, QMgr: queue.QMgr}.String(), queue.At)
}

// ConnectionSubject is one of a queue manager's connections.
func (w *Walker) ConnectionSubject(owner topologies.ID, connection *defs.Connection) Subject {
	return w.subject(owner, ConnectionKind, string(connection.Name), connection.At)
}

// Definition is a definition as far as it bears on routes.
type Definition struct {
	Subject
	Says string `json:"says"`
	// Lists is the name for which a store-and-forward queue took the message.
	Lists defs.Name `json:"lists,omitempty"`
}

// Same reports whether two are one definition that says the same, wherever it stands in its file.
func (d Definition) Same(other Definition) bool {
	return d.Kind == other.Kind && d.Object == other.Object && d.QMgr == other.QMgr && d.Says == other.Says && d.Lists == other.Lists
}

// phrases are what a definition says.
type phrases []string

func (p phrases) and(holds bool, phrase string) phrases {
	if holds {
		return append(p, phrase)
	}
	return p
}

func (p phrases) andAliases(aliases []defs.Name) phrases {
	for _, alias := range slices.Sorted(slices.Values(aliases)) {
		p = append(p, "alias "+string(alias))
	}
	return p
}

func (p phrases) String() string { return strings.Join(p, ", ") }

func (w *Walker) qmgrDefinition(id topologies.ID) Definition {
	qmgr := &w.Topology.QMgrs[id].Defs
	says := phrases{"undeliverable " + qmgr.Undeliverable.String()}.and(qmgr.External, "external").andAliases(qmgr.Aliases)
	if qmgr.IBM != nil {
		says = ibmSays(qmgr)
	}
	return Definition{Subject: w.QMgrSubject(id), Says: says.String()}
}

func (w *Walker) queueDefinition(owner topologies.ID, queue *defs.Queue) Definition {
	if queue.IBM != nil {
		return w.objectDefinition(owner, queue.IBM)
	}
	says := phrases{}.
		and(queue.Type == defs.Remote, queue.Mode.String()).
		and(queue.ForwardTo != "", "forward to "+string(queue.ForwardTo)).
		and(queue.Type == defs.StoreAndForward && queue.ForwardTo == "", "keep until pulled").
		and(queue.Type == defs.HomeServer && queue.Poll == 0 && queue.Listener == nil, "poll only at start-up").
		and(queue.Listener != nil, "listener").
		and(queue.Schedule.MayHoldForEver(), "schedule with no hours").
		and(queue.Stores() && queue.Storage != defs.Disk, "storage "+queue.Storage.String()).
		and(queue.PutDisabled, "put disabled").
		and(queue.Secured(), GuardWords(queue.Guard)).
		and(queue.Allow != nil, allowWords(queue)).
		andAliases(queue.Aliases)
	return Definition{Subject: w.QueueSubject(owner, queue), Says: says.String()}
}

func (w *Walker) connectionDefinition(owner topologies.ID, connection *defs.Connection) Definition {
	direct := connection.Form == defs.Direct
	says := phrases{}.
		and(direct, connection.Adapter.String()+" "+connection.Channel.String()).
		and(direct && connection.Host != connection.Name, "host "+string(connection.Host)).
		and(direct && connection.Service != defs.OnceOnly, connection.Service.String()).
		and(connection.Form == defs.Indirect, "via "+viasOf(connection)).
		and(connection.Form == defs.AliasOnly, "alias only").
		andAliases(connection.Aliases)
	return Definition{Subject: w.ConnectionSubject(owner, connection), Says: says.String()}
}

func viasOf(connection *defs.Connection) string {
	var words []string
	for _, via := range connection.Vias() {
		words = append(words, string(via))
	}
	return strings.Join(words, ", or else ")
}

// Current finds what a definition from another version has become in the walker's.
func (w *Walker) Current(old Definition) (Definition, bool) {
	owner, found := w.find(old.QMgr)
	if !found {
		return Definition{}, false
	}
	table, name := w.Topology.QMgrs[owner].Table(), defs.ParseAddress(old.Object)
	if old.Kind == QMgrKind {
		return w.qmgrDefinition(owner), true
	} else if table.Defs.IBM != nil {
		return w.currentIBM(owner, old)
	}
	if connection := table.Connection(name.Queue); old.Kind == ConnectionKind && connection != nil && connection.Name == name.Queue {
		return w.connectionDefinition(owner, connection), true
	}
	for kind := range defs.QueueType(len(defs.QueueTypeWords)) {
		if queue := table.Queue(route.QueueKey{Type: kind, Name: name.Queue, QMgr: name.QMgr}); queue != nil && queueKind(kind) == old.Kind {
			current := w.queueDefinition(owner, queue)
			if table.Listing(old.Lists) == queue || slices.ContainsFunc(queue.Destinations, func(p pattern.Pattern) bool { return p.Match(string(old.Lists)) }) {
				current.Lists = old.Lists
			}
			return current, true
		}
	}
	return Definition{}, false
}
