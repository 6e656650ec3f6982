package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/files"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/shard"
	"github.com/mqesim/mqesim/internal/snapshot"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/hunt"
	"github.com/mqesim/mqesim/scenarios/spec"
)

type huntFlags struct {
	output
	options hunt.Options
	seed    *random.Seed
	sets    []string
	out     string
	budget  time.Duration
	// read is the identity of the files, for a shard.
	read shard.Identity
}

func newHuntCommand() *cobra.Command {
	flags := huntFlags{options: hunt.Options{Seeds: hunt.DefaultSeeds}}
	command := &cobra.Command{
		Use:   "hunt SCENARIO_OR_TOPOLOGY --out FILE",
		Short: "Search for faults that break delivery, and write the smallest failing scenario",
		Long: `Tries many seeds, each with other faults that a sound design must survive, some of them
aimed at delicate moments. A failure is shrunk, and written as a scenario that fails by
itself. For a bare topology it makes up flows over the sound routes.

Exit status: 0 if nothing was found, or a shard wrote its part; 1 if something was found;
2 for bad input or usage.`,
		Example: `  mqesim hunt network.toml --out flaw.toml
  mqesim hunt outage.toml --out flaw.toml --seeds 100000 --budget 10m
  mqesim hunt outage.toml --out flaw.toml --with wipe,restore
  mqesim hunt network.toml --out flaw.toml --exhaustive`,
		Args: withUsage(cobra.MatchAll(needs("a scenario or a topology"), cobra.MaximumNArgs(1))),
		RunE: func(command *cobra.Command, paths []string) error {
			if flags.out == "" && flags.options.Shard.Whole() {
				return usageError(command, errors.New("hunt needs --out FILE, for the scenario that it may find"))
			}
			return flags.run(paths[0])
		},
	}
	flags.add(command)
	return command
}

func (f *huntFlags) add(command *cobra.Command) {
	set := command.Flags()
	set.StringVar(&f.out, "out", "", "write a failing scenario to `FILE`")
	addSeedFlag(command, &f.seed, "begin at seed `N` (default the file's own)")
	set.Var(bounded[int]{&f.options.Seeds, 1, hunt.MaxSeeds}, "seeds", "try `N` seeds")
	set.BoolVar(&f.options.Exhaustive, "exhaustive", false, "try every single fault and every pair, on a few messages")
	set.Func("with", "also use these `KINDS` of fault, of wipe, restore, bit-rot, tamper, expire-certificate and revoke-certificate", f.options.AddKinds)
	addTimeFlag(command, "budget", &f.budget, "stop after this `DURATION`, such as 10m")
	command.MarkFlagsMutuallyExclusive("exhaustive", "seeds")
	command.MarkFlagsMutuallyExclusive("exhaustive", "with")
	addShardFlag(command, &f.options.Shard)
	addJobsFlag(command, &f.options.Jobs)
	addSetFlag(command, &f.sets)
	f.addFlag(command)
}

func (f *huntFlags) run(path string) error {
	began := time.Now()
	quarry, err := f.load(path)
	if err != nil {
		return err
	}
	f.options.Seed = *cmp.Or(f.seed, &quarry.Seed)
	if err := f.options.Seed.CheckRun(int64(f.options.Seeds)); err != nil && !f.options.Exhaustive {
		return err
	}
	part, err := f.search(quarry, began)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := f.report(part); err != nil {
		return err
	}
	if remark("Hunted for %s.", units.FormatDuration(time.Since(began))); part.Result.Found && f.options.Shard.Whole() {
		return errFailed
	}
	return nil
}

func (f *huntFlags) search(quarry *hunt.Quarry, began time.Time) (*hunt.Part, error) {
	if part := f.earlierPart(f.label()).Hunt; part != nil && part.Result.Complete {
		remark("This shard has been done already.")
		return part, nil
	}
	bar := newProgress("hunting")
	defer bar.end()
	f.options.Progress = func(done, all int) bool {
		bar.show(done, all)
		return f.budget == 0 || time.Since(began) < f.budget
	}
	result, err := hunt.Hunt(quarry, f.options)
	if err != nil {
		return nil, err
	}
	return result.Part(quarry), nil
}

func (f *huntFlags) label() shard.Label {
	o := f.options
	return shard.NewLabel(shard.Hunt, shard.Identify(shard.Hunt, f.read, o.Seed, o.Seeds, o.Exhaustive, o.Also), o.Shard)
}

func (f *huntFlags) load(path string) (quarry *hunt.Quarry, err error) {
	inputs := snapshot.Of(&f.inputs)
	if quarry, err = hunt.Load(inputs, path, f.sets); err != nil {
		return nil, err
	}
	if !f.options.Shard.Whole() {
		if f.read, err = spec.Identify(inputs, path, f.sets); err != nil {
			return nil, err
		}
	}
	f.aimPart(quarry.Name, f.options.Shard)
	return quarry, f.checkWithOut(f.out)
}

func (f *huntFlags) report(part *hunt.Part) error {
	if f.options.Shard.Whole() {
		return f.showHunt(part, f.out)
	}
	summary := "nothing found in " + units.Counted(part.Result.Trials, "trial")
	if part.Result.Found {
		summary = part.Result.Finding.Flaw
	}
	if err := writeFinding(part, f.out); err != nil {
		return err
	}
	return f.showPart(files.Part{Label: f.label(), Hunt: part}, part.Name, summary)
}
