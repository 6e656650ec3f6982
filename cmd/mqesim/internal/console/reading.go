package console

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/engine/host/folder"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/reports/served"
)

// Reading is what get and browse are told.
type Reading struct {
	Queue     string
	Selection client.Selection
	// Count is 0 for all.
	Count int
	Raw   bool
	// JSON is a file's name, "-" or empty.
	JSON string

	to               *os.File
	terminal, stored bool
	waiting          bytes.Buffer
	ends             []int // of each message in waiting
}

// Open opens the output. A file is added to, since what it holds may be the only copy of earlier messages.
func (r *Reading) Open() (err error) {
	if r.to = os.Stdout; r.JSON != "" && r.JSON != "-" {
		if r.to, err = os.OpenFile(r.JSON, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
			return fmt.Errorf("--json: %w", err)
		}
	}
	info, err := r.to.Stat()
	r.terminal, r.stored = term.IsTerminal(int(r.to.Fd())), err == nil && info.Mode().IsRegular()
	if !r.stored || r.to == os.Stdout {
		return err
	}
	// A power loss could otherwise take a new file, with messages that were confirmed.
	path, err := filepath.EvalSymlinks(r.JSON)
	if err != nil {
		return fmt.Errorf("--json: %w", err)
	}
	return folder.SyncNames(filepath.Dir(path))
}

// Close closes it.
func (r *Reading) Close() { _ = r.to.Close() }

func (r *Reading) add(c engine.Content) {
	switch body := c.Message.Body; {
	case r.JSON != "":
		_ = reports.JSON(&r.waiting, served.MessageOf(c)) // A Buffer never fails.
	case r.terminal:
		r.waiting.WriteString(source.Printable(string(body)) + "\n")
	default:
		if r.waiting.Write(body); !r.Raw {
			r.waiting.WriteByte('\n')
		}
	}
	r.ends = append(r.ends, r.waiting.Len())
}

// flush says how many of the messages were written whole.
func (r *Reading) flush(sync bool) (whole int, err error) {
	if len(r.ends) == 0 {
		return 0, nil
	}
	size, err := r.to.Write(r.waiting.Bytes())
	whole, _ = slices.BinarySearch(r.ends, size+1)
	if err != nil && r.stored {
		err = errors.Join(err, r.takeBack(size-append([]int{0}, r.ends...)[whole]))
	}
	r.waiting.Reset()
	if r.ends = r.ends[:0]; sync && r.stored {
		if unsynced := r.to.Sync(); unsynced != nil {
			return 0, errors.Join(err, unsynced)
		}
	}
	return whole, err
}

// takeBack removes the part of a message that a full file took, lest the next get continue its line.
func (r *Reading) takeBack(size int) error {
	if size == 0 {
		return nil
	}
	end, err := r.to.Seek(-int64(size), io.SeekCurrent)
	if err != nil {
		return err
	}
	return r.to.Truncate(end)
}

// Browse writes the messages on the queue.
func (r *Reading) Browse(s Session) error {
	ctx, cancel := context.WithCancel(s.Interrupted)
	defer cancel()
	impatience, count := time.AfterFunc(s.Timeout, cancel), 0
	for content, err := range s.Client.Browse(ctx, r.Queue, r.Selection) {
		if impatience.Stop(); err != nil {
			return fmt.Errorf("%s: %w", r.Queue, err)
		}
		r.add(content)
		if _, err := r.flush(false); errors.Is(err, syscall.EPIPE) {
			return nil
		} else if count++; err != nil || count == r.Count {
			return err
		}
		impatience.Reset(s.Timeout)
	}
	return nil
}
