package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/console"
	"github.com/mqesim/mqesim/topologies"
)

func newJournalCommand() *cobra.Command {
	var (
		out       output
		path      string
		sets      []string
		examining console.Examining
	)
	command := &cobra.Command{
		Use:   "journal DIR",
		Short: "Verify or dump the journal of a queue manager that is stopped",
		Long: `Reads a data folder as a restart would, and changes nothing. It says what is stored, and
what is damaged.

Exit status: 0 if the journal is sound, 1 if it is damaged, 2 if it cannot be read.`,
		Example: `  mqesim journal office
  mqesim journal office --dump --json office.json`,
		Args: withUsage(cobra.MatchAll(needs("a data folder"), cobra.MaximumNArgs(1))),
		RunE: func(_ *cobra.Command, folders []string) (err error) {
			var topology *topologies.Topology
			if path != "" {
				topology, err = out.inputs.LoadTopology(path, sets)
			}
			if err = errors.Join(err, out.check()); err != nil {
				return err
			}
			report, err := examining.Do(folders[0], topology)
			if err != nil {
				return err
			}
			return out.answer(report)
		},
	}
	command.Flags().BoolVar(&examining.Dump, "dump", false, "also list every message, and the audit trail")
	command.Flags().StringVar(&path, "topology", "", "read it with the definitions in `FILE`, as IBM MQ's needs")
	addCredentialsFlag(command, &examining.Credentials)
	addSetFlag(command, &sets)
	out.addFlag(command)
	return command
}
