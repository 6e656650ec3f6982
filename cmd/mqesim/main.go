// Mqesim runs message-queuing networks on a simulator, under faults, and judges their delivery.
//
// This package holds flags and exit statuses. Each command has a file of its own.
package main

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/tuning"
	"github.com/mqesim/mqesim/internal/shard"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/reports"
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

// usageError is for a mistake on the command line.
func usageError(command *cobra.Command, err error) error {
	return errors.Join(err, errors.New(`See "`+command.CommandPath()+` --help".`))
}

// withUsage makes a check of the arguments point to the command's help.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if err := check(command, arguments); err != nil {
			return usageError(command, err)
		}
		return nil
	}
}

// needs checks that there is at least one argument.
func needs(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if len(arguments) == 0 {
			return errors.New(command.Name() + " needs " + what)
		}
		return nil
	}
}

// complain leaves a problem's file and line first on its line, where editors look for them.
func complain(err error) {
	text := strings.TrimSpace(err.Error())
	if !errors.As(err, new(source.Problems)) {
		text = "mqesim: " + text
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\n\t", "\n  "), "\n") {
		remark("%s", line)
	}
}

// remark writes a line to standard error.
func remark(format string, arguments ...any) {
	page := reports.NewPage(os.Stderr, false)
	page.Line(reports.Plain(format, arguments...))
	_ = page.Flush() // There is nowhere left to say that it failed.
}
