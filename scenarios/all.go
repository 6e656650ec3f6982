package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/mqesim/mqesim/internal/parallel"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/verdict"
)

// Options say how scenarios are run. The zero Options runs each once, with its own seed, on every core.
type Options struct {
	// Seed, if not nil, takes the place of each scenario's own.
	Seed *random.Seed
	// Seeds is how many seeds are run, from there on.
	Seeds int
	// Jobs is how many runs go side by side. It has no effect on the result.
	Jobs int
	// Progress, if set, is told how many runs are done, by one goroutine at a time.
	Progress func(done, all int)
}

// RunAll runs each scenario with each seed. The runs are in that order in the result.
func RunAll(scenarios []*spec.Scenario, options Options) (*result.Result, error) {
	seeds := max(options.Seeds, 1)
	runs := make([]result.Run, len(scenarios)*seeds)
	if len(scenarios) > 0 {
		defer MakeRoom(scenarios[0].Topology, len(runs))()
	}
	errs := make([]error, len(runs))
	var mutex sync.Mutex
	done := 0
	parallel.Do(len(runs), options.Jobs, func(i int) bool {
		scenario := scenarios[i/seeds]
		seed := *cmp.Or(options.Seed, &scenario.Seed) + random.Seed(i%seeds)
		if run, err := Run(scenario, seed); err != nil {
			errs[i] = fmt.Errorf("%s: seed %d: %w", scenario.File, seed, err)
		} else {
			runs[i] = *run
		}
		if options.Progress != nil {
			mutex.Lock()
			defer mutex.Unlock()
			done++
			options.Progress(done, len(runs))
		}
		return errs[i] == nil
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return Sum(scenarios, runs), nil
}

// Sum is the verdict on some runs: as many of each scenario, in order.
func Sum(scenarios []*spec.Scenario, runs []result.Run) *result.Result {
	all := &result.Result{Format: result.Format, Failures: []result.Failure{}, Runs: runs}
	for i, scenario := range scenarios {
		seeds := len(runs) / len(scenarios)
		dropSilent(scenario, runs[i*seeds:(i+1)*seeds])
		all.Failures = append(all.Failures, verdict.OverSeeds(scenario, all.Runs[i*seeds:(i+1)*seeds])...)
	}
	all.Passed = len(all.Failures) == 0
	for i := range all.Runs {
		all.Passed = all.Passed && all.Runs[i].Passed
	}
	return all
}

// dropSilent leaves out the flows of programs that only get.
func dropSilent(scenario *spec.Scenario, runs []result.Run) {
	for place := len(runs[0].Flows) - 1; place >= len(scenario.Flows); place-- {
		if !slices.ContainsFunc(runs, func(run result.Run) bool { return run.Flows[place].Counts != result.Counts{} }) {
			for i := range runs {
				runs[i].Flows = slices.Delete(runs[i].Flows, place, place+1)
			}
		}
	}
}
