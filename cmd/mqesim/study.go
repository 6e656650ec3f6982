package main

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/files"
	"github.com/mqesim/mqesim/internal/shard"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/reports/html"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/study"
)

// studyOutput is where the result of a study goes, whether it was run here or merged.
type studyOutput struct {
	output
	csv, html *format
}

func (o *studyOutput) addFlags(command *cobra.Command) {
	o.addFlag(command)
	o.csv = o.addFormat(command, "csv", "a row for each cell, seed and flow")
	o.html = o.addFormat(command, "html", "a page with charts")
}

func (o *studyOutput) showStudy(result *study.Result) error {
	text := reports.Study{Result: result}
	o.csv.write, o.html.write = text.WriteCSV, html.Study{Study: text}.Write
	return o.show(result, text.Write)
}

type studyFlags struct {
	studyOutput
	options     study.Options
	work        study.Work
	checkpoints string
}

func newStudyCommand() *cobra.Command {
	var flags studyFlags
	command := &cobra.Command{
		Use:   "study SCENARIO",
		Short: "Run every combination of some values over many seeds, and compare them",
		Long: `Runs each combination of the values in the scenario's [study] table over the same seeds.
It gives means with 95% intervals, the chance of failure, and differences from the first
combination. If it is interrupted, the same command goes on from where it stopped.

Exit status: 0 if every run passed, or a shard wrote its part; 1 if any run failed;
2 for bad input or usage.`,
		Example: `  mqesim study outage.toml --html study.html --csv study.csv
  mqesim study outage.toml --vary link.radio.loss=0%,2%,10% --seeds 200
  mqesim study outage.toml --shard 0/8 --json part0.json`,
		Args: withUsage(cobra.MatchAll(needs("a scenario"), cobra.MaximumNArgs(1))),
		RunE: func(_ *cobra.Command, paths []string) error { return flags.run(paths[0]) },
	}
	set := command.Flags()
	addSeedFlag(command, &flags.options.Seed, "begin at seed `N` (default the scenario's own)")
	set.Var(bounded[int]{&flags.options.Seeds, 1, spec.MaxStudyRuns}, "seeds", fmt.Sprintf("run each cell with `N` seeds (default the table's, or %d)", study.DefaultSeeds))
	set.Func("vary", "vary a key, as `TABLE.NAME.KEY=VALUE,VALUE`; may be repeated", flags.options.AddFactor)
	set.StringVar(&flags.checkpoints, "checkpoints", "", "keep finished runs in `FOLDER` until the end (default the current one)")
	addShardFlag(command, &flags.work.Shard)
	addJobsFlag(command, &flags.work.Jobs)
	addSetFlag(command, &flags.options.Sets)
	flags.addFlags(command)
	command.MarkFlagsMutuallyExclusive("shard", "csv")
	command.MarkFlagsMutuallyExclusive("shard", "html")
	return command
}

func (f *studyFlags) run(path string) error {
	began := time.Now()
	plan, err := study.Load(&f.inputs, path, f.options)
	if err != nil {
		return err
	}
	f.aimPart(plan.Scenario, f.work.Shard)
	if err := f.check(); err != nil {
		return err
	}
	tally := study.NewTally(&plan.Outline)
	tally.Keep = f.csv.asked() || !f.work.Shard.Whole()
	done, err := f.resume(plan, tally)
	if err != nil {
		return err
	}
	resumed, bar := tally.Count(), newProgress("studying")
	f.work.Progress = bar.show
	err = plan.Run(tally, f.work)
	if bar.end(); err != nil {
		return err
	}
	passed, err := f.report(plan, tally)
	if err == nil {
		err = done()
	}
	if err != nil {
		return err
	}
	if remark("Made %s in %s.", units.Counted(tally.Count()-resumed, "run"), units.FormatDuration(time.Since(began))); !passed {
		return errFailed
	}
	return nil
}

func (f *studyFlags) report(plan *study.Plan, tally *study.Tally) (passed bool, err error) {
	if f.work.Shard.Whole() {
		result := tally.Result()
		return result.Passed, f.showStudy(result)
	}
	part := files.Part{Label: f.label(plan), Study: tally.Part()}
	summary := fmt.Sprintf("%s, of which %s failed", units.Counted(tally.Count(), "run"), units.FormatCount(part.Study.Failed()))
	return true, f.showPart(part, plan.Scenario, summary)
}

func (f *studyFlags) label(plan *study.Plan) shard.Label {
	return shard.NewLabel(shard.Study, plan.Identity, f.work.Shard)
}

// resume gives the tally the runs that an earlier try finished, and has each new one kept until done is called.
func (f *studyFlags) resume(plan *study.Plan, tally *study.Tally) (done func() error, err error) {
	first, end := f.work.Shard.Block(plan.Runs())
	take := func(s *study.Sample) {
		_ = tally.Add(s) // It refuses a repeat, which two tries may leave.
	}
	if part := f.earlierPart(f.label(plan)).Study; part != nil {
		for _, sample := range part.Samples {
			take(sample)
		}
	}
	checkpoint, err := files.OpenCheckpoint(filepath.Clean(f.checkpoints), shard.Identify(plan.Identity, f.work.Shard), take)
	switch {
	case err != nil && f.checkpoints != "":
		return nil, fmt.Errorf("--checkpoints %s: %w", f.checkpoints, err)
	case err != nil:
		remark("If this is interrupted it cannot resume, since the current folder %v; see --checkpoints.", err)
		return func() error { return nil }, nil
	case tally.Count() > 0:
		remark("Resuming, with %s of %s done.", units.FormatCount(tally.Count()), units.Counted(end-first, "run"))
	}
	f.work.Finished = checkpoint.Add
	return checkpoint.Remove, nil
}
