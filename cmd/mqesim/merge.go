package main

import (
	"errors"

	"github.com/spf13/cobra"
)

type mergeFlags struct {
	studyOutput
	out string
}

func newMergeCommand() *cobra.Command {
	var flags mergeFlags
	command := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Join the parts of a study or a hunt that was run in shards",
		Long: `Gives the result that one machine would have given, byte for byte. It needs no file but
the parts, and refuses parts that are missing, repeated, or from other work. A folder
stands for its files that are named *part*.json.

Exit status: that of the whole study or hunt.`,
		Example: `  mqesim merge parts/*.json --html study.html --csv study.csv
  mqesim merge parts/*.json --out flaw.toml`,
		Args: withUsage(needs("the parts that --shard wrote")),
		RunE: func(_ *cobra.Command, paths []string) error { return flags.run(paths) },
	}
	command.Flags().StringVar(&flags.out, "out", "", "write a hunt's failing scenario to `FILE`")
	flags.addFlags(command)
	return command
}

func (f *mergeFlags) run(paths []string) error {
	whole, err := f.inputs.Merge(paths, f.csv.asked())
	switch {
	case err != nil:
		return err
	case whole.Hunt != nil && (f.csv.asked() || f.html.asked()):
		return errors.New("--csv and --html are for a study, and these are the parts of a hunt")
	case whole.Hunt == nil && f.out != "":
		return errors.New("--out is for a hunt, and these are the parts of a study")
	}
	if err := f.checkWithOut(f.out); err != nil {
		return err
	}
	passed := whole.Hunt != nil && !whole.Hunt.Result.Found || whole.Study != nil && whole.Study.Passed
	if whole.Hunt != nil {
		err = f.showHunt(whole.Hunt, f.out)
	} else {
		err = f.showStudy(whole.Study)
	}
	if err == nil && !passed {
		return errFailed
	}
	return err
}
