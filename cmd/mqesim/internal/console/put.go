package console

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/reports/served"
)

// Putting is what put is told.
type Putting struct {
	Address string
	// Texts are the bodies. With none, Input has one on each line, or is one if Whole.
	Texts    []string
	Input    io.Reader
	Whole    bool
	Template message.Message
	Expiry   time.Duration
}

const putsUnderWay = 1024

// Do puts until the input ends, a put fails or the user interrupts, and then settles those under way.
func (p *Putting) Do(s Session) *served.Puts {
	result := served.NewPuts(p.Address)
	reading, stop := context.WithCancel(s.Interrupted)
	defer stop()
	bodies, begun := make(chan []byte, 1), make(chan client.Pending, putsUnderWay)
	var unread, ending error
	go func() {
		defer close(bodies)
		unread = p.read(bodies)
	}()
	go func() {
		defer close(begun)
		if ending = p.begin(reading, s.Client, bodies, begun); ending == nil {
			ending = unread
		}
	}()
	giveUp := false
	for pending := range begun {
		ctx, cancel := s.patience()
		if giveUp {
			cancel()
		}
		err := pending.Wait(ctx)
		if cancel(); err != nil {
			stop()
		}
		giveUp = giveUp || errors.Is(err, context.DeadlineExceeded)
		result.Add(err, errors.Is(err, client.ErrInDoubt))
	}
	if ending != nil {
		result.Unread = ending.Error()
	}
	return result
}

var errStopped = errors.New("it stopped there")

func (p *Putting) begin(ctx context.Context, c *client.Client, bodies <-chan []byte, begun chan<- client.Pending) error {
	for m := p.Template; ; {
		select {
		case <-ctx.Done():
			return errStopped
		case body, more := <-bodies:
			if !more {
				return nil
			} else if ctx.Err() != nil {
				return errStopped
			}
			if m.Body = body; p.Expiry > 0 {
				m.Expires = message.WallTime(time.Now().UnixNano()).Add(p.Expiry)
			}
			begun <- c.BeginPut(context.Background(), p.Address, &m)
		}
	}
}

// read keeps a carriage return, so that get gives back the bytes that were put.
func (p *Putting) read(bodies chan<- []byte) error {
	for _, text := range p.Texts {
		bodies <- []byte(text)
	}
	if len(p.Texts) > 0 {
		return nil
	}
	lines, count := bufio.NewScanner(p.Input), 0
	lines.Buffer(make([]byte, 64<<10), int(defs.MaxMessageSize)+1)
	lines.Split(func(data []byte, atEnd bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n'); end >= 0 && !p.Whole {
			return end + 1, data[:end], nil
		} else if atEnd && (len(data) > 0 || p.Whole && count == 0) {
			return len(data), data[:len(data):len(data)], bufio.ErrFinalToken
		}
		return 0, nil, nil
	})
	for ; lines.Scan() && lines.Err() == nil; count++ {
		bodies <- bytes.Clone(lines.Bytes())
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the next message is larger than the limit of %d MiB", defs.MaxMessageSize>>20)
	}
	return lines.Err()
}
