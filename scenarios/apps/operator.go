package apps

import (
	"slices"
	"strconv"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/topologies"
)

// Operators send a scenario's admin messages, with assured puts, and take the replies.
type Operators struct {
	*Run
	// Defs are the tables that they have been given, and Errands the messages, in the same order.
	Defs    []*spec.Admin
	Errands []*Errand

	desks    map[topologies.ID]*desk
	couriers map[topologies.Pair]*courier
}

// Errand is one admin message, and what its sender has learnt of it.
type Errand struct {
	// Table is its place in Defs.
	Table  int
	Target topologies.ID
	// Key is its correlation id.
	Key   []byte
	DueAt time.Duration
	// Refusal is the answer to its last put, if that was refused.
	Refusal   defs.Reason
	Reply     *admin.Reply
	RepliedAt time.Duration
	// Replies are the ids of the replies.
	Replies []message.ID
	// Astray is the queue manager that it came to, if that is not its target.
	Astray defs.Name

	over bool
}

// Send schedules a table's messages, whose times count from now.
func (o *Operators) Send(def *spec.Admin) {
	if o.desks == nil {
		o.desks, o.couriers = map[topologies.ID]*desk{}, map[topologies.Pair]*courier{}
	}
	for _, target := range def.Targets {
		draws := random.New(o.World.Seed, "admin", def.Name, def.Command.String(), string(o.World.Nodes[target].Name))
		e := &Errand{Table: len(o.Defs), Target: target, Key: strconv.AppendInt(nil, int64(len(o.Errands)), 10), DueAt: o.now() + random.Within(&draws, def.Start)}
		c := o.courierFor(topologies.Pair{def.Sender(target), target})
		o.Errands = append(o.Errands, e)
		o.Agenda.Hold()
		o.Agenda.errands++
		o.World.Clock.NewTimer(clock.Func(func() {
			o.Agenda.Release()
			c.due.Push(e)
			c.desk.Changed()
			c.step()
		})).Set(e.DueAt)
	}
	o.Defs = append(o.Defs, def)
}

// CameTo notes a message on a queue manager's queue for commands. A reply does not say who made it.
func (o *Operators) CameTo(qmgr defs.Name, m *message.Message) {
	if e := o.errandOf(m); e != nil && admin.IsBody(m.Body) && o.World.Nodes[e.Target].Name != qmgr {
		e.Astray = qmgr
	}
}

func (o *Operators) errandOf(m *message.Message) *Errand {
	if number, err := strconv.Atoi(string(m.CorrelationID)); err == nil && number >= 0 && number < len(o.Errands) {
		return o.Errands[number]
	}
	return nil
}

func (o *Operators) end(e *Errand) {
	if !e.over {
		e.over = true
		o.Agenda.errands--
	}
}

func (o *Operators) courierFor(ends topologies.Pair) *courier {
	node := &o.World.Nodes[ends[0]]
	if o.desks[node.ID] == nil {
		o.desks[node.ID] = &desk{Operators: o, node: node, confirm: o.newConfirmID()}
		node.AddTenant(o.desks[node.ID])
	}
	if o.couriers[ends] == nil {
		c := &courier{desk: o.desks[node.ID], confirm: o.newConfirmID()}
		o.couriers[ends], c.timer = c, o.World.Clock.NewTimer(c)
		node.AddTenant(c)
	}
	return o.couriers[ends]
}

// courier puts the messages from one queue manager to another, one at a time and in order.
type courier struct {
	desk    *desk
	due     collections.FIFO[*Errand]
	timer   *clock.Timer
	confirm engine.ConfirmID
	id      message.ID
	// state is one of due, putting, unsettled, confirming and resting.
	state sourceState
}

// adminRetry is how long a courier waits after a refusal that may pass.
const adminRetry = 5 * time.Second

func (c *courier) step() {
	node := c.desk.node
	switch {
	case node.State() != sim.Up || c.due.Len() == 0:
	case c.state == unsettled:
		c.state = confirming
		node.Calls().ConfirmPut(c.confirm, c.id, c)
	case c.state <= due:
		e := *c.due.At(0)
		target := &c.desk.World.Nodes[e.Target]
		requests, _ := admin.Queues(&target.Defs)
		_, replies := admin.Queues(&node.Defs)
		m := c.desk.Defs[e.Table].Command.Message(defs.Address{Queue: replies, QMgr: node.Name}, e.Key)
		if c.id == (message.ID{}) {
			c.id = node.Calls().NewID()
		}
		c.state, m.ID = putting, c.id
		node.Calls().Put(defs.Address{Queue: requests, QMgr: target.Name}, m, c.confirm, c)
	}
}

// Changed is for the node.
func (c *courier) Changed() {
	if down := c.desk.node.State() == sim.Down; down && c.state == putting {
		c.state = due
	} else if down && c.state == confirming {
		c.state = unsettled
	}
	c.step()
}

// Fire ends a rest.
func (c *courier) Fire() {
	c.state = due
	c.step()
}

// Answer is for the engine.
func (c *courier) Answer(answer *engine.Answer) {
	e, status, reason := *c.due.At(0), answer.Status, answer.Reason
	if c.state == confirming {
		c.desk.node.Calls().Release(c.confirm, c.id)
	}
	switch e.Refusal = defs.OK; {
	case status == engine.Done && c.state == putting:
		c.state = unsettled
	case status == engine.Undone:
		c.state = due
	case status == engine.Refused && (reason == defs.Unreachable || reason == defs.QueueFull || reason == defs.DiskFull):
		c.state, e.Refusal = resting, reason
		c.timer.Set(c.desk.now() + adminRetry)
	default:
		if c.state, c.id = due, (message.ID{}); status == engine.Refused {
			e.Refusal = reason
			c.desk.end(e)
		}
		c.due.Pop()
	}
	c.step()
}

// desk takes the replies that come to one queue manager.
type desk struct {
	*Operators
	node    *sim.Node
	confirm engine.ConfirmID
	// asking says that this life of the queue manager has a request of its own, and getting that it is a get.
	asking, getting bool
}

var replies = &message.Filter{MessageID: []byte(admin.ReplyID)}

// Changed is for the node. A reply that it sees again after a restart has the same id.
func (d *desk) Changed() {
	switch state := d.node.State(); {
	case state == sim.Down:
		d.asking, d.getting = false, false
	case state == sim.Up && !d.asking:
		d.asking = true
		d.node.Calls().Undo(d.confirm, d)
	}
}

// Answer is for the engine.
func (d *desk) Answer(answer *engine.Answer) {
	qm := d.node.Calls()
	if d.getting = !d.getting; d.getting {
		_, queue := admin.Queues(&d.node.Defs)
		qm.Input(queue).Get(engine.Selection{Filter: replies, Confirm: d.confirm, Wait: true}, d)
	} else if m := answer.Message; m != nil {
		d.note(m)
		qm.ConfirmGet(d.confirm, m.ID, d)
	}
}

func (d *desk) note(m *message.Message) {
	e := d.errandOf(m)
	reply, unreadable := admin.Read[admin.Reply](m.Body)
	if e == nil || unreadable != nil {
		return
	}
	if e.Reply == nil {
		e.Reply, e.RepliedAt = reply, d.now()
	}
	if d.end(e); !slices.Contains(e.Replies, m.ID) {
		e.Replies = append(e.Replies, m.ID)
	}
}
