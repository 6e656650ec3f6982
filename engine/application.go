package engine

import (
	"cmp"
	"strconv"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/topic"
)

// Verb is what a call asks for. Its numbers go into frames.
type Verb uint8

// The verbs.
const (
	// Connect comes first. It ends the application's earlier session, and is answered with the
	// Number of its last commit, which settles one that was in doubt.
	Connect Verb = iota
	// Open opens the local queue in Address for gets. From a model it makes one, whose Name is in the answer.
	Open
	// Monitor opens the initiation queue of the queue in Address, to get that queue's trigger messages.
	Monitor
	// Subscribe has the publications on Topic that Filter selects put on the open queue, under the
	// SubscriptionID for Name. Unless it is Durable, it ends with the session.
	Subscribe
	Get
	// Put puts Message to Address or, if it has a topic, publishes it.
	Put
	// Commit makes the unit of work final, and notes its Number unless that is 0. If it is refused,
	// the unit is rolled back.
	Commit
	// Rollback undoes the unit of work. Reason goes with a message that is set aside.
	Rollback
	verbsEnd
)

// Call is one request of a session.
type Call struct {
	Verb Verb
	// Outside keeps a get or a put out of the unit of work, so that it is final at once.
	Outside bool
	// Wait is for a get, as in a Selection.
	Wait    bool
	Durable bool
	// QueuePersistence is for a put, as in an Output.
	QueuePersistence bool
	Reason           defs.Reason
	Number           int64
	Address          defs.Address
	Name             defs.Name
	Topic            topic.Pattern
	// Filter may give a correlation id and fields. It must not change until the call is answered.
	Filter  *message.Filter
	Message *message.Message
}

// Session is an application's hold on a queue manager, on its machine or from another. It takes one call at a time.
type Session interface {
	Call(c *Call)
	// End rolls back what is not committed, and ends what lasts only as long as the session.
	// No answer follows.
	End()
}

// application is what a queue manager knows of one confirm id that has had a session.
type application struct {
	lastCommit *note
	attachment *attachment // nil between sessions
}

// attachment is a session as its queue manager has it.
type attachment struct {
	q *QueueManager
	*application
	id     ConfirmID
	caller Caller // nil once it has ended
	unit   unit
	// input is the queue that it gets from, and monitored the one whose triggers it waits for.
	input, monitored *queue
	subscriptions    []*subscription // that are not durable
	outputs          map[defs.Address]*Output
	outgoing         message.Message // scratch
	// waiting says that it has a get which found nothing, and waiters is set if that waits apart.
	waiting bool
	waiters *waiters
	// number and name go with the next answer.
	number int64
	name   defs.Name
}

// NewSession is for an application on the queue manager's machine. The caller takes its answers.
func (q *QueueManager) NewSession(id ConfirmID, caller Caller) Session {
	return &attachment{q: q, id: id, caller: caller}
}

// Awaits reports whether an application has a session that waits for a message.
func (q *QueueManager) Awaits(id ConfirmID) bool {
	app := q.applications.Get(id)
	return app != nil && app.attachment != nil && app.attachment.waiting
}

func (a *attachment) Call(c *Call) {
	a.call(c)
	a.q.finish()
}

func (a *attachment) call(c *Call) {
	q := a.q
	if q.phase >= closing || a.caller == nil {
		return
	}
	switch {
	case (a.application == nil) != (c.Verb == Connect), a.input == nil && (c.Verb == Get || c.Verb == Subscribe),
		a.input != nil && (c.Verb == Open || c.Verb == Monitor), a.waiting, c.Verb == Put && c.Message == nil:
		q.refuse(a, defs.NotAuthorized, 0) // the call is out of turn
	case c.Verb == Get:
		a.input.get(Selection{Filter: c.Filter, Wait: c.Wait}, getter{filter: c.Filter, caller: a, attachment: a, inUnit: !c.Outside})
	case c.Verb == Put:
		a.put(c)
	default:
		a.settle(a.do(c))
	}
	q.releaseEmitted()
}

func (a *attachment) settle(why refusal) {
	if why.reason == defs.OK {
		a.q.answer(a, Done, defs.OK)
	} else {
		a.q.refuse(a, why.reason, why.code)
	}
}

func (a *attachment) do(c *Call) refusal {
	switch c.Verb {
	case Connect:
		a.connect()
	case Open, Monitor:
		return a.open(c.Address.Queue, c.Verb == Monitor)
	case Subscribe:
		a.subscribe(c)
	case Commit:
		return a.commit(c.Number)
	default:
		a.q.rollBack(&a.unit, c.Reason)
	}
	return refusal{}
}

// Answer is for the queue manager.
func (a *attachment) Answer(answer *Answer) {
	if a.caller != nil {
		answer.Number, answer.Name = a.number, a.name
		a.number, a.name = 0, ""
		a.caller.Answer(answer)
		answer.Number, answer.Name = 0, "" // the next caller is given the same Answer
	}
}

func (a *attachment) connect() {
	q := a.q
	if a.application = q.applications.Get(a.id); a.application == nil {
		a.application = &application{lastCommit: q.noteOf(commitNote, strconv.FormatUint(uint64(a.id), 36))}
		q.applications.Add(a.id, a.application)
	}
	if a.attachment != nil {
		a.attachment.end()
	}
	last := codec.NewReader(a.lastCommit.value)
	a.attachment, a.number = a, last.Number()
}

func (a *attachment) open(name defs.Name, monitor bool) refusal {
	q := a.q
	var input *queue
	if model := q.table.Model(name); model != nil {
		input = q.makeQueue(model, a.id)
	} else if input = (*queue)(q.Reserve(name)); input.absent {
		return refusal{reason: defs.UnknownQueue}
	}
	if monitor {
		a.monitored, input = input, (*queue)(q.Reserve(cmp.Or(input.def.Trigger.InitQ, defs.InitiationQ)))
		a.monitored.monitor(+1)
	}
	a.input, a.name = input, input.def.Name
	input.readers++
	return refusal{}
}

func (a *attachment) put(c *Call) {
	a.outgoing = *c.Message
	q, m := a.q, &a.outgoing
	q.complete(m)
	switch {
	case len(m.Topic) > 0 && c.Outside:
		a.settle(q.brokerOf().publish(m))
	case len(m.Topic) > 0:
		p := publication{held: q.encode(m)}
		p.held.decode(&p.Message)
		a.unit.publications = append(a.unit.publications, p)
		a.settle(refusal{})
	case c.Outside && q.ibm != nil:
		a.output(c).Put(m, 0, a)
	case c.Outside:
		q.put(q.destinationOf(c.Address), m, 0, a)
	default:
		a.settle(a.stage(c, m))
	}
}

func (a *attachment) stage(c *Call, m *message.Message) (why refusal) {
	var p *place
	if a.q.ibm != nil {
		p, why = a.output(c).storing(m)
	} else {
		p, why = a.q.storing(c.Address, m)
	}
	if why.reason == defs.OK {
		a.q.stage(&a.unit, p, m)
	}
	return why
}

func (a *attachment) output(c *Call) *Output {
	if a.outputs == nil {
		a.outputs = map[defs.Address]*Output{}
	}
	o := a.outputs[c.Address]
	if o == nil {
		o = a.q.OpenOutput(c.Address)
		a.outputs[c.Address] = o
	}
	o.QueuePersistence = c.QueuePersistence
	return o
}

func (a *attachment) commit(number int64) refusal {
	q := a.q
	if why := q.prepare(&a.unit); why.reason != defs.OK {
		q.rollBack(&a.unit, why.reason)
		return why
	}
	if number != 0 {
		// It goes first, so that whatever makes the unit safe makes it safe too.
		var value [10]byte
		q.setNote(a.lastCommit, codec.AppendNumber(value[:0], number))
		if len(a.unit.puts) == 0 && a.unit.gets.first == nil { // so no queue's storage has a say
			q.dependOnNotes()
		}
	}
	q.commit(&a.unit)
	return refusal{}
}

func (a *attachment) End() {
	if a.q.phase < closing {
		a.end()
		a.q.finish()
	}
}

func (a *attachment) end() {
	if a.caller == nil {
		return
	}
	if a.caller, a.waiting = nil, false; a.application == nil {
		return
	}
	q := a.q
	if a.attachment = nil; a.waiters != nil {
		a.waiters.remove(a)
	}
	q.rollBack(&a.unit, defs.OK)
	q.releaseEmitted()
	for _, s := range a.subscriptions {
		q.broker.unsubscribe(s)
	}
	if a.monitored != nil {
		a.monitored.monitor(-1)
	}
	if input := a.input; input != nil {
		input.readers--
		if input.rearm(); input.def.Lifetime == defs.Temporary && input.readers == 0 {
			input.unmake()
		}
	}
}

// endSessions is for an orderly shutdown.
func (q *QueueManager) endSessions() {
	for app := range q.applications.Values() {
		if app.attachment != nil {
			app.attachment.end()
		}
	}
	q.releaseEmitted()
}
