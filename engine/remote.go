package engine

import (
	"cmp"
	"crypto/sha256"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
)

// RemoteQueue is another queue manager's local queue, which an application has opened along a route
// that stores nothing. It takes one request at a time, and lasts as long as its QueueManager.
//
// A request that is Refused was not acted on. One that is InDoubt may have been, but will not be
// once a later one has been answered. So after a get in doubt, Undo is sure to restore the message.
type RemoteQueue struct {
	q       *QueueManager
	address defs.Address
	id      wire.LaneID
	confirm bool
	attempt
	open    wire.Open
	asking  asking
	circuit channel.Circuit
	ready   bool // the owner has taken the session
	chains  chains

	caller  Caller // nil between requests
	request wire.Request
	got     []message.Message
	partial []byte
}

// OpenRemote opens an address for gets and browses. With a confirm id, each get only locks its
// message. Without one, a get that is in doubt may have lost it.
func (q *QueueManager) OpenRemote(address defs.Address, confirm ConfirmID) *RemoteQueue {
	who := codec.AppendFixed(codec.AppendText(nil, q.name()), cmp.Or(uint64(confirm), q.host.Random()))
	sum := sha256.Sum256(wire.AppendAddress(who, address))
	return &RemoteQueue{q: q, address: address, id: wire.LaneID(sum[:]), confirm: confirm != 0}
}

// Get is like Queue.Get.
func (r *RemoteQueue) Get(filter *message.Filter, wait bool, caller Caller) {
	if wait {
		r.ask(wire.GetAndWait, filter, caller)
	} else {
		r.ask(wire.Get, filter, caller)
	}
}

// Browse is like Queue.Browse.
func (r *RemoteQueue) Browse(filter *message.Filter, caller Caller) {
	r.ask(wire.Browse, filter, caller)
}

// ConfirmGet is like QueueManager.ConfirmGet.
func (r *RemoteQueue) ConfirmGet(id message.ID, caller Caller) {
	r.ask(wire.ConfirmGet, &message.Filter{ID: id}, caller)
}

// Undo restores all that was got and not confirmed.
func (r *RemoteQueue) Undo(caller Caller) { r.ask(wire.Undo, nil, caller) }

// Cancel has a get that waits answered soon: with NotFound, unless a message is already on its way.
func (r *RemoteQueue) Cancel() {
	switch {
	case r.caller == nil || r.request.Operation != wire.GetAndWait || r.q.phase >= closing:
	case r.ready:
		r.request.Operation = wire.Get
		r.send(wire.Request{Operation: wire.Cancel})
		r.q.finish()
	default:
		r.request.Operation = wire.Get
	}
}

func (r *RemoteQueue) ask(operation wire.Operation, filter *message.Filter, caller Caller) {
	q := r.q
	if q.phase >= closing {
		return
	}
	r.caller, r.request = caller, wire.Request{Operation: operation, Confirm: r.confirm}
	if filter != nil {
		r.request.Filter = new(filter.Like()).Append(nil)
	}
	switch c := q.resolve(route.Request{Address: r.address}); {
	case len(r.request.Filter) > wire.MaxPart:
		r.end(Refused, defs.TooLarge)
	case c.Action != route.Pass:
		r.end(Refused, cmp.Or(c.Reason, defs.NotSynchronous))
	case r.ready && r.circuit.Channel.Live() && !r.asking.lapsed(q):
		r.send(r.request)
	default:
		r.circuit.Close(wire.Close{})
		r.ready, r.attempt = false, q.attemptAt(c.Exit, c.Address)
		r.open = wire.Open{Purpose: wire.ForRequests, Lane: r.id, Address: c.Address, Waiting: true}
		r.asking = q.askingFor(c.Queue)
		r.dial()
	}
	q.finish()
}

func (r *RemoteQueue) send(request wire.Request) {
	channel.Send(r.circuit, r.chains.requests.link(request))
}

func (r *RemoteQueue) dial() {
	r.open.Protection = r.asking.over(r.q, r.exit.Connection)
	if c := r.q.outletFor(r.exit.Connection, r.open.Guard).reach(); c != nil {
		r.circuit, r.open.Detours = beginCovered(c, (*remoteEnd)(r), r.open.Guard, r.id), r.detours()
		channel.Send(r.circuit, r.open)
	} else {
		(*remoteEnd)(r).Closed(wire.Close{Reason: defs.Unreachable})
	}
}

func (r *RemoteQueue) end(status Status, reason defs.Reason) {
	answer := &remoteAnswer{r.caller, Answer{Status: status, Reason: reason}}
	if status == Done && r.request.Operation == wire.Browse {
		answer.given.Browsed = r.got
	} else if status == Done && len(r.got) > 0 {
		answer.given.Message = &r.got[0]
	}
	r.caller, r.got, r.partial = nil, nil, nil
	r.q.answer(answer, status, reason)
}

type remoteAnswer struct {
	caller Caller
	given  Answer
}

func (a *remoteAnswer) Answer(*Answer) { a.caller.Answer(&a.given) }

// remoteEnd is a RemoteQueue as its channel sees it.
type remoteEnd RemoteQueue

func (e *remoteEnd) Receive(frame wire.Frame) error {
	r := (*RemoteQueue)(e)
	switch {
	case r.caller == nil || r.ready == (frame.Kind == wire.OpenedKind):
		return codec.ErrMalformed
	case frame.Kind == wire.OpenedKind:
		return r.answered(frame.Body)
	case frame.Kind == wire.DataKind:
		return r.receivePart(frame.Body)
	}
	outcome, err := unlink(&r.chains.answers, frame, wire.DecodeOutcome)
	if err != nil || Status(outcome.Status) >= statusesEnd || !r.awaits(Status(outcome.Status)) {
		return codec.ErrMalformed
	}
	r.end(Status(outcome.Status), outcome.Reason)
	return nil
}

// awaits reports whether an outcome fits the request, and the messages that have come before it.
func (r *RemoteQueue) awaits(status Status) bool {
	operation, answer := r.request.Operation, Answer{Status: status}
	if len(r.got) > 0 {
		answer.Message = &r.got[0]
	}
	gets := operation == wire.Get || operation == wire.GetAndWait
	return r.partial == nil && (!gets || awaited{any: true, get: true, wait: operation == wire.GetAndWait}.fits(&answer))
}

func (r *RemoteQueue) answered(body []byte) error {
	switch opened, err := wire.DecodeOpened(body); {
	case err != nil:
		return err
	case r.asking.learns(&opened):
		r.circuit.Close(wire.Close{})
		r.dial()
	case opened.Reason != defs.OK || !r.asking.trusts(r.q, r.circuit, r.open.Guard, &opened):
		r.circuit.Close(wire.Close{})
		r.end(Refused, defs.NotAuthorized)
	default:
		r.ready, r.chains = true, chainsOf(r.id)
		r.send(r.request)
	}
	return nil
}

func (r *RemoteQueue) receivePart(body []byte) error {
	data, err := wire.DecodeData(body)
	if err != nil || data.Offset != int64(len(r.partial)) || data.Offset+data.Left > int64(defs.MaxMessageSize+message.MaxOverhead) {
		return codec.ErrMalformed
	}
	if r.partial = append(r.partial, data.Bytes...); data.Left > 0 {
		r.q.observer.Advanced()
		return nil
	}
	var m message.Message
	err = m.Decode(r.partial)
	r.chains.answers.note(&m)
	r.got, r.partial = append(r.got, *m.Unwrap()), nil
	return err
}

func (e *remoteEnd) Closed(how wire.Close) {
	r, asked := (*RemoteQueue)(e), e.ready
	switch r.circuit, r.ready = (channel.Circuit{}), false; {
	case r.caller == nil:
	case asked:
		r.end(InDoubt, defs.Unreachable)
	case how.Reason == defs.Unreachable && r.tryAnother():
		r.dial()
	default:
		r.end(Refused, cmp.Or(how.Reason, defs.Unreachable))
	}
}

func (e *remoteEnd) Busy() bool { return e.caller != nil }
