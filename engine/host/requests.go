package host

import (
	"encoding/json"
	"slices"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/units"
)

const notAdministrator = "only an administrator may do that"

// do makes the engine's call for a request. An error says that the client does not keep to the protocol.
func (a *attendant) do(r *calls.Request) error {
	qm, confirm := a.qm, a.session.confirmID(r.Thread)
	switch r.Verb {
	case calls.Hello:
		return a.hello(r)
	case calls.Goodbye:
		a.cancelGets()
		a.sessions.letGo(a.session.owns, func(engine.Hold) bool { return true })
		qm.WhenSafe(a.errand(r))
	case calls.Put, calls.AssuredPut:
		return a.put(r, confirm)
	case calls.ConfirmPut:
		qm.ConfirmPut(confirm, r.Filter.ID, a.errand(r))
	case calls.Release:
		qm.Release(confirm, r.Filter.ID)
	case calls.Get:
		a.get(r, confirm)
	case calls.Cancel:
		a.cancel(calls.Tag(r.Number))
	case calls.ConfirmGet:
		qm.ConfirmGet(confirm, r.Filter.ID, a.errand(r))
	case calls.Return:
		qm.LetGo(engine.Hold{Confirm: confirm, Message: r.Filter.ID, Got: true})
		qm.WhenSafe(a.errand(r))
	case calls.Undo:
		qm.Undo(confirm, a.errand(r))
	case calls.Browse:
		a.browse(r)
	default:
		return a.administer(r)
	}
	return nil
}

func (a *attendant) put(r *calls.Request, confirm engine.ConfirmID) error {
	m, assured := &a.message, r.Verb == calls.AssuredPut
	switch {
	case m.Decode(r.Body) != nil || assured && (confirm == 0 || m.ID == message.ID{}):
		return codec.ErrMalformed
	case !a.administrator && (string(m.MessageID) == admin.RequestID || m.Wrapped || m.Kind.Made()):
		a.refuse(r, defs.NotAuthorized, notAdministrator)
	case len(m.Topic) > 0:
		a.refuse(r, defs.NotModelled, "a client cannot publish")
	case a.forbids(r.Address) != defs.OK:
		a.refuse(r, a.forbids(r.Address), "")
	default:
		e := a.errand(r)
		if e.twice = assured; a.qm.Table().Defs.IBM != nil {
			a.output(r).Put(m, confirm, e)
		} else {
			a.qm.Put(r.Address, m, confirm, e)
		}
		if assured {
			a.qm.ConfirmPut(confirm, m.ID, e)
		}
	}
	return nil
}

func (a *attendant) output(r *calls.Request) *engine.Output {
	o := a.outputs[r.Number]
	if o == nil {
		if o = a.qm.OpenOutput(r.Address); r.Number != 0 && len(a.outputs) < calls.MaxUnderWay {
			a.outputs[r.Number] = o
		}
	}
	o.QueuePersistence = r.QueuePersistence
	return o
}

// filterOf outlasts the request's frame. It is nil if it selects all.
func filterOf(r *calls.Request) *message.Filter {
	if f := &r.Filter; f.ID != (message.ID{}) || len(f.MessageID)+len(f.CorrelationID) > 0 {
		return &message.Filter{ID: f.ID, MessageID: slices.Clone(f.MessageID), CorrelationID: slices.Clone(f.CorrelationID)}
	}
	return nil
}

// open refuses the request, and returns nil, unless it names a local queue that the client may read.
func (a *attendant) open(r *calls.Request) *engine.Queue {
	table := a.qm.Table()
	switch def := table.Local(r.Address.Queue); {
	case r.Address.QMgr != "" && !table.Answers(a.Name, r.Address.QMgr):
		a.refuse(r, defs.NotSynchronous, "that is another queue manager's queue; connect to that one")
	case def == nil && r.Reserve && a.administrator:
		return a.qm.Reserve(r.Address.Queue)
	case def == nil:
		a.refuse(r, defs.UnknownQueue, "")
	case !a.mayRead(def):
		a.refuse(r, defs.NotAuthorized, "")
	default:
		return a.qm.Open(def.Name)
	}
	return nil
}

func (a *attendant) get(r *calls.Request, confirm engine.ConfirmID) {
	if queue := a.open(r); queue != nil {
		e := a.errand(r)
		e.queue, a.waiting[r.Tag] = queue, e
		queue.Get(engine.Selection{Filter: filterOf(r), Confirm: confirm, Wait: r.Wait}, e)
	}
}

// browse shows an administrator the queues that send messages on, too.
func (a *attendant) browse(r *calls.Request) {
	name := r.Address.Queue
	sends := slices.ContainsFunc(a.watch.report().Queues, func(q calls.QueueReport) bool {
		return q.Name.Queue == name && a.qm.Table().Local(name) == nil
	})
	if name == "" && a.name != a.Name || name != "" && (!sends || !a.administrator) {
		if a.open(r) == nil {
			return
		}
		name = a.qm.Table().Local(name).Name
	}
	response, filter, place := calls.Response{Tag: r.Tag}, filterOf(r), int64(0)
	for c := range a.qm.Contents() {
		if name != "" && (c.Queue.Name != name || (c.Queue.Type != defs.Local) != sends) || !a.isAllowed(c.Queue) || !filter.Matches(c.Message) {
			continue
		}
		if units.Size(len(response.Body)) >= calls.PageSize {
			response.Number = place
			break
		}
		if place++; place > r.Number {
			response.Body = calls.AppendItem(response.Body, &c)
		}
	}
	a.respond(&response)
}

func (a *attendant) administer(r *calls.Request) (err error) {
	if !a.administrator {
		a.refuse(r, defs.NotAuthorized, notAdministrator)
		return nil
	}
	var body []byte
	switch r.Verb {
	case calls.Status:
		a.respond(&calls.Response{Tag: r.Tag, Body: admin.Encode(a.watch.report())})
		return nil
	case calls.Definitions:
		body = admin.Encode(a.qm.Table().Whole())
	case calls.Audit:
		body = admin.Encode(a.qm.Audit())
	case calls.Administer:
		var command admin.Command
		if err = json.Unmarshal(r.Body, &command); err != nil {
			return err
		}
		a.administering = true
		deed := a.qm.Administer(&command, a.name)
		a.administering = false
		a.Log.Info("took a command", "who", a.name, "what", command.String(), "problem", deed.Problem)
		body = admin.Encode(deed)
	default:
		var requeuing calls.Requeuing
		if err = json.Unmarshal(r.Body, &requeuing); err != nil {
			return err
		}
		queue := a.open(r)
		if queue == nil {
			return nil
		}
		body = admin.Encode(queue.Requeue(filterOf(r), requeuing.To, a.name))
	}
	e := a.errand(r)
	e.body = body
	a.qm.WhenSafe(e)
	return nil
}
