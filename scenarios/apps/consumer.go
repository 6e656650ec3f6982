package apps

import (
	"strconv"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
)

// consumer is a consumer at work on one queue.
type consumer struct {
	*Run
	def     *spec.Consumer
	node    *sim.Node
	name    defs.Name
	book    *ledger.Queue
	draws   random.Stream
	started bool
	// queue is nil until the consumer has opened it, after each start of the queue manager.
	queue   sim.Input
	workers []worker
}

type workerState uint8

const (
	free    workerState = iota
	getting             // for the answer to a get
	serving             // for the service to end
	served              // for the pause to end
)

type worker struct {
	*consumer
	state    workerState
	timer    *clock.Timer
	confirm  engine.ConfirmID
	sighting ledger.Sighting
	current  message.ID
	// completed is the last message served, until its confirm is answered.
	completed message.ID
}

// StartConsumer sets a consumer going on one of its queues. twin counts the earlier consumers of
// that queue with the same name.
func (r *Run) StartConsumer(def *spec.Consumer, queue spec.QueueRef, book *ledger.Queue, twin int) {
	c := &consumer{Run: r, def: def, node: &r.World.Nodes[queue.Owner], name: queue.Name, book: book}
	c.draws = random.New(r.World.Seed, "consumer", def.Name, book.String(), strconv.Itoa(twin))
	c.workers = make([]worker, def.Workers)
	for i := range c.workers {
		if c.workers[i].consumer = c; def.Confirm {
			c.workers[i].confirm = r.newConfirmID()
		}
	}
	c.node.AddTenant(c)
	r.Agenda.Hold()
	r.World.Clock.NewTimer(c).Set(random.Within(&c.draws, def.Start))
}

// Fire is the consumer's start.
func (c *consumer) Fire() {
	c.started = true
	c.Agenda.Release()
	c.Changed()
}

// Changed is for the node.
func (c *consumer) Changed() {
	state := c.node.State()
	if state == sim.Up && c.started && c.queue == nil {
		c.open()
	}
	for i := range c.workers {
		if state == sim.Down {
			c.workers[i].interrupt()
		} else {
			c.workers[i].step()
		}
	}
	if state == sim.Down {
		c.queue = nil
	}
}

// open confirms what the workers had completed, and undoes the rest.
func (c *consumer) open() {
	qm := c.node.Calls()
	for i := range c.workers {
		if w := &c.workers[i]; w.confirm != 0 {
			if w.completed != (message.ID{}) {
				qm.ConfirmGet(w.confirm, w.completed, (*confirmer)(w))
			}
			qm.Undo(w.confirm, nil)
		}
	}
	c.queue = qm.Input(c.name)
}

func (w *worker) interrupt() {
	if w.state == serving {
		w.timer.Cancel()
		w.Agenda.Release()
	}
	w.state = free
}

func (w *worker) step() {
	state := w.node.State()
	if w.state == served && state != sim.Frozen {
		w.complete()
	}
	if w.state == free && state == sim.Up && w.queue != nil {
		w.state = getting
		w.queue.Get(engine.Selection{Confirm: w.confirm, Wait: true}, w)
	}
}

// Answer is for the engine.
func (w *worker) Answer(answer *engine.Answer) {
	if answer.Status == engine.Refused {
		return // gets are disabled, and it waits for them in vain
	}
	w.sighting, w.current = w.Examine(answer.Message), answer.Message.ID
	if w.confirm == 0 {
		w.Ledger.Got(w.sighting, w.book, w.now())
	}
	service := random.Within(&w.draws, w.def.ServiceTime)
	if service == 0 || answer.Message.Kind.Made() { // events may never end, and must not keep the run going
		w.state = served
		w.step()
		return
	}
	if w.timer == nil {
		w.timer = w.World.Clock.NewTimer(w)
	}
	w.state = serving
	w.Agenda.Hold()
	w.timer.Set(w.now() + service)
}

// Fire is the end of a service.
func (w *worker) Fire() {
	w.state = served
	w.Agenda.Release()
	w.step()
}

func (w *worker) complete() {
	w.state = free
	w.Ledger.Handled(w.sighting, w.now())
	if w.confirm != 0 {
		w.Ledger.Got(w.sighting, w.book, w.now())
		w.completed = w.current
		// Answers come in order, so this one is in before the next get's.
		w.node.Calls().ConfirmGet(w.confirm, w.completed, (*confirmer)(w))
	}
}

// confirmer takes the answer to a worker's confirm.
type confirmer worker

func (c *confirmer) Answer(*engine.Answer) { c.completed = message.ID{} }
