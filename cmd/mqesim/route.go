package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies/analysis"
)

type routeFlags struct {
	output
	dot, mermaid *format
	from, to     string
	sets         []string
}

func newRouteCommand() *cobra.Command {
	var flags routeFlags
	command := &cobra.Command{
		Use:   "route TOPOLOGY",
		Short: "Show where messages go, and by which rule",
		Long: `With --from and --to, shows each hop of a message. Otherwise, shows a table of where
the messages for each address end. A scenario will do for its topology.

Exit status: 1 if a route asked for by --from and --to may not deliver, 2 for bad input or usage.`,
		Example: `  mqesim route fleet.toml
  mqesim route fleet.toml --from Van1 --to Readings@Office
  mqesim route fleet.toml --json routes.json      # a snapshot for mqesim diff
  mqesim route fleet.toml --dot - | dot -Tsvg >fleet.svg`,
		Args: withUsage(takes("TOPOLOGY")),
		RunE: func(command *cobra.Command, paths []string) error {
			if command.Flags().Changed("from") && flags.from == "" || command.Flags().Changed("to") && flags.to == "" {
				return usageError(command, errors.New("--from and --to cannot be empty"))
			}
			return flags.route(paths[0])
		},
	}
	command.Flags().StringVar(&flags.from, "from", "", "put the message on `QMGR`, which may be a pattern (default each)")
	command.Flags().StringVar(&flags.to, "to", "", "put it to `ADDRESS`, as Queue@QMgr (default each that is defined)")
	addSetFlag(command, &flags.sets)
	flags.addFlag(command)
	flags.dot = flags.addFormat(command, "dot", "the network for Graphviz")
	flags.mermaid = flags.addFormat(command, "mermaid", "the network as a Mermaid flowchart")
	return command
}

func (f *routeFlags) route(path string) error {
	scope, err := analysis.ParseScope(f.from, f.to)
	if err != nil {
		return err
	}
	topology, err := f.inputs.LoadTopology(path, f.sets)
	if err = errors.Join(err, f.check()); err != nil {
		return err
	}
	routes, err := mqesim.Adopt(&spec.Scenario{File: path, Topology: topology}).Route(f.from, f.to)
	if err != nil {
		return err
	}
	report := routes.Report()
	if err := analysis.TooManyToList(report.Examined, "routes"); err != nil && f.jsonPath != "" {
		return fmt.Errorf("--json: %w; narrow them with --from or --to", err)
	}
	f.json.write, f.dot.write, f.mermaid.write = report.WriteJSON, report.WriteDOT, report.WriteMermaid
	return f.conclude(report.Write, scope.Pointed() && !report.Sure())
}
