package calls

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/host/outbox"
)

// HandshakeTime is how long a connection may take to prove who is at its ends.
const HandshakeTime = 20 * time.Second

// Conn is a client's end of one connection.
type Conn struct {
	Welcome
	conn   net.Conn
	out    *outbox.Outbox
	frames Frames
}

// Dial connects, and begins or resumes a session.
func Dial(ctx context.Context, address string, config *tls.Config, greeting Greeting) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, HandshakeTime)
	defer cancel()
	config = config.Clone()
	config.NextProtos = []string{Protocol}
	conn, err := (&tls.Dialer{Config: config}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	c := &Conn{conn: conn, out: outbox.New(), frames: Frames{From: conn}}
	go c.out.Pump(conn)
	defer context.AfterFunc(ctx, c.Close)()
	if err = c.greet(greeting); err != nil {
		c.Close()
		return nil, errors.Join(ctx.Err(), err)
	}
	return c, nil
}

func (c *Conn) greet(greeting Greeting) error {
	c.Send((&Request{Verb: Hello, Body: admin.Encode(greeting)}).Append(nil))
	var response Response
	frames, err := c.frames.Read()
	switch {
	case err != nil:
		return err
	case len(frames) != 1 || response.Decode(frames[0]) != nil:
		return codec.ErrMalformed
	case response.Status != engine.Done:
		return fmt.Errorf("it refused: %q", response.Body)
	}
	return json.Unmarshal(response.Body, &c.Welcome)
}

// Send copies encoded requests, and does not wait.
func (c *Conn) Send(frames []byte) { c.out.Send(frames) }

// Read is like Frames.Read.
func (c *Conn) Read() ([][]byte, error) { return c.frames.Read() }

// Close breaks the connection at once.
func (c *Conn) Close() {
	c.out.Close()
	_ = c.conn.(*tls.Conn).NetConn().Close() // Its reader reports the end.
}
