package hunt

import (
	"cmp"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// shrinker holds the smallest plan so far that fails in the same way as the first did.
type shrinker struct {
	best   *plan
	run    *result.Run
	checks []result.Check
	shrank bool
}

// forgetting are the checks that fail when a queue manager forgets. Which does is a matter of timing.
var forgetting = []result.Check{result.Lost, result.Duplicated, result.Reordered}

func (h *hunter) shrink(first *failure) *Finding {
	s := &shrinker{best: first.plan, run: first.run, checks: []result.Check{first.run.Failures[0].Check}}
	if slices.Contains(forgetting, s.checks[0]) {
		s.checks = forgetting
	}
	for s.shrank = true; s.shrank; {
		s.shrank = false
		s.dropParts()
		s.retime()
		s.fewerMessages()
	}
	s.simplify()
	s.dropParts()
	return newFinding(first.plan, s.best, s.failure(s.run))
}

func (s *shrinker) failure(run *result.Run) *result.Failure {
	if place := slices.IndexFunc(run.Failures, func(f result.Failure) bool { return slices.Contains(s.checks, f.Check) }); place >= 0 {
		return &run.Failures[place]
	}
	return nil
}

// try keeps a change to the best plan if it still fails.
func (s *shrinker) try(change func(p *plan)) bool {
	p := s.best.clone()
	if change(p); slices.ContainsFunc(p.faults, p.strikesNothing) {
		return false
	}
	run, err := scenarios.Run(p.scenario(), p.seed)
	if err != nil || s.failure(run) == nil {
		return false
	}
	s.best, s.run, s.shrank = p, run, true
	return true
}

func (s *shrinker) dropParts() {
	for i := range slices.Backward(s.best.faults) {
		s.try(func(p *plan) { p.faults = slices.Delete(p.faults, i, i+1) })
	}
	for i := len(s.best.flows) - 1; i >= 0 && len(s.best.flows) > 1; i-- {
		s.try(func(p *plan) { p.flows = slices.Delete(p.flows, i, i+1) })
	}
	for i := range slices.Backward(s.best.consumers) {
		// Without a consumer that it needs, a queue would fill, and that is another failure.
		queue := s.best.consumers[i].Queues[0]
		if s.best.patterns == nil && (!s.best.bounded(queue) || !slices.Contains(s.best.targetQueues(), queue)) {
			s.try(func(p *plan) { p.consumers = slices.Delete(p.consumers, i, i+1) })
		}
	}
	if s.best.tuning != (engine.Tuning{}) {
		s.try(func(p *plan) { p.tuning = engine.Tuning{} })
	}
}

// maxRetimings bounds the times that are tried for one fault.
const maxRetimings = 300

// retime looks for a time at which one of the faults does the harm by itself, and for one message.
// Dropping a part moves the delicate moments, so the faults that are left must be aimed anew.
func (s *shrinker) retime() {
	calm := s.best.clone()
	calm.faults = nil
	single := calm.clone()
	for i := range single.flows {
		single.flows[i].Count = 1
	}
	for _, base := range []*plan{single, calm} {
		if len(s.best.faults) > 1 || base.messages() < s.best.messages() {
			for _, fault := range s.best.faults {
				if !fault.Kind.OnLinks() && s.aimAlone(base, fault) {
					return
				}
			}
		}
	}
}

func (s *shrinker) aimAlone(calm *plan, fault faults.Fault) bool {
	var times []time.Duration
	scenarios.Watch(calm.scenario(), calm.seed, func(m sim.Moment) bool {
		if m.Node == fault.QMgrs[0] && m.At >= fault.BackupAt && !slices.Contains(times, m.At+1) {
			times = append(times, m.At+1)
		}
		return len(times) < maxRetimings
	})
	return slices.ContainsFunc(times, func(at time.Duration) bool {
		fault.Start = exactly(at)
		return s.try(func(p *plan) { *p = *calm.with(fault) })
	})
}

func (s *shrinker) fewerMessages() {
	for i := range s.best.flows {
		for step := s.best.flows[i].Count - 1; step > 0; step /= 2 {
			for step < s.best.flows[i].Count && s.try(func(p *plan) { p.flows[i].Count -= step }) {
			}
		}
	}
}

// simplify makes the plan easier to read.
func (s *shrinker) simplify() {
	for i := range s.best.flows {
		s.try(func(p *plan) { p.flows[i].Every = time.Second })
		s.try(func(p *plan) { p.flows[i].Poisson = false })
		s.try(func(p *plan) { p.flows[i].Size = units.Exactly(p.flows[i].Size.High) })
	}
	for i := range s.best.consumers {
		if s.best.patterns == nil {
			s.try(func(p *plan) { p.consumers[i], _ = p.consumerOf(p.consumers[i].Queues[0]) })
		}
	}
	for i := range s.best.faults {
		s.simplifyFault(i)
	}
	s.try(func(p *plan) {
		slices.SortStableFunc(p.faults, func(a, b faults.Fault) int { return cmp.Compare(a.Start.Low, b.Start.Low) })
	})
}

func (s *shrinker) simplifyFault(i int) {
	f := s.best.faults[i]
	if f.Kind == faults.PowerLoss || f.Kind == faults.DiskError {
		s.try(func(p *plan) { p.faults[i].Kind = faults.Crash })
	}
	if f.OneWay {
		s.try(func(p *plan) { p.faults[i].OneWay = false })
	}
	for key := topologies.LinkKeys(1); key <= f.Change.Keys; key <<= 1 {
		if keys := s.best.faults[i].Change.Keys; keys&key != 0 && keys != key {
			s.try(func(p *plan) { p.faults[i].Change.Keys &^= key })
		}
	}
	if f.For != nil && !s.try(func(p *plan) { p.faults[i].For = exactly(time.Second) }) {
		s.round(f.For.Low, func(p *plan, d time.Duration) { p.faults[i].For = exactly(max(d, 1)) })
	}
	s.round(f.Start.Low, func(p *plan, d time.Duration) { p.faults[i].Start = exactly(max(d, f.BackupAt)) })
}

// round finds the roundest time near d that will do.
func (s *shrinker) round(d time.Duration, set func(p *plan, d time.Duration)) {
	for unit := time.Second; unit > 1 && d%unit != 0; unit /= 10 {
		for _, near := range []time.Duration{d.Truncate(unit) + unit, d.Truncate(unit)} {
			if s.try(func(p *plan) { set(p, near) }) {
				return
			}
		}
	}
}
