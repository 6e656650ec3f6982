package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/console"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/reports/served"
)

func newAdminCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "admin COMMAND --qmgr NAME",
		Short: "Look at a running queue manager, and change it",
		Long:  `Shows a running queue manager, or changes it. A change is journalled, so it outlasts a restart.` + clientStatuses,
		Example: `  mqesim admin status --qmgr Office
  mqesim admin create queue Refunds max_depth=100 --qmgr Office
  mqesim admin requeue --qmgr Office`,
		Args: withUsage(cobra.MatchAll(needs("a command, such as status"), cobra.NoArgs)),
		Run:  func(*cobra.Command, []string) {}, // Without it the arguments would go unchecked.
	}
	command.AddCommand(
		newAdminSubcommand("status", "Show the queues and channels", cobra.NoArgs, func(s console.Session, _ []string) (served.Answer, error) { return s.Status() }),
		newAdminSubcommand("audit", "Show the audit trail", cobra.NoArgs, func(s console.Session, _ []string) (served.Answer, error) { return s.Audit() }),
		newRequeueCommand(),
	)
	for _, action := range admin.Actions {
		command.AddCommand(newActionCommand(action))
	}
	return command
}

func newAdminSubcommand(use, short string, check cobra.PositionalArgs, work func(console.Session, []string) (served.Answer, error)) *cobra.Command {
	var to connection
	var out output
	command := &cobra.Command{Use: use, Short: short, Args: withUsage(check), RunE: func(_ *cobra.Command, arguments []string) error {
		if err := out.check(); err != nil {
			return err
		}
		return to.talk(func(s console.Session) error {
			answer, err := work(s, arguments)
			if err != nil {
				return err
			}
			return out.answer(answer)
		})
	}}
	to.addFlags(command)
	out.addFlag(command)
	return command
}

func newActionCommand(action admin.Action) *cobra.Command {
	var purge bool
	short := fmt.Sprintf("As an [[admin]] table's %q; KIND is %s", action, source.List(console.Kinds(action), "or"))
	command := newAdminSubcommand(string(action)+" KIND NAME [KEY=VALUE...]", short, cobra.ArbitraryArgs, func(s console.Session, words []string) (served.Answer, error) {
		return s.Administer(action, words, purge)
	})
	if action == admin.Delete || action == admin.Clear {
		command.Flags().BoolVar(&purge, "purge", false, "remove the queue's messages")
	}
	return command
}

func newRequeueCommand() *cobra.Command {
	var selection client.Selection
	var to string
	command := newAdminSubcommand("requeue [QUEUE]", "Move dead letters back to where they were going", cobra.MaximumNArgs(1), func(s console.Session, queue []string) (served.Answer, error) {
		return s.Requeue(queue, selection, to)
	})
	addSelectionFlags(command, &selection)
	command.Flags().Func("to", "move them to `ADDRESS` instead", func(text string) error {
		to = text
		return console.CheckAddress(text)
	})
	return command
}
