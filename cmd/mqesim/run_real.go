package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/files"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/live"
	"github.com/mqesim/mqesim/scenarios/result"
)

// playReal makes one run at a time, since they would slow each other down.
func (f *runFlags) playReal(suite files.Suite) (reports.Runs, error) {
	program, err := os.Executable()
	for _, scenario := range suite.Scenarios {
		err = errors.Join(err, live.Possible(scenario))
	}
	if err != nil {
		return reports.Runs{}, err
	}
	ctx, stop := signal.NotifyContext(context.Background(), interrupts()...)
	defer stop()
	var runs []result.Run
	for _, scenario := range suite.Scenarios {
		command := live.Command{program, "serve", scenario.File}
		for _, set := range suite.SetsOf(scenario) {
			if define, is := strings.CutPrefix(set, tomlfile.DefinePrefix); is {
				command = append(command, "--define="+define)
			} else {
				command = append(command, "--set="+set)
			}
		}
		first := f.firstSeed(scenario)
		if err := first.CheckRun(int64(f.options.Seeds)); err != nil {
			return reports.Runs{}, err
		}
		for i := range f.options.Seeds {
			run, err := scenarios.RunReal(ctx, scenario, first+random.Seed(i), command)
			if err != nil {
				return reports.Runs{}, err
			}
			runs = append(runs, *run)
		}
	}
	return reports.Runs{Result: scenarios.Sum(suite.Scenarios, runs), Scenarios: suite.Scenarios}, nil
}
