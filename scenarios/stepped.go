package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/sim/clock"
)

// Stepped is a run whose clock its caller moves. Only Finish judges it, and that plays it to its end.
type Stepped struct {
	run *run
	// barred is why it takes no calls, if it does not.
	barred error
}

var (
	errOver   = errors.New("the simulation is over")
	errNested = errors.New("an application cannot control the simulation that it runs in")
)

// Start returns a run at time 0.
func Start(scenario *spec.Scenario, seed random.Seed) *Stepped {
	return &Stepped{run: newRun(scenario, seed)}
}

// Now is the simulated time.
func (s *Stepped) Now() time.Duration { return s.run.now() }

func (s *Stepped) refusal() error { return cmp.Or(s.barred, s.run.apps.Err) }

// Advance plays the run for a while, during which it does not end.
func (s *Stepped) Advance(d time.Duration) error {
	r := s.run
	if err := s.refusal(); err != nil {
		return err
	}
	if d < 0 || d > units.MaxDuration-r.now() {
		return fmt.Errorf("cannot advance by %v: the clock goes only forward, and for 10 years at most", d)
	}
	s.barred = errNested
	r.agenda.Hold()
	timer := r.clock.NewTimer(clock.Func(r.agenda.Release))
	// The second round is for what was set, meanwhile, to happen at the very end.
	for round, end := 0, r.now()+d; round < 2; round++ {
		for timer.Set(end); r.apps.Err == nil && timer.IsSet(); {
			r.clock.Step()
		}
		r.agenda.Hold()
	}
	r.agenda.Release()
	timer.Cancel()
	if s.barred = nil; r.apps.Err != nil {
		r.killPrograms()
	}
	return r.apps.Err
}

// Inject adds a single fault, whose times count from now.
func (s *Stepped) Inject(fault faults.Fault) error {
	if err := s.refusal(); err != nil {
		return err
	}
	fault.Name = cmp.Or(fault.Name, fmt.Sprintf("injected-%d", len(s.run.faults.Tables)-len(s.run.scenario.Faults)+1))
	s.run.faults.Add(&fault)
	return s.Advance(0)
}

// Send adds admin messages, whose times count from now.
func (s *Stepped) Send(def spec.Admin) error {
	if err := s.refusal(); err != nil {
		return err
	}
	if r := s.run; !r.scenario.SettleGiven {
		r.agenda.Settle = max(r.agenda.Settle, spec.SettleFor(def.Command.LongestWait()))
	}
	s.run.operators.Send(&def)
	return s.Advance(0)
}

// Depth is how many messages lie on the queues with a name and an owner.
func (s *Stepped) Depth(address defs.Address) (depth int64, err error) {
	id, found := s.run.scenario.Topology.Find(address.QMgr)
	if !found {
		return 0, fmt.Errorf("%s names no queue manager; write Queue@QueueManager", source.Quote(address.String()))
	}
	w := &s.run.watches[id]
	qm, err := w.inspect()
	if err != nil {
		return 0, err
	}
	if local := qm.Table().Local(address.Queue); local != nil {
		address.Queue = local.Name
	} else if !defines(qm.Table().Whole(), address.Queue) {
		return 0, fmt.Errorf("%s matches no queue", source.Quote(address.String()))
	}
	for content := range qm.Contents() {
		if content.Queue.Name == address.Queue {
			depth++
		}
	}
	return depth, nil
}

func defines(qmgr *defs.QMgr, name defs.Name) bool {
	return slices.ContainsFunc(qmgr.Queues, func(queue defs.Queue) bool { return queue.Name == name })
}

// Finish plays the run to its end, and judges it.
func (s *Stepped) Finish() (*result.Run, error) {
	r, ending := s.run, result.Drained
	if s.barred != nil {
		return nil, s.barred
	}
	if s.barred = errNested; !r.agenda.Finished() || !r.drained() {
		ending = r.play()
	}
	s.barred = errOver
	return r.conclude(ending)
}

// Close gives the run up.
func (s *Stepped) Close() {
	if s.barred == nil {
		s.barred = errOver
		s.run.killPrograms()
	}
}
