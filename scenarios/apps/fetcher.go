package apps

import (
	"fmt"
	"strconv"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/topologies"
)

// Fetcher is one worker of a consumer that runs on another queue manager than its queue's, and gets
// along a synchronous route.
type Fetcher struct {
	*Run
	def     *spec.Consumer
	node    *sim.Node
	address defs.Address
	ref     spec.QueueRef
	book    *ledger.Queue
	draws   random.Stream
	timer   *clock.Timer
	confirm engine.ConfirmID
	// queue is nil until it has been opened, after each start of the queue manager.
	queue *engine.RemoteQueue
	state fetcherState
	// asked says that the request which its state calls for has been made.
	asked bool

	sighting           ledger.Sighting
	current, completed message.ID
	// reached says that the queue's owner has ever answered, and refusal is why it last did not.
	reached bool
	refusal defs.Reason
}

type fetcherState uint8

const (
	unstarted fetcherState = iota
	backingOff
	// recovering confirms what it had completed, and undoing then restores the rest.
	recovering
	undoing
	fetching
	working
	worked
	finalising
)

// fetchRetry is how long a fetcher waits after a request that was refused, or is in doubt.
const fetchRetry = 2 * time.Second

// StartFetchers sets a consumer going on one queue manager, for a queue on another.
func (r *Run) StartFetchers(def *spec.Consumer, on topologies.ID, queue spec.QueueRef, book *ledger.Queue, twin int) (fetchers []*Fetcher) {
	node, address := &r.World.Nodes[on], defs.Address{Queue: queue.Name, QMgr: r.World.Nodes[queue.Owner].Name}
	for number := range def.Workers {
		f := &Fetcher{Run: r, def: def, node: node, address: address, ref: queue, book: book}
		f.draws = random.New(r.World.Seed, "consumer", def.Name, book.String(), strconv.Itoa(twin), string(node.Name), strconv.Itoa(number))
		if f.timer = r.World.Clock.NewTimer(f); def.Confirm {
			f.confirm = r.newConfirmID()
		}
		node.AddTenant(f)
		r.Agenda.Hold()
		f.timer.Set(random.Within(&f.draws, def.Start))
		fetchers = append(fetchers, f)
	}
	return fetchers
}

// Fire is its start, or the end of a wait or of a service.
func (f *Fetcher) Fire() {
	if f.state != backingOff {
		f.Agenda.Release()
	}
	if f.state == working {
		f.enter(worked)
	} else {
		f.enter(recovering)
	}
}

// Changed is for the node.
func (f *Fetcher) Changed() {
	if f.node.State() != sim.Down {
		f.step()
		return
	}
	if f.queue = nil; f.state == working {
		f.timer.Cancel()
		f.Agenda.Release()
	}
	if f.state > backingOff {
		f.state, f.asked = recovering, false
	}
}

func (f *Fetcher) enter(state fetcherState) {
	f.state, f.asked = state, false
	f.step()
}

func (f *Fetcher) step() {
	if f.state == worked && f.node.State() != sim.Frozen {
		f.complete()
	}
	if f.asked || f.state <= backingOff || f.state == working || f.node.State() != sim.Up {
		return
	}
	if f.queue == nil {
		f.queue = f.node.Engine().OpenRemote(f.address, f.confirm)
	}
	switch f.asked = true; {
	case f.state == fetching:
		f.queue.Get(nil, true, f)
	case f.completed != (message.ID{}):
		f.queue.ConfirmGet(f.completed, f)
	case f.state == finalising:
		f.enter(fetching)
	default:
		f.state = undoing
		f.queue.Undo(f)
	}
}

func (f *Fetcher) complete() {
	f.Ledger.Handled(f.sighting, f.now())
	if f.state, f.asked = finalising, false; f.confirm != 0 {
		f.got()
		f.completed = f.current
	}
}

// Answer is for the engine.
func (f *Fetcher) Answer(answer *engine.Answer) {
	if answer.Status == engine.Refused || answer.Status == engine.InDoubt {
		f.state, f.refusal = backingOff, answer.Reason
		f.timer.Set(f.now() + fetchRetry)
		return
	}
	switch f.reached, f.completed = true, (message.ID{}); f.state {
	case fetching:
		f.serve(answer.Message)
	case recovering:
		f.enter(undoing)
	default:
		f.enter(fetching)
	}
}

func (f *Fetcher) serve(m *message.Message) {
	if f.sighting, f.current = f.Examine(m), m.ID; f.confirm == 0 {
		f.got()
	}
	f.state = working
	f.Agenda.Hold()
	f.timer.Set(f.now() + random.Within(&f.draws, f.def.ServiceTime))
}

func (f *Fetcher) got() {
	f.Ledger.Got(f.sighting, f.gotFrom(f.node.ID, f.address, f.book, f.sighting), f.now())
}

// gotFrom is the queue that a remote get took a message from. That is not the one which the address
// names if an alias leads it to another, where the message lay.
func (r *Run) gotFrom(on topologies.ID, address defs.Address, named *ledger.Queue, got ledger.Sighting) *ledger.Queue {
	if lay := r.Ledger.LastStoredOn(got); lay != nil && lay != named && lay.Kind != ledger.Transit && r.LeadsTo(on, address, lay) {
		return lay
	}
	return named
}

// Seeking reports whether it has yet to reach its queue, and may still do so.
func (f *Fetcher) Seeking() bool {
	return !f.reached && f.refusal == defs.Unreachable && f.node.State() != sim.Down
}

// Unreached gives a failure for each consumer with a fetcher that never reached its queue. The
// messages that lie there count as delivered, so nothing else would show it. left reports whether any do.
func Unreached(fetchers []*Fetcher, left func(spec.QueueRef) bool) (failures []result.Failure) {
	var last *spec.Consumer
	for _, f := range fetchers {
		if why, note := f.missed(left); why != "" && f.def != last {
			last, failures = f.def, append(failures, result.Failure{
				Check: result.Application, Detail: fmt.Sprintf("the consumer on %s never reached %s: %s", f.node.Name, f.address, why),
				Notes: []string{fmt.Sprintf("It is defined at %s.", f.def.At), note},
			})
		}
	}
	return failures
}

// missed says why it never reached its queue, if it did not.
func (f *Fetcher) missed(left func(spec.QueueRef) bool) (why, note string) {
	switch {
	case !f.reached && f.refusal != defs.OK:
		return f.refusal.String(), "A get needs a route that stores nothing on the way: a sync remote queue, or a connection alone."
	case !f.reached && left(f.ref): // otherwise others did its work, perhaps before it had an answer
		return "it had no answer", "Its own queue manager must be up."
	case f.reached && !f.LeadsTo(f.node.ID, f.address, f.book):
		return "its gets went to another queue", "An alias on the way takes that address elsewhere."
	}
	return "", ""
}
