package client

import (
	"context"
	"encoding/json"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
)

// These need an administrator's credentials.

func inquire[T any](ctx context.Context, c *Client, r calls.Request) (answer T, err error) {
	response, err := c.ask(ctx, r)
	if err == nil {
		err = json.Unmarshal(response.Body, &answer)
	}
	return answer, err
}

// Status gives the queues and channels.
func (c *Client) Status(ctx context.Context) (calls.Report, error) {
	return inquire[calls.Report](ctx, c, calls.Request{Verb: calls.Status})
}

// Definitions are those now in force.
func (c *Client) Definitions(ctx context.Context) (defs.QMgr, error) {
	return inquire[defs.QMgr](ctx, c, calls.Request{Verb: calls.Definitions})
}

// Audit gives the audit trail, the oldest deed first.
func (c *Client) Audit(ctx context.Context) ([]admin.Deed, error) {
	return inquire[[]admin.Deed](ctx, c, calls.Request{Verb: calls.Audit})
}

// Administer gives a command. If it failed, the deed has a Problem. After ErrInDoubt, Audit tells.
func (c *Client) Administer(ctx context.Context, command *admin.Command) (admin.Deed, error) {
	return inquire[admin.Deed](ctx, c, calls.Request{Verb: calls.Administer, Body: admin.Encode(command)})
}

// Requeue moves dead letters from a queue back to where they were to go or, unless it is empty, to an address.
func (c *Client) Requeue(ctx context.Context, queue string, s Selection, to string) (engine.Requeued, error) {
	r := s.request(calls.Requeue, queue)
	r.Body = admin.Encode(calls.Requeuing{To: defs.ParseAddress(to)})
	return inquire[engine.Requeued](ctx, c, r)
}
