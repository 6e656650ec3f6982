// Package scenarios runs a scenario on the simulator, and judges it.
//
// run.go wires a run up, watch.go passes what its engines report to the ledger, ending.go plays it
// until it is drained or has stalled, and collect.go reads the queues and asks for the verdict.
package scenarios

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/collector"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/apps"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/verdict"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// run is one scenario with one seed.
type run struct {
	clock  *clock.Clock
	agenda apps.Agenda
	// calms counts the ends of faults, and calmAt is the time of the last.
	calms  int64
	calmAt time.Duration
	// recovering is set while a queue manager reads its disk, which is no progress.
	recovering bool
	ledger     ledger.Ledger
	relays     []string // scratch

	scenario  *spec.Scenario
	world     *sim.World
	apps      apps.Run
	flows     []*apps.Flow
	programs  []*apps.Program
	services  []*apps.Service // by consumer; nil for a plain one
	alerts    collections.Table[result.Alert, *result.Alert]
	fetchers  []*apps.Fetcher
	operators apps.Operators
	// errandsLeft says where admin messages lie at the end, by their keys.
	errandsLeft map[string]string
	faults      *faults.Schedule
	watches     []nodeWatch
	damage      []verdict.Damage

	destinations destinations
	stallTimer   *clock.Timer
	stopped      bool
	// lastBusy is the queue manager that was last found to have work left.
	lastBusy collections.Cursor
	// lastSeeking is the fetcher that was last found to be trying for its queue.
	lastSeeking collections.Cursor
	// restless says that it was a consumer that was last found to.
	restless bool
	// watchDepth, if set, gives what is to be told of each change in the depth of a queue.
	watchDepth func(owner topologies.ID, queue defs.Name) (changed func(by int64))
}

// Run runs a scenario once. An error says that there is no result, not that the run failed.
func Run(scenario *spec.Scenario, seed random.Seed) (*result.Run, error) {
	r := newRun(scenario, seed)
	return r.conclude(r.play())
}

func (r *run) conclude(ending result.Ending) (*result.Run, error) {
	if r.killPrograms(); r.apps.Err != nil {
		return nil, r.apps.Err
	}
	return r.judge(ending), nil
}

// Watch plays a scenario as Run would, and shows each moment until see returns false. It judges nothing.
func Watch(scenario *spec.Scenario, seed random.Seed, see func(sim.Moment) (goOn bool)) {
	r := newRun(scenario, seed)
	r.world.Watch(func(m sim.Moment) { r.stopped = r.stopped || !see(m) })
	r.play()
}

// newRun gives each tap the run before anything is set going.
func newRun(scenario *spec.Scenario, seed random.Seed, taps ...func(*run)) *run {
	collector.BeforeRun()
	world := sim.New(scenario.Topology, seed)
	if world.Tuning = scenario.Tuning; scenario.Secure() {
		world.Secure()
	}
	if scenario.Protected() {
		world.Protect()
	}
	r := &run{scenario: scenario, world: world, clock: world.Clock, destinations: destinations{walker: analysis.NewWalker(scenario.Topology)}}
	r.agenda = apps.Agenda{Clock: r.clock, Settle: scenario.Settle}
	r.apps = apps.Run{World: world, Ledger: &r.ledger, Agenda: &r.agenda, BookOf: r.bookOf, LeadsTo: r.destinations.leadsTo, Find: r.destinations.find, Compresses: scenario.Compresses()}
	for i := range scenario.Rules {
		r.apps.Install(&scenario.Rules[i])
	}
	r.watches = make([]nodeWatch, len(world.Nodes))
	for id := range r.watches {
		r.watches[id] = nodeWatch{run: r, node: &world.Nodes[id]}
	}
	for _, tap := range taps {
		tap(r)
	}
	// At time 0 faults come first, then the queue managers' start, then the applications'.
	r.faults = faults.Plan(world, faultAgenda{&r.agenda, r}, scenario.Faults)
	r.clock.NewTimer(clock.Func(r.startNodes)).Set(0)
	r.operators.Run, r.ledger.Aside = &r.apps, admin.IsBody
	for i := range scenario.Admins {
		r.operators.Send(&scenario.Admins[i])
	}
	r.apps.AddSubscriptions()
	r.startConsumers()
	for i := range scenario.Flows {
		r.flows = append(r.flows, r.apps.StartFlow(&scenario.Flows[i]))
	}
	for i := range scenario.Programs {
		r.programs = append(r.programs, r.apps.StartProgram(&scenario.Programs[i], r.consume))
	}
	r.stallTimer = r.clock.NewTimer(clock.Func(r.checkStall))
	r.checkStall()
	return r
}

func (r *run) now() time.Duration { return r.clock.Now() }

func (r *run) startNodes() {
	for id := range r.watches {
		r.world.Nodes[id].Start(&r.watches[id])
	}
}

func (r *run) startConsumers() {
	type twin struct {
		name  string
		queue spec.QueueRef
	}
	twins := map[twin]int{}
	r.services = make([]*apps.Service, len(r.scenario.Consumers))
	for i := range r.scenario.Consumers {
		def := &r.scenario.Consumers[i]
		if def.Sessions {
			r.services[i] = r.apps.StartService(def)
			continue
		}
		for _, ref := range def.Queues {
			book, earlier := r.consume(ref), twins[twin{def.Name, ref}]
			if len(def.On) == 0 || slices.Contains(def.On, ref.Owner) {
				r.apps.StartConsumer(def, ref, book, earlier)
			}
			for _, on := range def.On {
				if on != ref.Owner {
					r.fetchers = append(r.fetchers, r.apps.StartFetchers(def, on, ref, book, earlier)...)
				}
			}
			twins[twin{def.Name, ref}]++
		}
	}
}

// consume notes that the run is not drained until a queue is empty, and gives its part of the ledger.
func (r *run) consume(ref spec.QueueRef) *ledger.Queue {
	r.watches[ref.Owner].consumed = append(r.watches[ref.Owner].consumed, ref.Name)
	return r.bookOf(ref.Owner, ref.Name)
}

func (r *run) killPrograms() {
	for _, program := range r.programs {
		program.Kill()
	}
}

// faultAgenda is the run as its faults see it.
type faultAgenda struct {
	*apps.Agenda
	run *run
}

func (a faultAgenda) FaultEnded() { a.run.calms, a.run.calmAt = a.run.calms+1, a.run.now() }

func (a faultAgenda) Strike(application string, machine topologies.ID, kind faults.Kind, hits *int64) (end func()) {
	return a.run.apps.Strike(application, machine, kind, hits)
}
