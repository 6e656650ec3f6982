package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/message"
)

// Put returns nil once a queue has the message as safe as its storage makes it. It sets the message's ID.
func (c *Client) Put(ctx context.Context, address string, m *message.Message) error {
	return c.BeginPut(ctx, address, m).Wait(ctx)
}

// Pending is a put or a confirm that is under way.
type Pending struct {
	call *call
	err  error
	// gotAt is set for a confirm.
	gotAt time.Time
}

// BeginPut is Put without the wait. Puts are stored in the order in which they were begun, and the
// message may be used again at once.
func (c *Client) BeginPut(ctx context.Context, address string, m *message.Message) (p Pending) {
	switch {
	case m.Size() > defs.MaxMessageSize:
		p.err = &Refusal{Reason: defs.TooLarge}
	case m.Priority > defs.PriorityOf(defs.Levels-1):
		p.err = errors.New("the highest priority is defs.PriorityOf(9)")
	default:
		p.call, p.err = c.begin(ctx, calls.Request{Verb: calls.AssuredPut, Address: defs.ParseAddress(address)}, m)
	}
	return p
}

// Wait gives the outcome. If the context ends first, that is ErrInDoubt, unless it was never sent.
func (p Pending) Wait(ctx context.Context) error {
	if p.err != nil {
		return p.err
	}
	switch err := p.call.wait(ctx); {
	case !errors.Is(err, ErrEmpty):
		return err
	case !p.call.repeated:
		return ErrReturned
	case age(p.gotAt) < calls.LockLife:
		return nil // Only the first confirm can have removed it.
	}
	return fmt.Errorf("%w: %w", ErrInDoubt, errBroken)
}

// Selection says which message a get is for. The zero Selection waits for the next.
type Selection struct {
	// ID, MessageID and CorrelationID must each be the message's, if they are given.
	ID                       message.ID
	MessageID, CorrelationID []byte
	// NoWait has a get end in ErrEmpty rather than wait.
	NoWait bool
}

func (s Selection) request(verb calls.Verb, queue string) calls.Request {
	filter := message.Filter{ID: s.ID, MessageID: s.MessageID, CorrelationID: s.CorrelationID}
	return calls.Request{Verb: verb, Address: defs.ParseAddress(queue), Wait: !s.NoWait, Filter: filter}
}

// Delivery is a message that is locked on its queue until Confirm or Undo. If the client goes away
// for 30 seconds, that is an Undo.
type Delivery struct {
	message.Message
	// Reason and Intended say why a dead letter is one, and where it was to go.
	Reason   defs.Reason
	Intended defs.Address

	client *Client
	gotAt  time.Time
}

// Get gets a message from one of the queue manager's local queues.
func (c *Client) Get(ctx context.Context, queue string, s Selection) (*Delivery, error) {
	return c.BeginGet(ctx, queue, s).Wait(ctx)
}

// PendingGet is a get that is under way.
type PendingGet Pending

// BeginGet is Get without the wait. Gets are served in the order in which they were begun.
func (c *Client) BeginGet(ctx context.Context, queue string, s Selection) (p PendingGet) {
	p.call, p.err = c.begin(ctx, s.request(calls.Get, queue), nil)
	return p
}

// Wait gives the message. If the context ends first, the get is cancelled.
func (p PendingGet) Wait(ctx context.Context) (*Delivery, error) {
	if p.err == nil {
		p.err = p.call.wait(ctx)
	}
	if p.err != nil {
		return nil, p.err
	}
	r := &p.call.response
	d := &Delivery{Reason: r.Reason, Intended: r.Intended, client: p.call.client, gotAt: time.Now()}
	return d, d.Decode(r.Body)
}

// Confirm removes the message for good.
func (d *Delivery) Confirm(ctx context.Context) error { return d.BeginConfirm(ctx).Wait(ctx) }

// BeginConfirm is Confirm without the wait.
func (d *Delivery) BeginConfirm(ctx context.Context) Pending {
	p, err := d.client.begin(ctx, calls.Request{Verb: calls.ConfirmGet, Filter: message.Filter{ID: d.ID}}, nil)
	return Pending{p, err, d.gotAt}
}

// Undo puts the message back in its place.
func (d *Delivery) Undo(ctx context.Context) error {
	_, err := d.client.ask(ctx, calls.Request{Verb: calls.Return, Filter: message.Filter{ID: d.ID}})
	return err
}

// Browse yields the messages on a queue, locked ones first, and takes none. It reads a few megabytes
// at a time, so on a long queue that is changing it may miss or repeat some.
func (c *Client) Browse(ctx context.Context, queue string, s Selection) iter.Seq2[engine.Content, error] {
	return func(yield func(engine.Content, error) bool) {
		for request := s.request(calls.Browse, queue); ; {
			var page []engine.Content
			response, err := c.ask(ctx, request)
			if err == nil {
				page, err = calls.ReadItems(response.Body)
			}
			if err != nil {
				yield(engine.Content{}, err)
				return
			}
			for _, content := range page {
				if !yield(content, nil) {
					return
				}
			}
			if request.Number = response.Number; request.Number == 0 {
				return
			}
		}
	}
}
