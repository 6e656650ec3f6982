package main

import (
	"context"
	"errors"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/mqesim/mqesim/cmd/mqesim/internal/console"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/engine/host/credentials"
)

// connection is the flags of a command that talks to a running queue manager.
type connection struct {
	config      client.Config
	credentials credentials.Folder
	timeout     time.Duration
}

const clientStatuses = `

Exit status: 0 if it was done, 1 if not, 2 for bad input or usage.`

func (c *connection) addFlags(command *cobra.Command) {
	addQMgrFlag(command, &c.config.QMgr)
	command.Flags().StringVar(&c.config.Address, "server", "", "its `ADDRESS`, if its topology or --listen gives one")
	command.Flags().StringVar((*string)(&c.config.Name), "as", string(credentials.Administrator), "use the credentials of `NAME`")
	addCredentialsFlag(command, &c.credentials)
	c.timeout = 30 * time.Second
	addTimeFlag(command, "timeout", &c.timeout, "wait this `TIME` for each answer, connecting again if need be (default 30s)")
}

// startTime is how long a queue manager that is not there is given to appear, so a script can start it and go on.
const startTime = 5 * time.Second

func (c *connection) dial(ctx context.Context) (*client.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		connected, err := client.Dial(ctx, c.config)
		if !errors.Is(err, syscall.ECONNREFUSED) || time.Since(began) > min(startTime, c.timeout/2) {
			return connected, err
		}
	}
}

// talk connects, and does some work. What goes wrong from then on is a failure, not bad input.
func (c *connection) talk(work func(console.Session) error) error {
	ctx, stop := untilInterrupted()
	defer stop()
	signal.Ignore(syscall.SIGPIPE) // A reader that has left must not keep messages from being put back.
	c.config.Credentials, c.config.Passphrase = c.credentials.Path, c.credentials.Passphrase
	connected, err := c.dial(ctx)
	if err == nil {
		err = work(console.Session{Client: connected, QMgr: c.config.QMgr, Interrupted: ctx, Timeout: c.timeout})
		connected.Close()
	} else if !errors.Is(err, client.ErrUnreachable) {
		return err
	}
	if err != nil && !errors.Is(err, errFailed) && !console.IsBadInput(err) {
		complain(err)
		return errFailed
	}
	return err
}

func addSelectionFlags(command *cobra.Command, s *client.Selection) {
	addBytesFlag(command, "message-id", &s.MessageID, "only messages with this message id, as `TEXT`")
	addBytesFlag(command, "correlation-id", &s.CorrelationID, "only messages with this correlation id, as `TEXT`")
	command.Flags().Func("id", "only the message with this unique `ID`", func(text string) (err error) {
		s.ID, err = console.ParseID(text)
		return err
	})
}
