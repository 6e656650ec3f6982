package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/console"
	"github.com/mqesim/mqesim/engine/defs"
)

func newPutCommand() *cobra.Command {
	var (
		to       connection
		out      output
		priority int
	)
	putting := console.Putting{Input: os.Stdin}
	command := &cobra.Command{
		Use:   "put ADDRESS [TEXT...] --qmgr NAME",
		Short: "Put messages at a running queue manager",
		Long: `Puts each TEXT as a message or, with none, each line of standard input. If the connection
breaks, it connects again and finds out what became of each, so none is lost or repeated.
It stops reading at the first that fails, and says which were refused and which are in doubt.` + clientStatuses,
		Example: `  mqesim put Sales@Office "two teas" --qmgr Till1
  tail -f sales.log | mqesim put Sales@Office --qmgr Till1
  mqesim put Scans@Office --whole --qmgr Till1 < scan.png`,
		Args: withUsage(anAddress("an address, such as Orders@Office")),
		RunE: func(command *cobra.Command, arguments []string) error {
			if command.Flags().Changed("priority") {
				putting.Template.Priority = defs.PriorityOf(priority)
			}
			if putting.Address, putting.Texts = arguments[0], arguments[1:]; putting.Whole && len(putting.Texts) > 0 {
				return usageError(command, errors.New("--whole is for standard input, so give no TEXT"))
			}
			if err := out.check(); err != nil {
				return err
			}
			return to.talk(func(s console.Session) error { return out.answer(putting.Do(s)) })
		},
	}
	to.addFlags(command)
	flags := command.Flags()
	flags.BoolVar(&putting.Whole, "whole", false, "put all of standard input as one message")
	flags.Var(bounded[int]{&priority, 0, defs.Levels - 1}, "priority", "give them priority `N`, from 0 to 9 (default the queue's)")
	addTimeFlag(command, "expiry", &putting.Expiry, "have them expire after this `TIME`")
	flags.BoolVar(&putting.Template.NonPersistent, "non-persistent", false, "leave them out of the journal")
	addBytesFlag(command, "message-id", &putting.Template.MessageID, "give them this message id, as `TEXT`")
	addBytesFlag(command, "correlation-id", &putting.Template.CorrelationID, "give them this correlation id, as `TEXT`")
	addBytesFlag(command, "reply-to", &putting.Template.ReplyTo, "say that replies go to `ADDRESS`")
	out.addFlag(command)
	return command
}
