package host

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/host/events"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/collections"
)

// watch is the engine's observer. It logs, and keeps the figures.
type watch struct {
	*server
	queues         collections.Table[route.QueueKey, *queueWatch]
	neighbours     collections.Table[neighbour, *traffic]
	syncs, damaged int64
	// moves counts the changes of any depth.
	moves int64
}

type queueWatch struct {
	*watch
	key route.QueueKey
	calls.QueueReport
}

func (w *watch) Watch(def *defs.Queue) engine.QueueObserver {
	key := route.KeyOf(def)
	w.Events.Note(events.Event{Kind: events.Watch, Queue: key})
	return w.queue(key)
}

func (w *watch) queue(key route.QueueKey) *queueWatch {
	q := w.queues.Get(key)
	if q == nil {
		q = &queueWatch{w, key, calls.QueueReport{Name: defs.Address{Queue: key.Name, QMgr: key.QMgr}, Type: key.Type.String()}}
		w.queues.Add(key, q)
	}
	return q
}

func (w *watch) Channels(open int) {
	w.Events.Note(events.Event{Kind: events.Channels, Number: int64(open)})
}

func (w *watch) Advanced() { w.Events.Note(events.Event{Kind: events.Advanced}) }

func (w *watch) Discarded(m *message.Message, reason defs.Reason) {
	w.Log.Warn("a fast channel discarded a message", "reason", reason)
	w.Events.Note(events.Event{Kind: events.Discarded, Message: m, Reason: reason})
}

func (w *watch) Redefined(revision *route.Revision) {
	if w.Events != nil {
		w.Events.Note(events.Event{Kind: events.Redefined, JSON: admin.Encode(revision.To.Whole())})
	}
}

func (w *watch) Damaged(damage journal.Damage) {
	w.damaged += int64(damage.Size)
	w.Log.Error("the journal is damaged, so messages may be lost or repeated; the rest was salvaged", "file", damage.File, "bytes", int64(damage.Size))
	w.Events.Note(events.Event{Kind: events.Damaged, JSON: admin.Encode(damage)})
}

// recovered tells of each way in which the queue manager is not as its file says.
func (w *watch) recovered() {
	for _, object := range w.qm.Overridden() {
		w.Log.Warn("an admin change takes the place of the file's definition", "kind", object.Kind, "name", object.Name)
	}
	for q := range w.queues.Values() {
		if q.QueueReport.Depth > 0 && w.qm.Table().Queue(q.key) == nil && q.key.Name != defs.OutboundQ {
			w.Log.Warn("a queue that is not defined holds messages, which are kept", "queue", q.address(), "depth", q.QueueReport.Depth)
		}
	}
}

func (q *queueWatch) address() defs.Address { return defs.Address{Queue: q.key.Name, QMgr: q.key.QMgr} }

func (q *queueWatch) Depth(depth int64) {
	q.moves++
	q.Removed += max(0, q.QueueReport.Depth-depth)
	if q.QueueReport.Depth = depth; depth == 0 {
		q.QueueReport.HeldUp = ""
	}
	q.Events.Note(events.Event{Kind: events.Depth, Queue: q.key, Number: depth})
}

func (q *queueWatch) Arrived(a *engine.Arrival) {
	if q.Stored++; a.Reason != defs.OK {
		q.Log.Debug("stored a dead letter", "queue", q.key.Name, "reason", a.Reason)
	}
	q.Events.Note(events.Event{Kind: events.Arrived, Queue: q.key, Message: a.Message, Number: a.Hops, Relays: a.Relays, Reason: a.Reason})
}

func (q *queueWatch) Expired(m *message.Message) {
	q.QueueReport.Expired++
	q.Events.Note(events.Event{Kind: events.Expired, Queue: q.key, Message: m})
}

func (q *queueWatch) HeldUp(m *message.Message, reason defs.Reason) {
	if q.QueueReport.HeldUp != reason.String() {
		q.QueueReport.HeldUp = reason.String()
		q.Log.Warn("messages are held up", "queue", q.address(), "reason", reason)
	}
	q.Events.Note(events.Event{Kind: events.HeldUp, Queue: q.key, Message: m, Reason: reason})
}

func (w *watch) report() calls.Report {
	r := calls.Report{
		QMgr: w.Name, Busy: w.qm.Busy(), Clients: len(w.sessions.attached), DamagedBytes: w.damaged, Twins: w.twins.refused, Syncs: w.syncs,
		Queues: []calls.QueueReport{}, Channels: w.channelReports(),
	}
	for _, def := range w.qm.Table().Queues() {
		if def.Stores() {
			w.queue(route.KeyOf(def))
		}
	}
	if letters := w.qm.Table().DeadLetterQueue(); letters != nil {
		w.queue(route.KeyOf(letters))
	}
	for q := range w.queues.Values() {
		if q.QueueReport.Depth > 0 || w.qm.Table().Queue(q.key) != nil {
			r.Queues = append(r.Queues, q.QueueReport)
		}
	}
	slices.SortStableFunc(r.Queues, func(a, b calls.QueueReport) int { return cmp.Compare(a.Name.String(), b.Name.String()) })
	return r
}
