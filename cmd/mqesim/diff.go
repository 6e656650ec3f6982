package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/tuning"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/topologies/analysis"
	"github.com/mqesim/mqesim/topologies/analysis/diff"
)

type diffFlags struct {
	output
	junit, markdown *format
	sets            []string
}

func newDiffCommand() *cobra.Command {
	var flags diffFlags
	command := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show the routes that differ between two topologies",
		Long: `Shows the routes that were lost, moved, restaged or gained, under the definition that caused it.
OLD may be the JSON that mqesim route saved. --set changes only NEW.

Exit status: 0 if no route changed, 1 if any did or an MQSC template is not filled in,
2 for bad input or usage.`,
		Example: `  mqesim diff <(git show main:fleet.toml) fleet.toml
  mqesim diff routes.json fleet.toml --markdown comment.md
  mqesim diff fleet.toml fleet.toml --set qmgr.Hub.storage=memory`,
		Args: withUsage(takes("OLD", "NEW")),
		RunE: func(_ *cobra.Command, paths []string) error { return flags.diff(paths[0], paths[1]) },
	}
	addSetFlag(command, &flags.sets)
	flags.addFlag(command)
	flags.junit = flags.addFormat(command, "junit", "the result as JUnit XML")
	flags.markdown = flags.addFormat(command, "markdown", "a comment for a pull request")
	return command
}

func (f *diffFlags) diff(oldPath, newPath string) error {
	tuning.ForAnalysis()
	result, err := f.compare(oldPath, newPath)
	if err != nil {
		return err
	}
	if err := analysis.TooManyToList(result.Changed, "changes"); err != nil && f.jsonPath != "" {
		return fmt.Errorf("--json: %w; the other formats sum them up", err)
	}
	report := reports.Changes{Result: result}
	f.json.write, f.junit.write, f.markdown.write = report.WriteJSON, report.WriteJUnit, report.WriteMarkdown
	return f.conclude(report.Write, !result.Same())
}

func (f *diffFlags) compare(oldPath, newPath string) (*diff.Result, error) {
	before, after, err := f.inputs.LoadBoth(oldPath, newPath, f.sets)
	switch err = errors.Join(err, f.check()); {
	case err != nil:
		return nil, err
	case before.Saved == nil:
		return diff.Between(before.Topology, after)
	}
	snapshot, err := diff.ReadSnapshot(before.Saved)
	if err != nil {
		return nil, err
	}
	return diff.Since(snapshot, after)
}
