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

// A client is an application on another machine, whose session has a channel of its own. Each call
// and each answer crosses it. When it breaks the session ends, and a call that had no answer may or
// may not have happened.

// Remote is a caller whose session can break.
type Remote interface {
	Caller
	// Broken says that the session is over, or could not begin.
	Broken()
}

// ClientConfig is what a client's session is made from.
type ClientConfig struct {
	// Name and Host are those of the machine that it runs on.
	Name       defs.Name
	Host       channel.Host
	Pool       *Pool
	Connection *defs.Connection
	ID         ConfirmID
	Caller     Remote
	// Keeper, if set, has the session use a secure channel.
	Keeper channel.Keeper
}

// firstClient keeps the numbers of clients' channels apart from those of connections. An
// application's is always the same, so the listener ends its last channel before it takes the next.
const firstClient = 1 << 30

func isClient(c *channel.Channel) bool { return c.Hello.Connection >= firstClient }

// conversation is one end of a client's circuit.
type conversation struct {
	circuit  channel.Circuit
	incoming []byte
	outgoing []byte
	decoded  message.Message
}

func (c *conversation) say(whole []byte) {
	for c.outgoing = whole; len(whole) > 0; {
		part := whole[:min(len(whole), wire.MaxPart)]
		whole = whole[len(part):]
		channel.Send(c.circuit, wire.Part{Last: len(whole) == 0, Bytes: part})
	}
}

// hear returns a call or an answer once it is whole.
func (c *conversation) hear(frame wire.Frame) (whole []byte, err error) {
	part, err := wire.DecodePart(frame.Body)
	if err != nil || frame.Kind != wire.CallKind || len(c.incoming) > int(2*defs.MaxMessageSize) {
		return nil, codec.ErrMalformed
	}
	if part.Last && len(c.incoming) == 0 {
		return part.Bytes, nil
	}
	if c.incoming = append(c.incoming, part.Bytes...); part.Last {
		whole, c.incoming = c.incoming, nil
	}
	return whole, nil
}

// readMessage reads the message with which a call or an answer may end.
func (c *conversation) readMessage(r *codec.Reader) *message.Message {
	if !r.More() {
		return nil
	}
	if c.decoded.Decode(r.Rest()) != nil {
		r.Fail()
	}
	return &c.decoded
}

func appendMessage(b []byte, m *message.Message) []byte {
	if m == nil {
		return b
	}
	return m.Append(b)
}

// Busy is for the channel, which stays open for as long as the session.
func (*conversation) Busy() bool { return true }

// client is the application's end.
type client struct {
	conversation
	channels channel.Set
	id       ConfirmID
	caller   Remote // nil once it has ended
	answer   Answer
	awaited  awaited
	flushing bool
}

// awaited is what a client knows of the call that it has under way.
type awaited struct{ any, get, wait bool }

// fits reports whether an answer could be that call's. On a channel in the clear, either may have been altered or repeated.
func (a awaited) fits(answer *Answer) bool {
	return a.any && (answer.Message != nil) == (a.get && answer.Status == Done) && (answer.Status != NotFound || a.get && !a.wait)
}

// Dial begins a client's session. It returns nil if there is no way to the queue manager.
func Dial(config ClientConfig) Session {
	c := &client{id: config.ID, caller: config.Caller}
	c.channels = channel.Set{Name: config.Name, Host: config.Host, Owner: (*clientOwner)(c), Buffers: &config.Pool.buffers, SpeaksIBM: true, Keeper: config.Keeper}
	dialled := c.channels.Dial(config.Connection, firstClient+int(config.ID%firstClient), config.Keeper != nil)
	if dialled == nil {
		return nil
	}
	c.circuit = dialled.Begin(c)
	return c
}

func (c *client) Call(call *Call) {
	if c.caller == nil {
		return
	}
	c.awaited = awaited{any: true, get: call.Verb == Get, wait: call.Wait}
	b := c.outgoing[:0]
	b = append(b, byte(call.Verb), byte(call.Reason))
	for _, flag := range [...]bool{call.Outside, call.Wait, call.Durable, call.QueuePersistence, call.Filter != nil} {
		b = codec.AppendFlag(b, flag)
	}
	b = codec.AppendNumber(codec.AppendNumber(b, c.id), call.Number)
	b = codec.AppendText(codec.AppendText(wire.AppendAddress(b, call.Address), call.Name), call.Topic)
	if call.Filter != nil {
		b = codec.AppendText(codec.AppendText(b, call.Filter.CorrelationID), call.Filter.Fields)
	}
	c.say(appendMessage(b, call.Message))
	c.flush()
}

func (c *client) End() {
	c.caller = nil
	c.channels.EndAll()
	c.flush()
}

func (c *client) flush() {
	if !c.flushing {
		c.flushing = true
		c.channels.Flush()
		c.flushing = false
	}
}

// Receive is for the channel.
func (c *client) Receive(frame wire.Frame) error {
	whole, err := c.hear(frame)
	if whole == nil {
		return err
	}
	r := codec.NewReader(whole)
	c.answer = Answer{
		Status: Status(r.Choice(int(statusesEnd))), Reason: wire.ReadReason(&r), Code: defs.Code(r.Number()),
		Number: r.Number(), Backouts: r.Number(), Name: defs.Name(r.Bytes()), Message: c.readMessage(&r),
	}
	if !c.awaited.fits(&c.answer) {
		r.Fail()
	}
	if err = r.End(); err == nil && c.caller != nil {
		c.awaited = awaited{}
		c.flushing = true // the channel is being read, and is flushed when that is done
		c.caller.Answer(&c.answer)
		c.flushing = false
	}
	return err
}

// Closed is for the channel.
func (c *client) Closed(wire.Close) {
	if caller := c.caller; caller != nil {
		c.caller = nil
		c.channels.EndAll()
		caller.Broken()
	}
}

// clientOwner is a client as its channel sees it.
type clientOwner client

func (*clientOwner) Admit(*channel.Channel) bool             { return false }
func (*clientOwner) Established(*channel.Channel)            {}
func (*clientOwner) Ended(*channel.Channel)                  {}
func (*clientOwner) Begun(channel.Circuit, wire.Frame) error { return codec.ErrMalformed }
func (o *clientOwner) Finish()                               { (*client)(o).flush() }

// agent is the queue manager's end.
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
	if v.peer = a.circuit.Channel.Peer; v.peer != nil && def != nil {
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
