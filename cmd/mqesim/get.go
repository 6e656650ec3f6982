package main

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/console"
)

func newGetCommand() *cobra.Command {
	var getting console.Getting
	command := &cobra.Command{
		Use:   "get QUEUE --qmgr NAME",
		Short: "Get messages from a running queue manager",
		Long: `Writes the messages on a local queue to standard output, each followed by a new line, until
the queue is empty. A message is removed only once it has been written and, if that was to
a file, synced. With --count, getting fewer is a failure.` + clientStatuses,
		Example: `  mqesim get Sales --qmgr Office >> sales.log
  mqesim get Sales --qmgr Office --follow --json - | jq .body
  mqesim get Scans --qmgr Office --count 1 --wait 1m --raw > scan.png`,
	}
	addReadingFlags(command, &getting.Reading, getting.Open, getting.Do)
	addTimeFlag(command, "wait", &getting.Wait, "when the queue is empty, wait this `TIME` for the next message")
	command.Flags().BoolVar(&getting.Follow, "follow", false, "go on waiting until interrupted")
	command.MarkFlagsMutuallyExclusive("wait", "follow")
	return command
}

func newBrowseCommand() *cobra.Command {
	var reading console.Reading
	command := &cobra.Command{
		Use:   "browse QUEUE --qmgr NAME",
		Short: "Show the messages on a queue, and take none",
		Long: `Writes the messages on a queue as get would, and leaves them there. An administrator may
also browse a queue whose messages wait to be sent on.` + clientStatuses,
		Example: `  mqesim browse DeadLetterQ --qmgr Office --json -`,
	}
	addReadingFlags(command, &reading, reading.Open, reading.Browse)
	return command
}

func addReadingFlags(command *cobra.Command, r *console.Reading, open func() error, work func(console.Session) error) {
	var from connection
	from.addFlags(command)
	addSelectionFlags(command, &r.Selection)
	command.Flags().Var(bounded[int]{&r.Count, 1, math.MaxInt32}, "count", "stop after `N` messages")
	command.Flags().BoolVar(&r.Raw, "raw", false, "write only the bodies, with no new line")
	command.Flags().StringVar(&r.JSON, "json", "", "append a line of JSON for each message to `FILE`; - is standard output")
	command.MarkFlagsMutuallyExclusive("raw", "json")
	command.Args = withUsage(cobra.MatchAll(anAddress("a queue"), cobra.MaximumNArgs(1)))
	command.RunE = func(_ *cobra.Command, arguments []string) error {
		r.Queue = arguments[0]
		if err := open(); err != nil {
			return err
		}
		defer r.Close()
		return from.talk(work)
	}
}
