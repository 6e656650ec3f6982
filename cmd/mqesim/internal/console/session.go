// Package console is what the commands for real queue managers do, apart from their flags.
package console

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/reports/served"
)

// Session is a command's connection to a queue manager.
type Session struct {
	Client *client.Client
	QMgr   defs.Name
	// Interrupted ends when the user has had enough. What is under way is still settled.
	Interrupted context.Context
	Timeout     time.Duration
}

// patience bounds the wait for an answer that matters even after an interrupt.
func (s Session) patience() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.Background(), s.Timeout)
}

// IsBadInput reports whether an error is the user's mistake.
func IsBadInput(err error) bool { return errors.As(err, new(source.Problems)) }

// CheckAddress says why a text is not "Queue" or "Queue@QueueManager".
func CheckAddress(text string) error {
	if err := tomlfile.CheckAddress(text, "", ""); err != nil {
		return fmt.Errorf("%s %w", source.Quote(text), err)
	}
	return nil
}

// ParseID reads a message's unique id, as the JSON gives it.
func ParseID(text string) (id message.ID, err error) {
	if _, err = fmt.Sscanf(text, "%x-%d", &id.Origin, &id.Serial); err != nil || served.FormatID(id) != text || !id.Valid() || id == (message.ID{}) {
		return id, errors.New("it is not an id as browse --json gives it")
	}
	return id, nil
}
