package hunt

import (
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/scenarios"
)

// tally counts the trials that passed.
type tally struct {
	trials, messages int64
	kinds            [faults.Kinds]FaultCount
}

func (t *tally) try(p *plan) *failure {
	run, err := scenarios.Run(p.scenario(), p.seed)
	if err != nil || !run.Passed {
		return &failure{p, run, err}
	}
	if p.rehearsal {
		return nil
	}
	t.trials++
	for _, flow := range run.Flows {
		t.messages += flow.Sent
	}
	for i, fault := range run.Faults {
		count := &t.kinds[p.faults[i].Kind]
		count.Fired, count.Hits = count.Fired+fault.Fired, count.Hits+fault.Hits
	}
	return nil
}

func (t *tally) add(other *tally) {
	t.trials, t.messages = t.trials+other.trials, t.messages+other.messages
	for kind, count := range other.kinds {
		t.kinds[kind].Fired += count.Fired
		t.kinds[kind].Hits += count.Hits
	}
}
