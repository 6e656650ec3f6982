package main

import (
	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/files"
	"github.com/mqesim/mqesim/scenarios/examples"
	"github.com/mqesim/mqesim/scenarios/hunt"
)

// complete tells cobra's completion scripts what to offer where any file, their default, will not do.
func complete(root *cobra.Command) {
	scenarios := cobra.FixedCompletions([]cobra.Completion{"toml"}, cobra.ShellCompDirectiveFilterFileExt)
	arguments := map[string]cobra.CompletionFunc{"init": completeExample, "run": scenarios, "explain": scenarios, "study": scenarios}
	for _, command := range root.Commands() {
		if completion, known := arguments[command.Name()]; known {
			command.ValidArgsFunction = completion
		}
		flags := map[string]cobra.CompletionFunc{
			"fail-on": cobra.FixedCompletions([]cobra.Completion{"error", "warning", "note"}, cobra.ShellCompDirectiveNoFileComp),
			"with":    cobra.FixedCompletions(extraKinds(), cobra.ShellCompDirectiveNoFileComp),
		}
		for _, name := range []string{"seed", "seeds", "jobs", "set", "define", "vary", "shard", "message", "to"} {
			flags[name] = cobra.NoFileCompletions
		}
		if command.Name() == "route" {
			flags["from"] = completeQMgr
		}
		for name, completion := range flags {
			_ = command.RegisterFlagCompletionFunc(name, completion) // It fails for a flag that this command lacks.
		}
	}
}

func completeExample(_ *cobra.Command, given []string, _ string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, example := range examples.All() {
		if len(given) == 0 {
			offers = append(offers, cobra.CompletionWithDesc(string(example), example.Description()))
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// completeQMgr offers the first queue manager of each table in the topology that has been typed.
func completeQMgr(_ *cobra.Command, given []string, _ string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(given) == 1 {
		if topology, err := new(files.Inputs).LoadTopology(given[0], nil); err == nil {
			for _, qmgr := range topology.Tables() {
				offers = append(offers, string(qmgr.Name))
			}
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// extraKinds are the faults that a hunt uses only if it is told to.
func extraKinds() (offers []cobra.Completion) {
	for _, kind := range hunt.Optional {
		offers = append(offers, kind.String())
	}
	return offers
}
