package scenarios

import (
	"cmp"
	"iter"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/warm"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/verdict"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// nodeWatch is a run's observer of one queue manager.
type nodeWatch struct {
	run          *run
	node         *sim.Node
	queues       collections.Table[route.QueueKey, *queueWatch]
	gauges       collections.Table[defs.Name, *gauge]
	peakChannels int
	// consumed are the queues that have a consumer.
	consumed []defs.Name
	lastBusy collections.Cursor // in consumed
	// remains is the queue manager as recovered from a copy of its disk, while it is down.
	remains   *engine.QueueManager
	remainsAt int
	// elsewhere is what lay on its queues at the end, if it was a real process.
	elsewhere iter.Seq[engine.Content]
}

// queueWatch is the observer of one queue, through all restarts.
type queueWatch struct {
	run   *run
	depth int64
	// quiet marks a queue of events or triggers, whose comings and goings are no progress.
	quiet bool
	// commands marks the queue that takes admin messages.
	commands bool
	gauge    *gauge // own, unless an earlier queue has the same name
	own      gauge
	def      *defs.Queue
	book     ledger.Queue
	// late is how long ago a real process did what it is being told. It is negative after the run's end.
	late time.Duration
}

// gauge adds up the queues that share a name and an owner.
type gauge struct {
	name               defs.Name
	depth, peak, final int64
	// emptyAt is when it was first empty after the calm with this number, or -1.
	emptyAt time.Duration
	calm    int64
	changed func(by int64) // nil unless the run is recorded
}

// Watch holds a message to the shortest expiry that its queue has had.
func (w *nodeWatch) Watch(def *defs.Queue) engine.QueueObserver {
	q := w.queue(def)
	if q.def = def; def.Expiry > 0 {
		q.book.Expiry = min(cmp.Or(q.book.Expiry, def.Expiry), def.Expiry)
	}
	return q
}

// local is the definition of a local queue, which an admin message may be yet to create.
func (w *nodeWatch) local(name defs.Name) *defs.Queue {
	if def := w.node.Table().Local(name); def != nil {
		return def
	}
	return w.node.Table().Undefined(route.QueueKey{Name: name})
}

func (w *nodeWatch) queue(def *defs.Queue) *queueWatch {
	q := w.queues.Get(route.KeyOf(def))
	if q != nil {
		return q
	}
	name := def.Name
	if def.Lifetime != 0 { // dynamic queues are all known by their model
		name = defs.ModelName(name)
	}
	q = &queueWatch{run: w.run, def: def, gauge: w.gauges.Get(name)}
	q.book = ledger.Queue{Name: string(name), Owner: string(w.node.Name), Expiry: def.Expiry}
	if def.Type != defs.Local || name == defs.StreamQ {
		q.book.Kind = ledger.Transit
	} else if w.node.Table().SetsAside(def) {
		q.book.Kind = ledger.DeadLetter
	}
	if requests, _ := admin.Queues(&w.node.Defs); def.Type == defs.Local {
		q.commands = name == requests
	}
	if q.gauge == nil {
		q.own, q.gauge = gauge{name: name, emptyAt: -1}, &q.own
		if w.gauges.Add(name, q.gauge); w.run.watchDepth != nil {
			q.own.changed = w.run.watchDepth(w.node.ID, name)
		}
	}
	w.queues.Add(route.KeyOf(def), q)
	return q
}

func (w *nodeWatch) Channels(open int) { w.peakChannels = max(w.peakChannels, open) }

func (w *nodeWatch) Advanced() { w.run.agenda.Progress() }

func (w *nodeWatch) Discarded(m *message.Message, reason defs.Reason) {
	w.run.ledger.HeldUp(w.run.apps.Stamp(m), ledger.Reason(reason))
}

func (w *nodeWatch) Damaged(damage journal.Damage) {
	w.run.damage = append(w.run.damage, verdict.Damage{QMgr: w.node.ID, FoundAt: w.run.now(), Damage: damage})
}

// Recovering forgets the depths, which recovery will report anew.
func (w *nodeWatch) Recovering() {
	w.run.recovering, w.remains = true, nil
	for q := range w.queues.Values() {
		q.Depth(0)
	}
}

func (w *nodeWatch) Recovered() {
	w.run.recovering = false
	for g := range w.gauges.Values() {
		g.noteIfEmpty(w.run)
	}
}

func (q *queueWatch) Depth(depth int64) {
	g := q.gauge
	if g.calm != q.run.calms {
		g.catchUp(q.run)
	}
	if g.changed != nil {
		g.changed(depth - q.depth)
	}
	g.depth, q.depth = g.depth+depth-q.depth, depth
	if g.peak = max(g.peak, g.depth); !q.run.recovering {
		if g.noteIfEmpty(q.run); !q.quiet {
			q.run.agenda.Progress()
		}
	}
}

// catchUp takes in the end of a fault, since when the depth has not changed.
func (g *gauge) catchUp(r *run) {
	if g.calm, g.emptyAt = r.calms, -1; g.depth == 0 {
		g.emptyAt = r.calmAt
	}
}

func (g *gauge) noteIfEmpty(r *run) {
	if g.depth == 0 && g.emptyAt < 0 {
		g.emptyAt = r.now()
	}
}

func (q *queueWatch) Arrived(a *engine.Arrival) {
	r := q.run
	r.relays = r.relays[:0]
	for _, relay := range a.Relays {
		r.relays = append(r.relays, string(relay.Name))
	}
	if q.commands {
		r.operators.CameTo(defs.Name(q.book.Owner), a.Message)
	}
	if a.Reason != defs.OK && q.book.Kind == ledger.Local {
		q.noteIfSetsAside()
	}
	if m := a.Message; len(m.Topic) > 0 || m.Kind.Made() {
		q.arrivedOther(a)
		return
	}
	r.ledger.Stored(a.Message.Body, ledger.Priority(a.Message.Priority), &q.book, a.Hops, r.relays, ledger.Reason(a.Reason), r.now()-q.late)
}

// noteIfSetsAside is for a queue that an admin message has made a backout queue.
func (q *queueWatch) noteIfSetsAside() {
	owner, _ := q.run.scenario.Topology.Find(defs.Name(q.book.Owner))
	if qm := q.run.world.Nodes[owner].Engine(); qm != nil && qm.Table().SetsAside(q.def) {
		q.book.Kind = ledger.DeadLetter
	}
}

func (q *queueWatch) Expired(m *message.Message) {
	q.run.ledger.Expired(q.run.apps.Stamp(m), &q.book, q.run.now()-min(q.late, 0))
}

func (q *queueWatch) HeldUp(m *message.Message, reason defs.Reason) {
	q.run.ledger.HeldUp(q.run.apps.Stamp(m), ledger.Reason(reason))
}

func (q *queueWatch) Fetch()           { warm.Until(q, &q.book.Name) }
func (*queueWatch) Follow(*warm.Batch) {}

// inspect recovers the disk of a queue manager that is down only once, unless a fault has struck since.
func (w *nodeWatch) inspect() (qm *engine.QueueManager, err error) {
	if qm = w.node.Engine(); qm != nil {
		return qm, nil
	}
	if strikes := len(w.run.faults.Strikes); w.remains == nil || w.remainsAt != strikes {
		if qm, err = w.node.Inspect(); err != nil {
			return nil, err
		}
		w.remains, w.remainsAt = qm, strikes
	}
	return w.remains, nil
}

func (r *run) bookOf(owner topologies.ID, queue defs.Name) *ledger.Queue {
	w := &r.watches[owner]
	return &w.queue(w.local(queue)).book
}
