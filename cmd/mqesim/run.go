package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim"
	"github.com/mqesim/mqesim/cmd/mqesim/internal/files"
	"github.com/mqesim/mqesim/cmd/mqesim/internal/tuning"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/spec"
)

type runFlags struct {
	output
	junit, csv, html, trace *format

	options   mqesim.Options
	sets      []string
	real      bool
	recording *scenarios.Recording
}

func newRunCommand() *cobra.Command {
	flags := runFlags{options: mqesim.Options{Seeds: 1}}
	command := &cobra.Command{
		Use:   "run SCENARIO_OR_DIR...",
		Short: "Run scenarios, and judge them",
		Long: `Runs each scenario, and checks that every message arrived once, intact and in order,
and that every [[expect]] holds. Folders are searched for .toml files.

Exit status: 0 if all passed, 1 if any failed, 2 for bad input or usage.`,
		Example: `  mqesim run outage.toml
  mqesim run scenarios --seeds 100
  mqesim run outage.toml --seed 7 --set link.radio.loss=10%
  mqesim run outage.toml --html outage.html
  mqesim run outage.toml --json - | jq '.runs[0].flows[0].latency_ms'`,
		Args: withUsage(needs("a scenario, or a folder of them")),
		RunE: func(_ *cobra.Command, paths []string) error { return flags.run(paths) },
	}
	addSeedFlag(command, &flags.options.Seed, "begin at seed `N` (default each scenario's own)")
	command.Flags().Var(bounded[int]{&flags.options.Seeds, 1, mqesim.MaxRuns}, "seeds", "run each scenario with `N` seeds in a row")
	addJobsFlag(command, &flags.options.Jobs)
	addSetFlag(command, &flags.sets)
	flags.addFlag(command)
	flags.junit = flags.addFormat(command, "junit", "the result as JUnit XML")
	flags.csv = flags.addFormat(command, "csv", "a row for each scenario, seed and flow")
	flags.html = flags.addFormat(command, "html", "a page with diagrams and charts")
	flags.trace = flags.addFormat(command, "trace", "every event of every message, as JSON Lines,")
	command.Flags().BoolVar(&flags.real, "real", false, "run the queue managers as real processes on loopback, in real time")
	for _, simulated := range []string{"html", "trace", "jobs"} {
		command.MarkFlagsMutuallyExclusive("real", simulated)
	}
	return command
}

func (f *runFlags) run(paths []string) error {
	began := time.Now()
	if !f.real {
		tuning.ForSimulation()
	}
	suite, err := f.load(paths)
	if err != nil {
		return err
	}
	text, err := f.play(suite)
	if err != nil {
		return err
	}
	elapsed := time.Since(began)
	text.SetsOf = suite.SetsOf
	f.json.write, f.junit.write, f.csv.write = text.WriteJSON, text.WriteJUnit, text.WriteCSV
	f.addDetail(text)
	if err := f.conclude(text.Write, false); err != nil {
		return err
	}
	if !f.real {
		remark("%s", reports.Pace(text.Result, elapsed))
	}
	if !text.Result.Passed {
		return errFailed
	}
	return nil
}

func (f *runFlags) play(suite files.Suite) (reports.Runs, error) {
	if f.real {
		return f.playReal(suite)
	}
	if len(suite.Scenarios)*f.options.Seeds > 1 {
		bar := newProgress("running")
		defer bar.end()
		f.options.Progress = bar.show
	} else if f.html.asked() {
		return f.recordOnly(suite)
	}
	adopted := make([]*mqesim.Scenario, len(suite.Scenarios))
	for i, scenario := range suite.Scenarios {
		adopted[i] = mqesim.Adopt(scenario)
	}
	result, err := mqesim.Run(f.options, adopted...)
	if err != nil {
		return reports.Runs{}, err
	}
	return result.Report(), nil
}

func (f *runFlags) load(paths []string) (files.Suite, error) {
	suite, err := f.inputs.LoadSuite(paths, f.sets)
	for _, path := range suite.Skipped {
		remark("Skipped %s, which is no scenario.", path)
	}
	switch {
	case err != nil:
		return suite, err
	case len(suite.Scenarios) > mqesim.MaxRuns/f.options.Seeds:
		return suite, fmt.Errorf("%d scenarios with %d seeds each are past the limit of %d runs", len(suite.Scenarios), f.options.Seeds, mqesim.MaxRuns)
	case f.trace.asked() && len(suite.Scenarios)*f.options.Seeds > 1:
		return suite, errors.New("--trace is for one run: give one scenario, and pick its seed with --seed")
	}
	return suite, f.check()
}

// firstSeed is the one that --seed gives, or else the scenario's own.
func (f *runFlags) firstSeed(scenario *spec.Scenario) random.Seed {
	return *cmp.Or((*random.Seed)(f.options.Seed), &scenario.Seed)
}
