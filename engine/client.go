package engine

import (
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/wire"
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
	return a.any && answer.Status != Undone &&
		(answer.Message != nil) == (a.get && answer.Status == Done) && (answer.Status != NotFound || a.get && !a.wait)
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
