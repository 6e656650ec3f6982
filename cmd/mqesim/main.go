// Mqesim runs message-queuing networks on a simulator, under faults, and judges their delivery.
//
// This package holds flags and exit statuses. Each command has a file of its own, and they share
// arguments.go, flags.go and output.go. Under internal, files finds and writes their files, console
// talks to real queue managers, and tuning sets the runtime up.
package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/tuning"
	"github.com/mqesim/mqesim/internal/shard"
)

// status is how the process exits.
type status int

const (
	allIsWell status = iota
	failed
	badInput
)

// errFailed is what a command returns once it has shown a result that calls for the status failed.
// Any other error is bad input or usage.
var errFailed = errors.New("the result is a failure")

// commands are made only when they are wanted: making them all would be a twentieth of a small run.
var commands = []struct {
	group, name string
	build       func() *cobra.Command
}{
	{simulating, "init", newInitCommand},
	{simulating, "run", newRunCommand},
	{simulating, "explain", newExplainCommand},
	{simulating, "study", newStudyCommand},
	{simulating, "hunt", newHuntCommand},
	{simulating, "merge", newMergeCommand},
	{analysing, "check", newCheckCommand},
	{analysing, "route", newRouteCommand},
	{analysing, "diff", newDiffCommand},
	{serving, "credentials", newCredentialsCommand},
	{serving, "serve", newServeCommand},
	{serving, "put", newPutCommand},
	{serving, "get", newGetCommand},
	{serving, "browse", newBrowseCommand},
	{serving, "admin", newAdminCommand},
	{serving, "journal", newJournalCommand},
	{"", "schema", newSchemaCommand},
}

// The groups of commands, by their titles in the help.
const (
	simulating = "On the simulator:"
	analysing  = "Without running:"
	serving    = "With real queue managers:"
)

func main() {
	tuning.GrowStack()
	os.Exit(int(execute()))
}

func execute() status {
	root := newRootCommand()
	addCommands(root, os.Args[1:])
	err := root.Execute()
	switch {
	case err == nil:
		return allIsWell
	case errors.Is(err, errFailed):
		return failed
	}
	complain(err)
	return badInput
}

func addCommands(root *cobra.Command, arguments []string) {
	for _, c := range commands {
		if len(arguments) > 0 && arguments[0] == c.name {
			root.AddCommand(c.build())
			return
		}
	}
	// Help, completion and the hint for a misspelt name need them all.
	for _, c := range commands {
		if c.group != "" && !root.ContainsGroup(c.group) {
			root.AddGroup(&cobra.Group{ID: c.group, Title: c.group})
		}
		command := c.build()
		command.GroupID = c.group
		root.AddCommand(command)
	}
	complete(root)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mqesim",
		Short: "Simulate a message-queuing network under faults, and judge its delivery",
		Long: `mqesim runs real queue managers over simulated links and disks, under faults,
and checks that every message arrives once, intact and in order.

Exit status: 0 if all is well, 1 for a failure, 2 for bad input or usage.`,
		Example: `  mqesim init      # write a small example here
  mqesim run .     # run it`,
		Version:       shard.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false // They are listed in the order of their use.
	root.SetFlagErrorFunc(usageError)
	return root
}
