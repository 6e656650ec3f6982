package engine

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
)

// Output is an address that is open for puts at an IBM MQ queue manager. Under DEFBIND(OPEN) they
// all go to one instance of a cluster queue. It lasts as long as its QueueManager.
type Output struct {
	q *QueueManager
	// QueuePersistence has DEFPSIST decide whether each message is persistent.
	QueuePersistence bool

	candidates []route.Candidate
	// balancer is nil until it has had a choice to make.
	balancer *route.Balancer
}

// OpenOutput opens an address at an IBM MQ queue manager. If it leads nowhere, each put is refused.
func (q *QueueManager) OpenOutput(address defs.Address) *Output {
	return q.output(address, route.FromApplication)
}

func (q *QueueManager) output(address defs.Address, arrival route.Arrival) *Output {
	return &Output{q: q, candidates: q.table.Resolve(nil, route.Request{Self: q.name(), Address: address, Arrival: arrival})}
}

// Put is like QueueManager.Put.
func (o *Output) Put(m *message.Message, confirm ConfirmID, caller Caller) {
	q := o.q
	if q.phase >= closing {
		return
	}
	own := *m
	p, why := o.storing(&own)
	q.put(&destination{reason: why.reason, code: why.code, place: p}, &own, confirm, caller)
	m.ID = own.ID
	q.finish()
}

// storing is the place for the next message, which it fills in.
func (o *Output) storing(m *message.Message) (*place, refusal) {
	c := o.choose()
	if c.Action != route.Refuse {
		o.fillIn(m, &c)
	}
	return o.q.admit(&c, m, 0)
}

// fillIn gives a message what its application left to the definitions.
func (o *Output) fillIn(m *message.Message, c *route.Candidate) {
	opened := c.Opened()
	if m.Priority = cmp.Or(m.Priority, defs.PriorityOf(opened.Priority)); o.QueuePersistence {
		m.NonPersistent = !opened.Persistent
	}
	if len(m.ReplyTo) > 0 {
		m.ReplyTo = []byte(o.q.table.ReplyTo(defs.ParseAddress(string(m.ReplyTo))).String())
	}
}

// choose picks the way for the next message.
func (o *Output) choose() route.Candidate {
	c := o.candidates[0]
	if len(o.candidates) > 1 {
		c = o.balance()
		if c.IBM.Bound() {
			o.balancer = nil
			owner := c.IBM.Instance.Channel.Peer
			o.candidates = slices.DeleteFunc(o.candidates, func(other route.Candidate) bool { return other.IBM.Instance.Channel.Peer != owner })
		}
	}
	if c.IBM.Instance != nil {
		o.q.ibm.usage.Chosen(c.IBM.Instance.Channel)
	}
	return c
}

// balance runs the workload algorithm.
func (o *Output) balance() route.Candidate {
	if len(o.candidates) == 1 {
		return o.candidates[0]
	}
	if o.balancer == nil {
		o.balancer = route.NewBalancer(o.candidates, o.q.ibm.usage, o.q.table.Defs.IBM.RecentChannels)
	}
	return o.balancer.Choose()
}

func (q *QueueManager) stateOf(c *route.Channel) route.State {
	if s := q.ibm.senders.Get(c); s != nil {
		return s.state
	} else if q.stopped(c) {
		return route.Stopped
	}
	return route.Inactive
}
