package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/trace"
)

type explainFlags struct {
	output
	seed    *random.Seed
	message trace.Name
	sets    []string
}

func newExplainCommand() *cobra.Command {
	var flags explainFlags
	command := &cobra.Command{
		Use:   "explain SCENARIO",
		Short: "Tell one message's story",
		Long: `Runs a scenario, and tells in order what happened to one message: each time that it was
stored, sent, dropped and acknowledged, the faults that touched it, and where the time went.
Without --message it takes the first that failed, or else the slowest.

Exit status: 0 if the story was told, whatever the verdict; 2 for bad input or usage.`,
		Example: `  mqesim explain outage.toml
  mqesim explain outage.toml --seed 7 --message readings:Van12:63`,
		Args: withUsage(cobra.MatchAll(needs("a scenario"), cobra.MaximumNArgs(1))),
		RunE: func(_ *cobra.Command, paths []string) error { return flags.run(paths[0]) },
	}
	command.Flags().Func("message", "the message, as `FLOW:SOURCE:N`, with N from 1", func(name string) error {
		if flags.message = trace.Name(name); name == "" {
			return errors.New("it needs a message's name")
		}
		return nil
	})
	addSeedFlag(command, &flags.seed, "use seed `N` (default the scenario's own)")
	addSetFlag(command, &flags.sets)
	flags.addFlag(command)
	return command
}

func (f *explainFlags) run(path string) error {
	scenario, err := spec.LoadSet(&f.inputs, path, f.sets)
	if err != nil {
		return err
	}
	if err := f.check(); err != nil {
		return err
	}
	told, err := scenarios.Explain(scenario, *cmp.Or(f.seed, &scenario.Seed), f.message)
	if err != nil {
		return err
	}
	return f.show(told, reports.Story{Story: told}.Write)
}
