package host

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	channelPath = "/channel"
	// maxRequests may be unanswered, so the dialler can speak while one waits for the listener to.
	maxRequests = 2
	maxHeader   = 8 << 10

	bodyHeader = "Content-Type: application/octet-stream\r\nContent-Length: %d\r\n\r\n"
)

var errNoChannel = errors.New("the other end speaks HTTP, but is no queue manager")

// exchange makes a stream of HTTP/1.1 long polling on one connection. The dialler's bytes travel in
// requests and the listener's in responses. When all is quiet, one request lies unanswered.
type exchange struct {
	net.Conn
	// host is empty at the listener.
	host    string
	limited io.LimitedReader
	reader  *bufio.Reader
	body    io.Reader // nil between messages

	mutex      sync.Mutex
	changed    sync.Cond
	waiting    []byte
	unanswered int
	closed     bool
}

func newExchange(conn net.Conn, host string) *exchange {
	x := &exchange{Conn: conn, host: host, limited: io.LimitedReader{R: conn}}
	x.reader, x.changed.L = bufio.NewReader(&x.limited), &x.mutex
	go x.takeTurns()
	return x
}

func (x *exchange) update(change func()) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	change()
	x.changed.Broadcast()
}

// Write waits until its bytes have had their turn.
func (x *exchange) Write(data []byte) (int, error) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.waiting = data
	for x.changed.Broadcast(); len(x.waiting) > 0; x.changed.Wait() {
		if x.closed {
			return 0, net.ErrClosed
		}
	}
	return len(data), nil
}

// SetWriteDeadline is only called to end the stream, and must also end the wait for a turn.
func (x *exchange) SetWriteDeadline(at time.Time) error {
	time.AfterFunc(time.Until(at), func() { discard(x) })
	return nil
}

func (x *exchange) Close() error {
	x.update(func() { x.closed = true })
	return x.Conn.Close()
}

func (x *exchange) isDue() bool {
	if x.host != "" {
		return len(x.waiting) > 0 && x.unanswered < maxRequests || x.unanswered == 0
	}
	return len(x.waiting) > 0 && x.unanswered > 0 || x.unanswered >= maxRequests
}

func (x *exchange) takeTurns() {
	defer discard(x)
	for {
		header, body := x.awaitTurn()
		if header == nil {
			return
		}
		if _, err := (&net.Buffers{header, body}).WriteTo(x.Conn); err != nil {
			return
		}
		if len(body) > 0 {
			x.update(func() { x.waiting = nil })
		}
	}
}

func (x *exchange) awaitTurn() (header, body []byte) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	for !x.closed && !x.isDue() {
		x.changed.Wait()
	}
	switch {
	case x.closed:
		return nil, nil
	case x.host == "":
		x.unanswered--
		header = []byte("HTTP/1.1 200 OK\r\nCache-Control: no-store\r\n")
	default:
		x.unanswered++
		header = []byte("POST " + channelPath + " HTTP/1.1\r\nHost: " + x.host + "\r\nUser-Agent: mqesim\r\nCache-Control: no-cache\r\n")
	}
	return fmt.Appendf(header, bodyHeader, len(x.waiting)), x.waiting
}

func (x *exchange) Read(into []byte) (count int, err error) {
	for count == 0 && err == nil {
		if x.body == nil {
			err = x.readHeader()
		} else if count, err = x.body.Read(into); errors.Is(err, io.EOF) {
			x.body, err = nil, nil
			x.update(x.countMessage)
		}
	}
	if err != nil {
		discard(x)
	}
	return count, err
}

func (x *exchange) countMessage() {
	if x.host == "" {
		x.unanswered++
	} else {
		x.unanswered--
	}
}

func (x *exchange) readHeader() error {
	x.limited.N = maxHeader
	defer func() { x.limited.N = math.MaxInt64 }()
	if x.host != "" {
		response, err := http.ReadResponse(x.reader, nil)
		if err != nil || response.StatusCode != http.StatusOK {
			return cmp.Or(err, errNoChannel)
		}
		x.body = response.Body
		return nil
	}
	request, err := http.ReadRequest(x.reader)
	if err != nil || request.Method != http.MethodPost || request.URL.Path != channelPath {
		return cmp.Or(err, errNoChannel)
	}
	x.body = request.Body
	return nil
}
