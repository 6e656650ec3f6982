// Package client puts and gets at a queue manager that "mqesim serve" runs.
//
//	c, err := client.Dial(ctx, client.Config{QMgr: "Shop", Credentials: "credentials", Name: "till"})
//	...
//	defer c.Close()
//	err = c.Put(ctx, "Orders@Office", &message.Message{Body: []byte("two teas")})
//
// A Client may be used by many goroutines. When its connection breaks it connects again, for as long
// as it takes, and settles what was under way, so a queue manager's restart only delays a call.
package client

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/address"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/host/credentials"
	"github.com/mqesim/mqesim/engine/host/folder"
	"github.com/mqesim/mqesim/engine/message"
)

// Config says who connects to whom.
type Config struct {
	// QMgr is the queue manager, which must prove its name.
	QMgr defs.Name
	// Address is its host and port. By default it is that of a queue manager whose topology gives none.
	Address string
	// Credentials is the folder that "mqesim credentials" made, and Name says whose to use: by default, admin's.
	Credentials string
	Name        defs.Name
	// Passphrase unlocks them, if they were made with one.
	Passphrase string
}

// MaxUnderWay is how many calls may be unanswered. A further one waits.
const MaxUnderWay = 8192

// thread is the one confirm id of a Client's session.
const thread calls.Thread = 1

// Client is a session with one queue manager.
type Client struct {
	address string
	tls     *tls.Config
	// session names it, and is the origin of its messages' ids.
	session uint64
	slots   chan struct{}
	life    context.Context
	end     context.CancelFunc

	mutex   sync.Mutex
	conn    *calls.Conn // nil while there is none
	trouble error       // why not
	memory  uint64
	lastTag calls.Tag
	pending map[calls.Tag]*call
	// held are the messages that were got, and are not yet confirmed or undone.
	held    map[message.ID]bool
	scratch []byte
}

// Dial connects. The context bounds only that.
func Dial(ctx context.Context, config Config) (*Client, error) {
	own, err := credentials.Folder{Path: config.Credentials, Passphrase: config.Passphrase}.Load(cmp.Or(config.Name, credentials.Administrator))
	if err != nil {
		return nil, err
	}
	if !config.QMgr.Valid() {
		return nil, fmt.Errorf("%q is not the name of a queue manager", config.QMgr)
	}
	where, err := address.Parse(cmp.Or(config.Address, address.Default(config.QMgr)))
	if err != nil {
		return nil, fmt.Errorf("%q %w", config.Address, err)
	}
	c := &Client{
		address: where, tls: own.TLS(config.QMgr), session: folder.Random() | 1, slots: make(chan struct{}, MaxUnderWay),
		pending: map[calls.Tag]*call{}, held: map[message.ID]bool{},
	}
	if c.conn, err = calls.Dial(ctx, c.address, c.tls, calls.Greeting{Session: c.session}); err != nil {
		return nil, fmt.Errorf("%w: %s at %s: %w", ErrUnreachable, config.QMgr, where, err)
	}
	c.memory = c.conn.Memory
	c.life, c.end = context.WithCancel(context.Background())
	go c.keepConnected(c.conn)
	return c, nil
}

// goodbyeTime bounds the wait in Close.
const goodbyeTime = 5 * time.Second

// Close undoes the gets that are not confirmed, and ends the calls that are under way.
func (c *Client) Close() {
	c.mutex.Lock()
	connected := c.conn != nil
	for _, p := range c.pending {
		if p.verb == calls.AssuredPut && p.sent {
			p.abandoned = true // so that it is not put again once its outcome is forgotten
		}
	}
	c.mutex.Unlock()
	if connected {
		ctx, cancel := context.WithTimeout(context.Background(), goodbyeTime)
		defer cancel()
		_, _ = c.ask(ctx, calls.Request{Verb: calls.Goodbye}) // or it lets go of them in time
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.end(); c.conn != nil {
		c.conn.Close()
	}
	for _, p := range c.pending {
		c.finish(p, p.unanswered(ErrClosed))
	}
}

const firstRest, longestRest = 10 * time.Millisecond, time.Second

func (c *Client) keepConnected(conn *calls.Conn) {
	for rest := firstRest; c.life.Err() == nil; {
		var err error
		if conn != nil {
			err, rest = c.read(conn), firstRest
			conn.Close()
			c.lost(err)
		}
		select {
		case <-c.life.Done():
		case <-time.After(rest):
			rest = min(2*rest, longestRest)
		}
		if conn, err = calls.Dial(c.life, c.address, c.tls, c.greeting()); err != nil {
			c.lost(err)
		} else {
			c.resume(conn)
		}
	}
}

func (c *Client) lost(err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.conn, c.trouble = nil, err
	for _, p := range c.pending {
		if p.verb == calls.Goodbye {
			c.finish(p, err)
		}
	}
}

func (c *Client) greeting() calls.Greeting {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	g := calls.Greeting{Session: c.session, Gets: slices.Collect(maps.Keys(c.held))}
	for _, p := range c.pending {
		if p.verb == calls.AssuredPut {
			g.Puts = append(g.Puts, p.id)
		}
	}
	return g
}

// resume asks again, in order, all that it is safe to.
func (c *Client) resume(conn *calls.Conn) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.life.Err() != nil {
		conn.Close()
		return
	}
	forgot := conn.Memory != c.memory
	c.conn, c.trouble, c.memory = conn, nil, conn.Memory
	for _, tag := range slices.Sorted(maps.Keys(c.pending)) {
		if p := c.pending[tag]; p.sent && !p.repeatable(forgot) {
			c.finish(p, p.unanswered(errBroken))
		} else {
			p.repeated = p.sent
			c.send(p)
		}
	}
}

func (c *Client) read(conn *calls.Conn) error {
	var response calls.Response
	for {
		frames, err := conn.Read()
		c.mutex.Lock()
		c.scratch = c.scratch[:0]
		for i := 0; i < len(frames) && err == nil; i++ {
			if err = response.Decode(frames[i]); err == nil && c.pending[response.Tag] != nil {
				c.answered(c.pending[response.Tag], &response)
			}
		}
		conn.Send(c.scratch)
		if c.mutex.Unlock(); err != nil {
			return err
		}
	}
}
