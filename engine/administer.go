package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/units"
)

// administrator acts on the admin messages that come to its queue. One record holds a message's
// removal, its changes, its line of the audit trail and its reply, so each is applied once.
type administrator struct {
	q     *QueueManager
	state *admin.State
	// deeds counts the commands that it has ever taken.
	deeds int64
	retry channel.Timer
	dependents
}

// AuditLength is how many deeds the audit trail keeps.
const AuditLength = 1000

var adminMessages = &message.Filter{MessageID: []byte(admin.RequestID)}

func (q *QueueManager) administrator() *administrator {
	if q.admin == nil {
		q.admin = &administrator{q: q, state: admin.NewState(q.table)}
	}
	return q.admin
}

func (q *QueueManager) adminQueue() route.QueueKey {
	requests, _ := admin.Queues(q.table.Defs)
	return route.QueueKey{Name: requests}
}

// Table is the definitions that are now in force.
func (q *QueueManager) Table() *route.Table { return q.table }

// Audit is the audit trail, the oldest deed first.
func (q *QueueManager) Audit() []admin.Deed {
	deeds := readNotes[admin.Deed](q, auditNote)
	slices.SortFunc(deeds, func(a, b admin.Deed) int { return cmp.Compare(a.Serial, b.Serial) })
	return deeds
}

func readNotes[T any](q *QueueManager, kind noteKind) (values []T) {
	for _, n := range q.sortedNotes() {
		var value T
		if n.kind == kind && json.Unmarshal(n.value, &value) == nil {
			values = append(values, value)
		}
	}
	return values
}

// resumeAdministration puts the journalled changes in force.
func (q *QueueManager) resumeAdministration() {
	if deeds := q.Audit(); len(deeds) > 0 {
		q.administrator().deeds = deeds[len(deeds)-1].Serial
	}
	var changes []*admin.Change
	for _, change := range readNotes[admin.Change](q, changeNote) {
		changes = append(changes, &change)
	}
	if len(changes) > 0 {
		q.redefine(q.administrator().state.Commit(changes...))
	}
}

// Answer says that a message has come to the queue.
func (a *administrator) Answer(*Answer) { a.serve() }

// adminRoom is what a command's records may take, beyond twice its own size.
const adminRoom = 2 * units.KiB

func (a *administrator) serve() {
	q := a.q
	queue := q.queues.Get(q.adminQueue())
	for queue != nil && q.phase == running {
		q.expireDue()
		e := queue.first(adminMessages)
		if e == nil {
			return
		}
		if !q.hasRoomToAdminister(e.size) {
			if a.retry == nil {
				a.retry = q.newTimer(a.serve)
			}
			a.retry.Set(q.host.Now() + writeRetry)
			return
		}
		a.take(e)
	}
}

func (a *administrator) take(e *entry) {
	q := a.q
	var request message.Message
	_ = request.Decode(slices.Clone(e.data)) // it was decoded when it came
	q.withdraw(e)
	q.discard(e)
	replyTo := defs.ParseAddress(string(request.ReplyTo))
	command, err := admin.Read[admin.Command](request.Unwrap().Body)
	a.deeds++
	deed := admin.Deed{Serial: a.deeds, Who: cmp.Or(replyTo.QMgr, q.name()), What: command.String(), Request: request.CorrelationID}
	var effect admin.Effect
	if err == nil {
		effect, err = a.decide(command, deed.Who)
	}
	if deed.When = q.host.Wall(); err != nil {
		deed.Problem, effect = err.Error(), admin.Effect{}
	} else {
		a.record(command, &effect, &deed.Reply)
	}
	line := deed
	line.Facts = nil
	q.setNote(a.lastLine(), admin.Encode(line))
	revision := a.state.Commit(effect.Changes...)
	if p := a.replyPlace(a.state.Table(), replyTo); p != nil {
		q.originate(p, deed.Message(request.CorrelationID))
	}
	q.dependOnNotes()
	q.boundary()
	if q.redefine(revision); err == nil {
		a.operate(command, &effect)
	}
}

// decide works out a command's effect, or why it must not have one.
func (a *administrator) decide(command *admin.Command, who defs.Name) (admin.Effect, error) {
	q := a.q
	if rule := q.rules.QMgr; rule != nil && !rule.AllowsChange(who, command) {
		return admin.Effect{}, errors.New("the queue manager's rule does not allow it")
	}
	effect, err := a.state.Apply(command)
	if err == nil && q.keeper == nil && slices.ContainsFunc(effect.Changes, func(c *admin.Change) bool { return c != nil && c.Queue != nil && c.Queue.Secured() }) {
		err = errors.New("the queue manager has no credentials, so it can protect no queue")
	}
	if err == nil && removes(command) {
		err = q.queues.Get(route.KeyOf(effect.Queue)).objection(command)
	}
	return effect, err
}

// objection says why a queue, which may be nil, must not be deleted or cleared now. A local one is
// needed for as long as an application may still confirm or undo one of its messages.
func (queue *queue) objection(command *admin.Command) error {
	switch {
	case queue == nil:
	case !command.Purge && queue.depth > 0:
		return fmt.Errorf("%s holds %s, which only purge = true removes", queue.def.Name, units.Counted(queue.depth, "message"))
	case command.Action == admin.Delete && queue.def.Type == defs.Local:
		claimed := queue.depth + queue.reserved
		for range queue.ready.all() {
			claimed--
		}
		if claimed > 0 {
			return fmt.Errorf("%s is in use, with %s locked or unconfirmed", queue.def.Name, units.Counted(claimed, "message"))
		}
	}
	return nil
}

func removes(c *admin.Command) bool {
	return c.Kind == admin.Queue && (c.Action == admin.Delete || c.Action == admin.Clear)
}

func (q *QueueManager) depthOf(def *defs.Queue) int64 {
	if queue := q.queues.Get(route.KeyOf(def)); queue != nil {
		return queue.depth
	}
	return 0
}

// record journals what a sound command does.
func (a *administrator) record(command *admin.Command, effect *admin.Effect, reply *admin.Reply) {
	q := a.q
	if reply.Facts = effect.Facts; command.Action == admin.Inquire {
		q.addFacts(command.Kind, effect)
	}
	if removes(command) {
		reply.Purged = q.purge(q.queueOf(route.KeyOf(effect.Queue)))
	}
	for _, change := range effect.Changes {
		for _, former := range a.state.FormerOf(change.Object) {
			q.redefineOutlets(former, nil)
		}
		n := q.noteOf(changeNote, string(admin.Encode(change.Object)))
		if a.state.Void(change) {
			q.setNote(n, nil)
			delete(q.notes, n.noteKey)
		} else {
			q.setNote(n, admin.Encode(change))
		}
	}
}

// addFacts adds to an inquiry's answer what the definitions cannot tell.
func (q *QueueManager) addFacts(kind admin.Kind, effect *admin.Effect) {
	switch {
	case kind == admin.Queue && effect.Queue.Stores():
		effect.Facts["depth"] = strconv.FormatInt(q.depthOf(effect.Queue), 10)
	case kind == admin.Channel:
		effect.Facts["status"] = q.channelStatus(effect.Name)
	}
}

// purge removes the messages that wait on a queue. One that is locked, unconfirmed or in doubt is
// somebody else's to decide, and stays.
func (q *QueueManager) purge(from *queue) (count int64) {
	remove := func(waiting *backlog) {
		for e := range waiting.all() {
			q.withdraw(e)
			q.discard(e)
			count++
		}
	}
	remove(&from.ready)
	for _, l := range from.lanes {
		if remove(&l.waiting); l.stopsOthers {
			l.timer.Set(q.host.Now())
		}
	}
	return count
}

// replyPlace is where a reply is stored, whatever the limits of that queue, or nil if it has nowhere
// to go. With no route it waits for one.
func (a *administrator) replyPlace(table *route.Table, to defs.Address) *place {
	q := a.q
	if !to.Queue.Valid() || to.QMgr != "" && !to.QMgr.Valid() {
		return nil
	}
	switch c := table.Resolve(nil, route.Request{Self: q.name(), Address: to})[0]; {
	case c.Action == route.Deliver || c.Action == route.Store:
		return q.ibmPlace(&c, 0)
	case q.ibm == nil && c.Rule != route.OwnQueue:
		return q.outbound(c.Address)
	}
	return nil
}

// operate does what a command calls for beyond its changes.
func (a *administrator) operate(command *admin.Command, effect *admin.Effect) {
	switch q := a.q; {
	case command.Action == admin.Trigger:
		q.trigger(effect.Queue)
	case command.Kind == admin.Channel && command.Action != admin.Inquire:
		q.operateChannel(effect.Name, command.Action == admin.Stop)
	case command.Action == admin.Start:
		for _, p := range q.pullers {
			if p.exit.Connection.Name == effect.Name {
				p.failures = 0
				p.pull()
			}
		}
	}
}

func (q *QueueManager) hasRoomToAdminister(size units.Size) bool {
	return q.journal == nil || q.journal.HasRoom(2*size+adminRoom)
}

// lastLine is the line of the audit trail for the latest deed.
func (a *administrator) lastLine() *note {
	return a.q.noteOf(auditNote, strconv.FormatInt(a.deeds%AuditLength, 10))
}
