package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/internal/units"
)

// Getting is what get is told.
type Getting struct {
	Reading
	Wait   time.Duration
	Follow bool
}

// A batch shares its syncs. It grows while the queue keeps it full, until it is this large.
const largestBatch, largestBatchSize = 1024, 4 * units.MiB

// Open refuses a standard output that is closed, or a slip in a script would empty the queue.
func (g *Getting) Open() error {
	if err := g.Reading.Open(); err != nil {
		return err
	}
	if g.to == os.Stdout && isStandIn(g.to) {
		return fmt.Errorf("the output is closed, which would lose the messages; to discard them, send it to %s", os.DevNull)
	}
	return nil
}

// isStandIn knows the null device that Go puts in the place of a closed file. Unlike a shell's, it can be read.
func isStandIn(file *os.File) bool {
	info, _ := file.Stat()
	null, err := os.Stat(os.DevNull)
	if err != nil || runtime.GOOS == "windows" || !os.SameFile(info, null) {
		return false
	}
	_, err = file.Read(make([]byte, 1))
	return errors.Is(err, io.EOF)
}

// Do gets until the queue is empty, or the user interrupts.
func (g *Getting) Do(s Session) error {
	got := 0
	for size := 1; s.Interrupted.Err() == nil && (g.Count == 0 || got < g.Count); {
		if g.Count > 0 {
			size = min(size, g.Count-got)
		}
		batch, err := g.fetch(s, size)
		if err = errors.Join(err, g.settle(s, batch)); err != nil {
			return err
		}
		if got += len(batch); len(batch) == 0 {
			break
		}
		bytes := units.Size(1)
		for _, d := range batch {
			bytes = max(bytes, d.Size())
		}
		size = max(1, min(2*len(batch), largestBatch, int(largestBatchSize/bytes)))
	}
	if got < g.Count {
		return fmt.Errorf("got %d of %s", got, units.Counted(int64(g.Count), "message"))
	}
	return nil
}

// fetch waits, if it is to, only when there is nothing at all.
func (g *Getting) fetch(s Session, size int) (batch []*client.Delivery, failure error) {
	ctx, cancel := s.patience()
	defer cancel()
	now, gets := g.Selection, make([]client.PendingGet, size)
	now.NoWait = true
	for i := range gets {
		gets[i] = s.Client.BeginGet(ctx, g.Queue, now)
	}
	for _, get := range gets {
		if d, err := get.Wait(ctx); err == nil {
			batch = append(batch, d)
		} else if !errors.Is(err, client.ErrEmpty) && (!g.Follow || ctx.Err() == nil) {
			failure = fmt.Errorf("%s: %w", g.Queue, err)
		}
	}
	if len(batch) > 0 || failure != nil || !g.Follow && g.Wait == 0 {
		return batch, failure
	}
	waiting := s.Interrupted
	if !g.Follow {
		waiting, cancel = context.WithTimeout(waiting, g.Wait)
		defer cancel()
	}
	d, err := s.Client.Get(waiting, g.Queue, g.Selection)
	if err == nil {
		return []*client.Delivery{d}, nil
	} else if waiting.Err() != nil && (g.Follow || !errors.Is(err, client.ErrUnreachable)) {
		return nil, nil
	}
	return nil, fmt.Errorf("%s: %w", g.Queue, err)
}

// settle confirms those that were written out whole. The rest go back when the session ends.
func (g *Getting) settle(s Session, batch []*client.Delivery) error {
	for _, d := range batch {
		g.add(engine.Content{Message: &d.Message, Reason: d.Reason, Address: d.Intended})
	}
	written, failure := g.flush(true)
	ctx, cancel := s.patience()
	defer cancel()
	confirms := make([]client.Pending, written)
	for i := range confirms {
		confirms[i] = batch[i].BeginConfirm(ctx)
	}
	var unconfirmed int64
	var why error
	for _, confirm := range confirms {
		if err := confirm.Wait(ctx); err != nil {
			unconfirmed, why = unconfirmed+1, err
		}
	}
	if why != nil {
		why = fmt.Errorf("%s written but not confirmed, and may be got again: %w", units.Counted(unconfirmed, "message"), why)
	}
	return errors.Join(failure, why)
}
