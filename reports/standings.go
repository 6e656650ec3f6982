package reports

import (
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/verdict"
)

// Standing is how one scenario did over its seeds.
type Standing struct {
	Scenario *spec.Scenario
	Runs     []result.Run
	// Failed and passing divide the runs.
	Failed, passing []*result.Run
	// OverSeeds are the failures of the scenario as a whole.
	OverSeeds []result.Failure
}

// Standings are in the order of the scenarios.
func (r Runs) Standings() []Standing {
	seeds := len(r.Result.Runs) / len(r.Scenarios)
	standings := make([]Standing, len(r.Scenarios))
	for i, scenario := range r.Scenarios {
		s := Standing{Scenario: scenario, Runs: r.Result.Runs[i*seeds : (i+1)*seeds]}
		for place := range s.Runs {
			if run := &s.Runs[place]; run.Passed {
				s.passing = append(s.passing, run)
			} else {
				s.Failed = append(s.Failed, run)
			}
		}
		// The result names the scenario of such a failure, but two scenarios may have one name.
		s.OverSeeds = verdict.OverSeeds(scenario, s.Runs)
		standings[i] = s
	}
	return standings
}

// Passed reports whether nothing failed.
func (s Standing) Passed() bool { return len(s.Failed)+len(s.OverSeeds) == 0 }

// FailingSeeds lists the first few.
func (s Standing) FailingSeeds() string { return seedList(seedsOf(s.Failed)) }

// Telling is the run that is most worth a closer look: the first that failed, or else the first.
func (r Runs) Telling() (*spec.Scenario, *result.Run) {
	for _, s := range r.Standings() {
		if len(s.Failed) > 0 {
			return s.Scenario, s.Failed[0]
		} else if !s.Passed() {
			return s.Scenario, &s.Runs[0]
		}
	}
	return r.Scenarios[0], &r.Result.Runs[0]
}
