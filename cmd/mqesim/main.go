// Mqesim runs message-queuing networks on a simulator, under faults, and judges their delivery.
//
// This package holds flags and exit statuses. Each command has a file of its own, and they share
// arguments.go, flags.go and output.go. Under internal, files finds and writes their files, console
// talks to real queue managers, and tuning sets the runtime up.
package main

import (
	"errors"
	"maps"
	"os"
	"slices"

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
var commands = map[string]func() *cobra.Command{
	// On the simulator
	"init": newInitCommand, "run": newRunCommand, "explain": newExplainCommand,
	"hunt": newHuntCommand, "study": newStudyCommand, "merge": newMergeCommand,
	// Without running
	"route": newRouteCommand, "check": newCheckCommand, "diff": newDiffCommand, "schema": newSchemaCommand,
	// With real queue managers
	"credentials": newCredentialsCommand, "serve": newServeCommand, "put": newPutCommand, "get": newGetCommand,
	"browse": newBrowseCommand, "admin": newAdminCommand, "journal": newJournalCommand,
}

func main() {
	tuning.GrowStack()
	os.Exit(int(execute()))
}

func execute() status {
	root := newRootCommand()
	if len(os.Args) > 1 && commands[os.Args[1]] != nil {
		root.AddCommand(commands[os.Args[1]]())
	} else { // Help, completion and the hint for a misspelt name need them all.
		for _, name := range slices.Sorted(maps.Keys(commands)) {
			root.AddCommand(commands[name]())
		}
		complete(root)
	}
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
	root.SetFlagErrorFunc(usageError)
	return root
}
