package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/source"
)

// The errors. Unless an error is ErrInDoubt, what was asked for surely did not happen.
var (
	ErrInDoubt     = errors.New("in doubt: it may or may not have happened")
	ErrUnreachable = errors.New("cannot connect")
	ErrClosed      = errors.New("the client is closed")
	ErrEmpty       = errors.New("there is no message")
	// ErrReturned is for a Confirm that came too late.
	ErrReturned = errors.New("the message is no longer held, and may be got again")

	errBroken = errors.New("the connection broke, and the queue manager can no longer tell")
)

// Refusal is the error for a request that the queue manager refused.
type Refusal struct {
	Reason defs.Reason
	// Code is IBM MQ's reason code, if there is one.
	Code   defs.Code
	Detail string
}

func (r *Refusal) Error() string {
	if r.Detail != "" {
		return "refused: " + r.Reason.String() + ": " + source.Printable(r.Detail)
	}
	return "refused: " + r.Reason.String()
}

// call is a request under way. The client's lock guards it until done is closed.
type call struct {
	client *Client
	verb   calls.Verb
	tag    calls.Tag
	id     message.ID
	frame  []byte
	madeAt time.Time
	// abandoned says that nobody waits for it any longer.
	sent, repeated, abandoned bool

	done     chan struct{}
	response calls.Response
	err      error
}

// largestScratch keeps one large message from taking memory for as long as the client lives.
const largestScratch = 64 << 10

// begin sends a request, or has it wait for a connection. A put is given its id here, in the order of sending.
func (c *Client) begin(ctx context.Context, r calls.Request, m *message.Message) (*call, error) {
	if err := c.takeSlot(ctx, r.Verb); err != nil {
		return nil, err
	}
	p := &call{client: c, verb: r.Verb, id: r.Filter.ID, madeAt: time.Now(), done: make(chan struct{})}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.lastTag++
	if p.tag, r.Tag, r.Thread = c.lastTag, c.lastTag, thread; m != nil {
		m.ID = message.ID{Origin: c.session, Serial: int64(p.tag)}
		if p.id, r.Body = m.ID, m.Append(c.scratch[:0]); cap(r.Body) <= largestScratch {
			c.scratch = r.Body
		}
	}
	const overhead = 64
	p.frame = r.Append(make([]byte, 0, len(r.Body)+overhead))
	if c.pending[p.tag] = p; c.life.Err() != nil {
		c.finish(p, ErrClosed)
	} else if c.conn != nil {
		c.send(p)
	}
	return p, nil
}

// needsSlot is false for what must not wait behind gets that wait for it.
func needsSlot(verb calls.Verb) bool {
	return verb != calls.Goodbye && verb != calls.ConfirmGet && verb != calls.Return
}

func (c *Client) takeSlot(ctx context.Context, verb calls.Verb) error {
	if err := ctx.Err(); err != nil || !needsSlot(verb) {
		return err
	}
	select {
	case c.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Client) send(p *call) {
	p.sent = true
	c.conn.Send(p.frame)
}

// repeatable reports whether it does no harm to ask again.
func (p *call) repeatable(forgot bool) bool {
	switch p.verb {
	case calls.AssuredPut:
		return !forgot && !p.abandoned && age(p.madeAt) < calls.ReceiptLife/2
	case calls.Administer, calls.Requeue:
		return false
	}
	return !p.abandoned
}

// age counts the time that the machine was asleep.
func age(since time.Time) time.Duration { return max(time.Since(since), time.Since(since.Round(0))) }

// unanswered is the error for a call that is given up.
func (p *call) unanswered(why error) error {
	changes := p.verb == calls.AssuredPut || p.verb == calls.ConfirmGet || p.verb == calls.Administer || p.verb == calls.Requeue
	if trouble := p.client.trouble; trouble != nil {
		why = fmt.Errorf("%w (%w: %w)", why, ErrUnreachable, trouble)
	}
	if p.sent && changes {
		return fmt.Errorf("%w: %w", ErrInDoubt, why)
	}
	return why
}

func (c *Client) finish(p *call, err error) {
	if delete(c.pending, p.tag); p.verb == calls.ConfirmGet || p.verb == calls.Return {
		delete(c.held, p.id)
	}
	p.err, p.frame = err, nil
	if close(p.done); needsSlot(p.verb) {
		<-c.slots
	}
}

// tell adds a request that needs no answer to those that follow the responses being read.
func (c *Client) tell(verb calls.Verb, id message.ID) {
	c.scratch = (&calls.Request{Verb: verb, Thread: thread, Filter: message.Filter{ID: id}}).Append(c.scratch)
}

func (c *Client) answered(p *call, r *calls.Response) {
	p.response = *r
	p.response.Body = slices.Clone(r.Body)
	var got message.Message
	switch {
	case p.verb == calls.AssuredPut:
		c.tell(calls.Release, p.id)
	case p.verb != calls.Get || r.Status != engine.Done || got.Decode(r.Body) != nil:
	case p.abandoned:
		c.tell(calls.Return, got.ID)
	default:
		c.held[got.ID] = true
	}
	switch r.Status {
	case engine.Done:
		c.finish(p, nil)
	case engine.Refused:
		c.finish(p, &Refusal{r.Reason, r.Code, string(r.Body)})
	case engine.InDoubt:
		c.finish(p, fmt.Errorf("%w: the queue manager that it was sent to has lost its memory", ErrInDoubt))
	case engine.Undone:
		c.finish(p, errors.New("it was lost in a restart, and may be put again"))
	default:
		c.finish(p, ErrEmpty)
	}
}

// wait gives the call up if the context ends first.
func (p *call) wait(ctx context.Context) error {
	select {
	case <-p.done:
		return p.err
	default:
	}
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		return p.abandon(ctx.Err())
	}
}

func (p *call) abandon(why error) error {
	c := p.client
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch {
	case c.pending[p.tag] == nil:
		return p.err
	case !p.sent:
		c.finish(p, p.unanswered(why))
	case p.verb == calls.Get && c.conn != nil:
		c.conn.Send((&calls.Request{Verb: calls.Cancel, Number: int64(p.tag)}).Append(nil))
	}
	p.abandoned = true
	return p.unanswered(why)
}

func (c *Client) ask(ctx context.Context, r calls.Request) (*calls.Response, error) {
	p, err := c.begin(ctx, r, nil)
	if err == nil {
		err = p.wait(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &p.response, nil
}
