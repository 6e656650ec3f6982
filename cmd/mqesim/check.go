package main

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim"
	"github.com/mqesim/mqesim/cmd/mqesim/internal/tuning"
	"github.com/mqesim/mqesim/internal/shard"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis/check"
)

type checkFlags struct {
	output
	junit, sarif *format
	options      check.Options
	failOn       check.Severity
	baseline     *string
	sets         []string
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	command := &cobra.Command{
		Use:   "check TOPOLOGY",
		Short: "Find the mistakes in a topology, without running it",
		Long: `Follows every route that the definitions give, and reports loops, dead ends and risks.
A scenario will do for its topology. To keep a finding, add to the topology:

  [[accept]]
  code = "volatile_store"
  qmgr = "Hub"
  why = "Positions are sent again every minute."

Exit status: 0 if there is no error, 1 if there is, 2 for bad input or usage.`,
		Example: `  mqesim check fleet.toml
  mqesim check fleet.toml --fail-on warning --sarif check.sarif
  mqesim check fleet.toml --baseline <(git show main:fleet.toml)`,
		Args: withUsage(takes("TOPOLOGY")),
		RunE: func(_ *cobra.Command, paths []string) error { return flags.lint(paths[0]) },
	}
	command.Flags().Func("fail-on", "fail on findings from this `SEVERITY` up: error (the default), warning or note", flags.setFailOn)
	command.Flags().Func("baseline", "report only what is new since `OLD`, a topology or saved --json", func(path string) error {
		flags.baseline = &path
		return nil
	})
	command.Flags().BoolVar(&flags.options.StrictMQe, "strict-mqe", false, "also report what real MQe could not deploy")
	addSetFlag(command, &flags.sets)
	flags.addFlag(command)
	flags.junit = flags.addFormat(command, "junit", "the result as JUnit XML")
	flags.sarif = flags.addFormat(command, "sarif", "the findings as SARIF")
	return command
}

func (f *checkFlags) setFailOn(word string) error {
	place := slices.Index(check.SeverityWords, strings.ToLower(word))
	if place < 0 {
		return errors.New("it must be " + source.List(check.SeverityWords, "or"))
	}
	f.failOn = check.Severity(place)
	return nil
}

func (f *checkFlags) lint(path string) error {
	tuning.ForAnalysis()
	topology, baseline, err := f.load(path)
	if err = errors.Join(err, f.check()); err != nil {
		return err
	}
	found, err := mqesim.Adopt(&spec.Scenario{File: path, Topology: topology}).Check(mqesim.CheckOptions{StrictMQe: f.options.StrictMQe})
	if err != nil {
		return err
	}
	report := found.Report()
	report.Version, report.FailOn = shard.Version(), f.failOn
	result := report.Result
	result.Subtract(baseline)
	f.json.write = func(to io.Writer) error { return reports.JSON(to, result) }
	f.junit.write, f.sarif.write = report.WriteJUnit, report.WriteSARIF
	return f.conclude(report.Write, result.Count(f.failOn) > 0)
}

func (f *checkFlags) load(path string) (topology *topologies.Topology, baseline check.Baseline, err error) {
	if f.baseline == nil {
		topology, err = f.inputs.LoadTopology(path, f.sets)
		return topology, nil, err
	}
	earlier, topology, err := f.inputs.LoadBoth(*f.baseline, path, f.sets)
	switch {
	case err != nil:
	case earlier.Saved != nil:
		baseline, err = check.ReadBaseline(earlier.Saved)
	default:
		baseline, err = check.BaselineOf(earlier.Topology, f.options)
	}
	return topology, baseline, err
}
