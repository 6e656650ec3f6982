// Package outbox lets bytes be sent without waiting. All that gathers during one write shares the next.
package outbox

import (
	"io"
	"net"
	"sync"
	"time"
)

// linger is how long what is left may take to leave, once the outbox is closed.
const linger = 2 * time.Second

// largestKept keeps one large message from holding its memory for good.
const largestKept = 1 << 20

// Outbox holds bytes until Pump writes them.
type Outbox struct {
	mutex   sync.Mutex
	changed sync.Cond
	waiting []byte
	closed  bool
	conn    net.Conn
}

// New returns an empty outbox.
func New() *Outbox {
	o := &Outbox{}
	o.changed.L = &o.mutex
	return o
}

// Send copies data.
func (o *Outbox) Send(data []byte) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if !o.closed {
		o.waiting = append(o.waiting, data...)
		o.changed.Broadcast()
	}
}

// Close ends Pump, once it has written what is waiting.
func (o *Outbox) Close() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.closed = true; o.conn != nil {
		_ = o.conn.SetWriteDeadline(time.Now().Add(linger)) // If it is closed, so much the better.
	}
	o.changed.Broadcast()
}

// AwaitRoom waits until no more than so many bytes are waiting.
func (o *Outbox) AwaitRoom(most int) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for len(o.waiting) > most && !o.closed {
		o.changed.Wait()
	}
}

// Pump writes until the outbox is closed or a write fails, and then closes the connection.
func (o *Outbox) Pump(conn net.Conn) {
	o.mutex.Lock()
	o.conn = conn
	o.mutex.Unlock()
	o.pump(conn)
	o.Close()
	_ = conn.Close() // Its reader reports the end.
}

func (o *Outbox) pump(to io.Writer) {
	for batch := o.take(nil); len(batch) > 0; batch = o.take(batch) {
		if _, err := to.Write(batch); err != nil {
			return
		}
		if cap(batch) > largestKept {
			batch = nil
		}
	}
}

func (o *Outbox) take(spare []byte) (batch []byte) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for len(o.waiting) == 0 && !o.closed {
		o.changed.Wait()
	}
	batch, o.waiting = o.waiting, spare[:0]
	o.changed.Broadcast()
	return batch
}
