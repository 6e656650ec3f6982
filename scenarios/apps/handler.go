package apps

import (
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/sim/clock"
)

// task is what a handler does next, or is waiting for the answer to.
type task uint8

const (
	toOpen task = iota
	toSubscribe
	toGet
	toPut
	toCommit
	toRollBack
	toGiveUp // its queue does not let it get
)

// handler is one worker of a crew.
type handler struct {
	*crew
	line  line
	task  task
	timer *clock.Timer
	// timed says that it waits for its timer, and holding that the run waits with it.
	timed, holding bool
	// hired says that a trigger has started it.
	hired bool
	book  *ledger.Queue

	work
	doubt *work
	onward
	// retried says that the message in hand has been rolled back before.
	retried bool
	failure defs.Reason
}

func (h *handler) step() {
	switch def := h.def; {
	case h.timed:
	case h.task == toOpen:
		h.line.ask(engine.Call{Verb: engine.Open, Address: defs.Address{Queue: h.queue}})
	case h.task == toSubscribe:
		h.subscriber.asked()
		h.line.ask(engine.Call{Verb: engine.Subscribe, Name: h.subscriber.name, Topic: def.Topic, Durable: def.Durable, Filter: &message.Filter{Fields: def.Filter}})
	case h.task == toGet:
		h.line.ask(engine.Call{Verb: engine.Get, Filter: h.filter, Wait: len(h.taken) == 0 && !def.Triggered, Outside: !def.Confirm})
	case h.task == toPut:
		h.put()
	case h.task == toCommit:
		h.line.commit()
	case h.task == toRollBack:
		h.line.ask(engine.Call{Verb: engine.Rollback, Reason: h.failure})
	}
}

func (h *handler) answered(answer *engine.Answer) {
	switch done := answer.Status == engine.Done; {
	case h.task == toPut:
		h.putAnswered(answer)
	case h.task == toCommit && done:
		h.Figures.Commits++
		h.finish(&h.work, true)
		h.task = toGet
	case h.task == toCommit || h.task == toRollBack:
		if h.task == toCommit {
			h.failure = answer.Reason
		}
		h.rolledBack(&h.work, h.failure)
		h.task = toGet
		h.after(h.def.Retry)
	case answer.Status == engine.NotFound && len(h.taken) > 0:
		h.task = toCommit
	case answer.Status == engine.NotFound:
		h.monitor.ended(h)
	case h.line.turnedAway(answer):
	case !done:
		h.task = toGiveUp
	case h.task == toOpen:
		h.opened(answer.Name)
	case h.task == toSubscribe:
		h.subscriber.began(h.now())
		h.task = toGet
	default:
		h.take(answer)
	}
}

func (h *handler) opened(name defs.Name) {
	h.book, h.task, h.reached = h.BookOf(h.server.ID, name), toGet, true
	if h.subscriber != nil && (h.def.Durable || h == &h.handlers[0]) {
		h.task = toSubscribe
	}
	if h.def.Triggered {
		h.Figures.Starts++
	}
	if h.asker != nil {
		h.asker.listening(name)
	}
}

// take begins the work on a message.
func (h *handler) take(answer *engine.Answer) {
	m := answer.Message
	got := taken{Sighting: h.Examine(m), queue: h.book, at: h.now()}
	if h.retried = answer.Backouts > 0; m.Kind.Reports() != 0 && h.asker != nil {
		got.report, got.about = m.Kind, append([]byte(nil), m.MessageID...)
	}
	if h.taken = append(h.taken, got); m.Kind.Made() {
		h.served(false)
		return
	}
	if h.Ledger.Taken(got.Sighting, h.book); !h.filter.Matches(m) {
		h.Ledger.Astray(got.Sighting)
	}
	if !h.def.Confirm {
		h.keep(got)
	}
	h.failure = h.plan(answer, got.Serial())
	service := random.Within(&h.draws, h.def.ServiceTime)
	if service == 0 {
		h.served(true)
		return
	}
	// A message that keeps coming back must not keep the run going.
	if h.after(service); !h.retried {
		h.holding = true
		h.Agenda.Hold()
	}
	h.task = toPut
}

func (h *handler) after(wait time.Duration) {
	if h.timer == nil {
		h.timer = h.World.Clock.NewTimer(h)
	}
	h.timed = true
	h.timer.Set(h.now() + wait)
}

func (h *handler) release() {
	if h.timed = false; h.holding {
		h.holding = false
		h.Agenda.Release()
	}
}

// Fire is the end of a service, a pause or a start.
func (h *handler) Fire() {
	h.release()
	if h.line.wanted = true; h.task == toPut {
		h.served(true)
	}
	h.line.drive()
}

// served chooses what follows a message's service, or one of its puts.
func (h *handler) served(mayFail bool) {
	switch def := h.def; {
	case mayFail && h.failure != defs.OK:
		h.task = toRollBack
	case len(h.pending) > 0:
		h.task = toPut
	case mayFail && h.draws.Happens(def.Fail):
		h.task, h.failure = toRollBack, defs.BackedOut
	case !def.Confirm:
		h.Figures.Commits++ // its get was one
		h.Ledger.Handled(h.taken[0].Sighting, h.now())
		h.reset()
		h.task = toGet
	case int64(len(h.taken)) < def.Batch && !h.retried: // one that has failed before is not made to wait for others
		h.task = toGet
	default:
		h.task = toCommit
	}
}

func (h *handler) broken(inDoubt bool) {
	if h.timed {
		h.timer.Cancel()
		h.release()
	}
	switch h.abandonPuts(); {
	case inDoubt:
		h.Figures.InDoubt++
		h.doubt, h.work = new(h.work), work{}
		h.suspend(h.doubt)
	case len(h.taken) > 0 && h.def.Confirm:
		h.rolledBack(&h.work, defs.BackedOut)
	default:
		h.reset()
	}
	if h.task = toOpen; h.subscriber != nil && !h.def.Durable && h == &h.handlers[0] {
		h.subscriber.ended()
		// Each new life has brokers tell each other, so a link that keeps breaking would keep the run going.
		h.line.wanted = h.now() < h.Agenda.lastPutAt+h.Agenda.Settle || h.Agenda.unfinished > 0 && h.Agenda.duePuts > 0
	}
	if h.asker != nil {
		h.asker.listening("")
	}
}

func (h *handler) settled(outcome engine.Status) {
	switch doubt := h.doubt; outcome {
	case engine.Done:
		h.Figures.Commits++
		h.finish(doubt, true)
	case engine.Undone:
		h.rolledBack(doubt, defs.BackedOut)
	}
	h.doubt = nil
}

func (h *handler) idle() bool { return len(h.taken) == 0 }
