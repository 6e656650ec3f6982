package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/files"
	"github.com/mqesim/mqesim/scenarios/examples"
	"github.com/mqesim/mqesim/scenarios/hunt"
	"github.com/mqesim/mqesim/topologies/analysis/check"
)

// complete tells cobra's completion scripts what to offer where any file, their default, will not do.
func complete(command *cobra.Command) {
	switch command.Name() {
	case "init":
		command.ValidArgsFunction = completeExample
	case "run", "explain", "study":
		command.ValidArgsFunction = cobra.FixedCompletions([]cobra.Completion{"toml"}, cobra.ShellCompDirectiveFilterFileExt)
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		_ = command.RegisterFlagCompletionFunc(flag.Name, completionOf(flag)) // It fails only for a flag that is not there.
	})
	for _, child := range command.Commands() {
		complete(child)
	}
}

// completionOf goes by the word that stands for the flag's value in the help.
func completionOf(flag *pflag.Flag) cobra.CompletionFunc {
	switch word, _ := pflag.UnquoteUsage(flag); {
	case word == "FILE" || word == "OLD" || flag.Name == "from" && word == "FOLDER":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case word == "DIR" || word == "FOLDER":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case word == "QMGR" || flag.Name == "qmgr":
		return completeQMgr
	case word == "KINDS":
		return completeKinds
	case word == "SEVERITY":
		return cobra.FixedCompletions(check.SeverityWords, cobra.ShellCompDirectiveNoFileComp)
	case word == "LEVEL":
		return cobra.FixedCompletions([]cobra.Completion{"debug", "info", "warn", "error"}, cobra.ShellCompDirectiveNoFileComp)
	}
	return cobra.NoFileCompletions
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
func completeQMgr(command *cobra.Command, given []string, _ string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(given) == 1 && strings.Contains(command.Use, "TOPOLOGY") {
		if topology, err := new(files.Inputs).LoadTopology(given[0], nil); err == nil {
			for _, qmgr := range topology.Tables() {
				offers = append(offers, string(qmgr.Name))
			}
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// completeKinds offers the faults that a hunt uses only if it is told to, after those that have been typed.
func completeKinds(_ *cobra.Command, _ []string, typed string) (offers []cobra.Completion, _ cobra.ShellCompDirective) {
	before := typed[:strings.LastIndex(typed, ",")+1]
	for _, kind := range hunt.Optional {
		offers = append(offers, before+kind.String())
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}
