package mqesim

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// MaxRuns bounds the scenarios times the seeds of one call of Run.
const MaxRuns = 1_000_000

// Options say how scenarios are run. The zero Options runs each once, with its own seed.
type Options struct {
	// Seed, if not nil, takes the place of each scenario's own.
	Seed *uint64
	// Seeds is how many seeds are run, from there on.
	Seeds int
	// Jobs is how many runs go side by side; by default, one for each core. It has no effect on the
	// result. With applications attached, runs go one at a time, so that those need no locks.
	Jobs int
	// Progress, if set, is told how many runs are done, by one goroutine at a time.
	Progress func(done, all int)
}

func (o Options) check(mostSeeds int) error {
	if o.Seeds < 0 || o.Jobs < 0 || o.Seeds > mostSeeds {
		return fmt.Errorf("neither Seeds nor Jobs may be negative, and the limit is %d seeds", mostSeeds)
	}
	return nil
}

func (o Options) seed() *random.Seed { return (*random.Seed)(o.Seed) }

// Result is the verdict on runs that were played to their end.
type Result struct {
	// Result has Passed, Runs and Failures, as the command's JSON has them.
	result.Result

	all []*Scenario
}

// Run runs the scenario once, with its own seed.
func (s *Scenario) Run() (*Result, error) { return Run(Options{}, s) }

// Run runs each scenario with each seed, and judges them.
func Run(options Options, all ...*Scenario) (*Result, error) {
	if len(all) == 0 {
		return nil, errNotLoaded
	}
	if err := options.check(MaxRuns / len(all)); err != nil {
		return nil, err
	}
	how := scenarios.Options{Seed: options.seed(), Seeds: options.Seeds, Jobs: options.Jobs, Progress: options.Progress}
	all = slices.Clone(all)
	for i, s := range all {
		if err := s.runnable(); err != nil {
			return nil, err
		}
		if err := cmp.Or(how.Seed, &s.spec.Seed).CheckRun(int64(options.Seeds)); err != nil {
			return nil, err
		}
		if all[i] = new(*s); len(s.spec.Programs) > 0 {
			how.Jobs = 1
		}
	}
	judged, err := scenarios.RunAll(specsOf(all), how)
	if err != nil {
		return nil, err
	}
	return &Result{*judged, all}, nil
}

func (s *Scenario) runnable() error {
	if err := s.loaded(); err != nil {
		return err
	}
	return s.spec.Runnable()
}

func specsOf(all []*Scenario) []*spec.Scenario {
	specs := make([]*spec.Scenario, len(all))
	for i, s := range all {
		specs[i] = s.spec
	}
	return specs
}

var errNoResult = errors.New("there is no result: nothing was run to its end")

// Err is nil if all passed. Otherwise its text is what the command would print.
func (r *Result) Err() error {
	if r != nil && r.Passed && r.all != nil {
		return nil
	}
	return errors.New(r.String())
}

// String is what the command would print.
func (r *Result) String() string {
	if r == nil || r.all == nil {
		return errNoResult.Error()
	}
	return text(r.Report().Write)
}

// WriteJSON writes what the command's --json would.
func (r *Result) WriteJSON(to io.Writer) error {
	if r == nil || r.all == nil {
		return errNoResult
	}
	return r.Report().WriteJSON(to)
}

func text(write func(*reports.Page)) string { return strings.TrimRight(reports.TextOf(write), "\n") }
