package host

import (
	"cmp"
	"errors"
	"log/slog"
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

type neighbour struct {
	name      defs.Name
	adapter   defs.Adapter
	direction calls.Direction
}

// traffic is the channels with one neighbour.
type traffic struct {
	neighbour
	starting, running int
	failed            bool
	sent, received    int64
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

func (w *watch) Redefined(table *route.Table) {
	w.Events.Note(events.Event{Kind: events.Redefined, JSON: admin.Encode(table.Defs)})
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

func (w *watch) trafficOf(n neighbour) *traffic {
	t := w.neighbours.Get(n)
	if t == nil {
		t = &traffic{neighbour: n}
		w.neighbours.Add(n, t)
	}
	return t
}

func (w *watch) logOf(t *traffic) *slog.Logger {
	return w.Log.With("peer", t.name, "adapter", t.adapter, "direction", t.direction)
}

func (w *watch) established(k *socket) {
	t := k.traffic
	k.running, t.failed, t.starting, t.running = true, false, t.starting-1, t.running+1
	w.logOf(t).Info("a channel is running")
}

// ended logs only the first of a run of failures.
func (w *watch) ended(k *socket, why error) {
	switch t := k.traffic; {
	case t == nil:
	case k.running:
		t.running--
		w.logOf(t).Info("a channel has ended")
	default:
		if t.starting--; !t.failed && !w.over {
			w.logOf(t).Warn("a channel could not be started", "error", cmp.Or(why, errUnanswered))
		}
		t.failed = true
	}
}

func (t *traffic) state() calls.ChannelState {
	switch {
	case t.running > 0:
		return calls.Running
	case t.failed:
		return calls.Retrying
	case t.starting > 0:
		return calls.Starting
	}
	return calls.Inactive
}

func (w *watch) report() calls.Report {
	r := calls.Report{
		QMgr: w.Name, Busy: w.qm.Busy(), Clients: len(w.sessions.attached), DamagedBytes: w.damaged, Twins: w.twins.refused, Syncs: w.syncs,
		Queues: []calls.QueueReport{}, Channels: w.channelReports(),
	}
	definitions := w.qm.Table().Defs
	for i := range definitions.Queues {
		if def := &definitions.Queues[i]; def.Stores() {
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

func (w *watch) channelReports() []calls.ChannelReport {
	stopped := map[*traffic]bool{}
	for _, c := range w.qm.Table().Defs.Connections {
		if c.Form == defs.Direct {
			stopped[w.trafficOf(neighbour{cmp.Or(w.Answering(c.Host), c.Host), c.Adapter, calls.Outbound})] = c.Stopped
		}
	}
	reports := []calls.ChannelReport{}
	for t := range w.neighbours.Values() {
		r := calls.ChannelReport{Peer: t.name, Adapter: t.adapter.String(), Direction: t.direction, State: t.state(), Sent: t.sent, Received: t.received}
		if stopped[t] && t.running == 0 {
			r.State = calls.Stopped
		}
		reports = append(reports, r)
	}
	return reports
}

var errUnanswered = errors.New("it was refused, or not answered in time")
