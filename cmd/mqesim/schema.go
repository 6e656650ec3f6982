package main

import (
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/scenarios/spec"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of the TOML files, for editors",
		Long: `Prints one JSON Schema for scenarios and topologies. An editor that uses Taplo or Tombi completes
and checks the keys of a file whose first line is:  #:schema ./mqesim.schema.json`,
		Example:           `  mqesim schema > mqesim.schema.json`,
		Args:              withUsage(cobra.NoArgs),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			encoder := json.NewEncoder(os.Stdout)
			encoder.SetIndent("", "  ")
			return encoder.Encode(spec.Schema())
		},
	}
}
