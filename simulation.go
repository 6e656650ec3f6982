package mqesim

import (
	"maps"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
)

// Simulation is one run, whose clock its caller moves. It has no verdict until Finish has played it
// to its end. It is for one goroutine at a time.
type Simulation struct {
	scenario *Scenario
	run      *scenarios.Stepped
}

// Start begins a run at time 0. End it with Finish or Close.
func (s *Scenario) Start(seed uint64) (*Simulation, error) {
	if err := s.runnable(); err != nil {
		return nil, err
	}
	own := s.inGo()
	return &Simulation{own, scenarios.Start(own.spec, random.Seed(seed))}, nil
}

// Now is the simulated time since the start.
func (s *Simulation) Now() time.Duration { return s.run.Now() }

// Advance moves the clock on, and plays all that happens meanwhile.
func (s *Simulation) Advance(d time.Duration) error { return s.run.Advance(d) }

// Inject strikes a fault that has the keys of a [[fault]] table, less every. It strikes at once,
// unless it has the key at, which counts from now.
func (s *Simulation) Inject(fault Keys) error {
	keys := Keys{"at": 0}
	maps.Copy(keys, fault)
	read, err := readKeys(keys, caller(), s.scenario.spec.ReadFault)
	if err != nil {
		return err
	}
	return s.run.Inject(read)
}

// Admin sends the admin message that has the keys of an [[admin]] table. It is put at once, unless
// it has the key at, which counts from now. Its outcome is in the result, and judged with the rest.
func (s *Simulation) Admin(command Keys) error {
	read, err := readKeys(command, caller(), s.scenario.spec.ReadAdmin)
	if err != nil {
		return err
	}
	return s.run.Send(read)
}

// Depth is how many messages lie on a queue, given as Name@Owner. If its queue manager is down,
// it is what a restart would find.
func (s *Simulation) Depth(queue string) (int64, error) { return s.run.Depth(defs.ParseAddress(queue)) }

// Finish plays the rest of the run, and judges all of it.
func (s *Simulation) Finish() (*Result, error) {
	run, err := s.run.Finish()
	if err != nil {
		return nil, err
	}
	all := []*Scenario{s.scenario}
	return &Result{*scenarios.Sum(specsOf(all), []result.Run{*run}), all}, nil
}

// Close gives up a run with no verdict, and ends its applications. After Finish it does nothing.
func (s *Simulation) Close() { s.run.Close() }
