package apps

import (
	"fmt"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
)

// Program is a user's own code at work.
type Program struct {
	*Run
	def *spec.Program
	// Book is the ledger's part for what it puts.
	Book     ledger.Flow
	consume  func(spec.QueueRef) *ledger.Queue
	tenants  []*tenant
	messages int64 // put or got
	calls    int64
}

// tenant is a program on one queue manager, through all its restarts.
type tenant struct {
	*Program
	node  *sim.Node
	timer *clock.Timer
	// process is nil between lives.
	process *process
	// busy says that it has neither returned nor settled down to wait for a message.
	busy, returned bool
	err            error
	memory         map[string]string

	confirm engine.ConfirmID
	book    ledger.Source
	streams map[defs.Address]*ledger.Stream
	queues  map[spec.QueueRef]*ledger.Queue
	// elsewhere are the queues of other queue managers that it has got from.
	elsewhere collections.Table[defs.Address, defs.Address]
	puts      map[putKey]*put
	gets      map[string]get // the last with each key
	// These are what is not yet final, by key.
	heldPuts map[string][]*put
	heldGets map[string][]get
}

// StartProgram sets a program going on each of its queue managers. consume is told of each queue
// that it gets from.
func (r *Run) StartProgram(def *spec.Program, consume func(spec.QueueRef) *ledger.Queue) *Program {
	p := &Program{Run: r, def: def, Book: ledger.Flow{Name: def.Name, Confirm: true}, consume: consume}
	for place, id := range def.Sources {
		t := &tenant{
			Program: p, node: &r.World.Nodes[id], confirm: r.newConfirmID(), memory: map[string]string{},
			streams: map[defs.Address]*ledger.Stream{}, queues: map[spec.QueueRef]*ledger.Queue{},
			puts: map[putKey]*put{}, gets: map[string]get{}, heldPuts: map[string][]*put{}, heldGets: map[string][]get{},
		}
		t.book, t.timer = ledger.Source{Flow: &p.Book, QMgr: string(t.node.Name), Place: place}, r.World.Clock.NewTimer(t)
		t.setBusy(true)
		t.node.AddTenant(t)
		p.tenants = append(p.tenants, t)
	}
	return p
}

func (p *Program) String() string { return fmt.Sprintf("application %q (%s)", p.def.Name, p.def.At) }

// setBusy keeps the run from ending as drained. It may still stall, so a program that polls cannot
// keep it going for ever.
func (t *tenant) setBusy(busy bool) {
	switch {
	case busy && !t.busy:
		t.Agenda.unfinished++
	case t.busy && !busy:
		t.Agenda.unfinished--
	}
	t.busy = busy
}

// Changed is for the node.
func (t *tenant) Changed() {
	switch state := t.node.State(); {
	case t.returned:
	case state == sim.Down:
		t.kill()
	case state == sim.Up && (t.process == nil || t.process.due):
		t.wakeIn(0)
	}
}

// Fire lets the program go on, or starts it, unless its queue manager takes no requests.
func (t *tenant) Fire() {
	if t.process == nil {
		t.process = &process{tenant: t}
	}
	if t.process.due = t.node.State() != sim.Up; !t.process.due {
		t.process.resume()
	}
}

func (t *tenant) kill() {
	t.timer.Cancel()
	if t.process != nil {
		t.process.kill()
		t.process = nil
	}
}

// Kill ends the program's goroutines.
func (p *Program) Kill() {
	for _, t := range p.tenants {
		t.kill()
	}
}

// Failures says what is wrong with the program at the end of a run, on the first queue manager where anything is.
func (p *Program) Failures() []result.Failure {
	for _, t := range p.tenants {
		if what, advice := t.complaint(); what != "" {
			return p.failure("on "+string(t.node.Name)+" "+what, advice)
		}
	}
	if p.messages == 0 {
		return p.failure("neither put nor got a message", "So it tested nothing.")
	}
	return nil
}

func (p *Program) failure(what, advice string) []result.Failure {
	return []result.Failure{{
		Check: result.Application, Detail: fmt.Sprintf("application %q %s", p.def.Name, what),
		Notes: []string{fmt.Sprintf("It was attached at %s.", p.def.At), advice},
	}}
}

func (t *tenant) complaint() (what, advice string) {
	switch {
	case t.err != nil:
		return "returned an error: " + t.err.Error(), "An application that has returned is not started again."
	case t.busy:
		return "had not finished when the run stalled", fmt.Sprintf(
			"It must return, or wait in Get, within settle (%s) of the last progress; its queue manager must be up for that.", units.FormatDuration(t.Agenda.Settle))
	case len(t.heldGets) > 0 && t.node.State() == sim.Up:
		return "left a message locked", "Every get needs a Confirm or an Undo, also after a restart."
	}
	return "", ""
}
