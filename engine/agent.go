package engine

import (
	"cmp"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/topic"
)

// agent is the queue manager's end of a client's session (client.go).
type agent struct {
	conversation
	attachment attachment
	filter     message.Filter
}

// attend takes the first frame of a client's circuit.
func (q *QueueManager) attend(circuit channel.Circuit, frame wire.Frame) error {
	if circuit.Channel.Dialled() || !isClient(circuit.Channel) {
		return codec.ErrMalformed
	}
	a := &agent{conversation: conversation{circuit: circuit}}
	a.attachment = attachment{q: q, caller: a}
	circuit.Attach(a)
	return a.Receive(frame)
}

// Receive is for the channel.
func (a *agent) Receive(frame wire.Frame) error {
	whole, err := a.hear(frame)
	if whole == nil {
		return err
	}
	r := codec.NewReader(whole)
	c := Call{
		Verb: Verb(r.Choice(int(verbsEnd))), Reason: wire.ReadReason(&r),
		Outside: r.Flag(), Wait: r.Flag(), Durable: r.Flag(), QueuePersistence: r.Flag(),
	}
	filtered, id := r.Flag(), ConfirmID(r.Number())
	c.Number, c.Address, c.Name, c.Topic = r.Number(), wire.ReadAddress(&r), defs.Name(r.Bytes()), topic.Pattern(r.Bytes())
	if f := &a.filter; filtered && !a.attachment.waiting {
		c.Filter, f.CorrelationID, f.Fields = f, append(f.CorrelationID[:0], r.Bytes()...), append(f.Fields[:0], r.Bytes()...)
	}
	if c.Message = a.readMessage(&r); r.End() != nil {
		return codec.ErrMalformed
	}
	if a.attachment.application == nil {
		a.attachment.id = id
	}
	if q := a.attachment.q; q.keeper != nil && q.phase < closing && !a.mayUse(a.queueOf(&c)) {
		q.refuse(a, defs.NotAuthorized, 0)
	} else {
		a.attachment.call(&c)
	}
	return nil
}

// queueOf is the queue that a call would use, or nil.
func (a *agent) queueOf(c *Call) *defs.Queue {
	switch q := a.attachment.q; {
	case c.Verb == Get && a.attachment.input != nil:
		return a.attachment.input.def
	case c.Verb == Open || c.Verb == Monitor:
		return cmp.Or(q.table.Model(c.Address.Queue), q.table.Local(c.Address.Queue))
	case c.Verb == Subscribe || c.Verb == Put && c.Message != nil && len(c.Message.Topic) > 0:
		return q.table.Local(defs.StreamQ)
	case c.Verb == Put && c.Address.Queue != "":
		return q.resolve(route.Request{Address: c.Address}).Queue
	}
	return nil
}

// mayUse takes a client's secure channel to have whatever guard the queue demands. A client is not
// told what that is, so the queue manager judges its own certificate for it.
func (a *agent) mayUse(def *defs.Queue) bool {
	if def != nil && def.Authenticator == defs.ByCertificate && !a.attachment.q.keeper.certified() {
		return false
	}
	var v visitor
	if v.peer = a.circuit.Channel.Peer(); v.peer != nil && def != nil {
		v.guard = def.Guard
	}
	return v.mayUse(a.attachment.q, def)
}

// Answer is for the session.
func (a *agent) Answer(answer *Answer) {
	b := codec.AppendNumber(append(a.outgoing[:0], byte(answer.Status), byte(answer.Reason)), int64(answer.Code))
	b = codec.AppendText(codec.AppendNumber(codec.AppendNumber(b, answer.Number), answer.Backouts), answer.Name)
	a.say(appendMessage(b, answer.Message))
}

// Closed is for the channel.
func (a *agent) Closed(wire.Close) {
	if a.attachment.q.phase < closing {
		a.attachment.end()
	}
}
