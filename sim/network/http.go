package network

import (
	"encoding/binary"
	"time"

	"github.com/mqesim/mqesim/sim/clock"
)

// The headers give the sizes. In place of the digits that end each, the body's length is in binary.
const (
	requestHeader = "POST /channel/0123456789abcdef HTTP/1.1\r\nHost: qmgr.example.com:8080\r\n" +
		"User-Agent: mqesim\r\nAccept: */*\r\nCache-Control: no-cache\r\n" +
		"Content-Type: application/octet-stream\r\nContent-Length: 0000\r\n\r\n"
	responseHeader = "HTTP/1.1 200 OK\r\nDate: Thu, 01 Jan 1970 00:00:00 GMT\r\nCache-Control: no-store\r\n" +
		"Content-Type: application/octet-stream\r\nContent-Length: 0000\r\n\r\n"
	lengthSize = 8
)

const (
	maxRequests = 2
	// linger is how long a closed socket waits in silence for a turn to send its last bytes.
	linger = 15 * time.Minute
)

// exchange is one end of http long polling on a stream. The dialler's bytes travel in requests
// and the listener's in responses. When all is quiet, one request lies unanswered.
type exchange struct {
	stream     *stream
	waiting    []byte // for this end's next turn
	unanswered int    // requests sent, or received in full
	framing           // of what is arriving
	timer      *clock.Timer
}

// framing is what is still to come of a request or response.
type framing struct {
	headerLeft int
	bodyLeft   uint64
}

func newExchange(t *stream) *exchange {
	x := &exchange{stream: t}
	x.timer = t.net.clock.NewTimer(x)
	x.expectHeader()
	return x
}

func headerFrom(s *Socket) string {
	if s.dialler {
		return requestHeader
	}
	return responseHeader
}

func (x *exchange) expectHeader() { x.headerLeft = len(headerFrom(x.stream.socket.peer)) }

// send waits for the next event, so that what is sent together shares one turn.
func (x *exchange) send(data []byte) {
	n := x.stream.net
	x.waiting = n.buffers.extend(x.waiting, data)
	x.timer.Set(n.clock.Now())
}

// Fire takes a turn, or gives up a closed socket that has waited too long for one.
func (x *exchange) Fire() {
	t := x.stream
	if t.socket.closing && t.flight.length == 0 && t.net.clock.Now()-t.quietSince >= linger {
		t.socket.abort()
		return
	}
	x.takeTurn()
}

// takeTurn sends all that the rules of turn-taking allow or demand.
func (x *exchange) takeTurn() {
	t := x.stream
	if t.isOver() || t.finished {
		return
	}
	x.timer.Cancel()
	for x.isDue() {
		x.writeMessage()
	}
	switch {
	case !t.socket.closing:
	case len(x.waiting) == 0:
		t.finish()
	default:
		x.timer.Set(t.net.clock.Now() + linger)
	}
	t.pump()
}

func (x *exchange) isDue() bool {
	s, hasBytes := x.stream.socket, len(x.waiting) > 0
	if s.dialler {
		return hasBytes && x.unanswered < maxRequests || x.unanswered == 0 && !s.closing
	}
	return hasBytes && x.unanswered > 0 || x.unanswered == maxRequests
}

func (x *exchange) writeMessage() {
	t := x.stream
	var space [len(requestHeader)]byte
	header := space[:copy(space[:], headerFrom(t.socket))]
	binary.BigEndian.PutUint64(header[len(header)-lengthSize:], uint64(len(x.waiting)))
	t.write(header)
	t.write(x.waiting)
	t.net.buffers.put(x.waiting)
	x.waiting = nil
	x.count(t.socket)
}

// count notes a whole request or response from this socket.
func (x *exchange) count(from *Socket) {
	if from.dialler {
		x.unanswered++
	} else {
		x.unanswered--
	}
}

func (x *exchange) receive(data []byte) {
	for len(data) > 0 && !x.stream.isOver() {
		var body []byte
		if body, data = x.next(data); len(body) > 0 {
			x.stream.socket.deliver(body)
		}
		if x.headerLeft == 0 && x.bodyLeft == 0 {
			x.count(x.stream.socket.peer)
			x.expectHeader()
		}
	}
	x.takeTurn()
}

// next passes over what data has of the header, and cuts off what it has of the body.
func (f *framing) next(data []byte) (body, rest []byte) {
	part := min(len(data), f.headerLeft)
	for _, digit := range data[min(max(f.headerLeft-lengthSize, 0), part):part] {
		f.bodyLeft = f.bodyLeft<<8 | uint64(digit)
	}
	f.headerLeft, data = f.headerLeft-part, data[part:]
	size := min(uint64(len(data)), f.bodyLeft)
	f.bodyLeft -= size
	return data[:size], data[size:]
}
