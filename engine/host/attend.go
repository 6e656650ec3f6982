package host

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"maps"
	"net"
	"slices"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/host/outbox"
	"github.com/mqesim/mqesim/engine/message"
)

// maxUnsent is how far a client may fall behind in reading before its requests wait.
const maxUnsent = 1 << 20

// attendant serves one connection of a client.
type attendant struct {
	*server
	name          defs.Name
	administrator bool
	session       session
	out           *outbox.Outbox
	ended         bool
	underWay      int
	// waiting are the gets that are yet to be answered.
	waiting map[calls.Tag]*errand
	outputs map[int64]*engine.Output
	permit  permit

	// These are scratch.
	request     calls.Request
	message     message.Message
	frame, body []byte
}

func (s *server) attend(g *guest, raw net.Conn) {
	config := s.Credentials.TLS("")
	config.NextProtos = []string{calls.Protocol}
	conn := tls.Server(raw, config)
	err := conn.Handshake()
	a := &attendant{server: s, out: outbox.New(), waiting: map[calls.Tag]*errand{}, outputs: map[int64]*engine.Output{}}
	if err == nil {
		a.name, err = s.Credentials.Peer(conn.ConnectionState())
	}
	if err != nil {
		s.Log.Debug("refused a client", "address", raw.RemoteAddr(), "error", err)
		return
	}
	a.administrator = s.Credentials.IsAdministrator(a.name) || a.name == s.Name
	s.call(func() {
		g.proved()
		g.dismiss = a.end
		s.writers.Go(func() { a.out.Pump(conn) })
	})
	frames := calls.Frames{From: conn}
	for going := true; going; a.out.AwaitRoom(maxUnsent) {
		batch, err := frames.Read()
		going = err == nil && s.call(func() { s.qm.Together(func() { a.serve(batch) }) })
	}
}

var errOutOfTurn = errors.New("a request is out of turn, or there are too many under way")

func (a *attendant) serve(frames [][]byte) {
	for i := 0; i < len(frames) && !a.ended; i++ {
		r := &a.request
		err := r.Decode(frames[i])
		if err == nil && ((r.Verb == calls.Hello) != (a.session == 0) || a.underWay >= calls.MaxUnderWay) {
			err = errOutOfTurn
		}
		if err == nil {
			err = a.do(r)
		}
		if err != nil {
			a.Log.Warn("dropped a client", "name", a.name, "error", err)
			a.end()
		}
	}
	a.request, a.message = calls.Request{}, message.Message{} // or they would keep a large frame's memory
}

func (a *attendant) hello(r *calls.Request) error {
	var greeting calls.Greeting
	if err := json.Unmarshal(r.Body, &greeting); err != nil {
		return err
	}
	a.sessions.attach(a, &greeting)
	a.respond(&calls.Response{Tag: r.Tag, Body: admin.Encode(calls.Welcome{Memory: a.qm.Identity() ^ a.folder.Instance.Folder})})
	return nil
}

// end keeps what the client holds, since it may be back.
func (a *attendant) end() {
	a.out.Close()
	if a.ended || a.over {
		return
	}
	if a.ended = true; a.sessions.attached[a.session] == a {
		delete(a.sessions.attached, a.session)
	}
	a.cancelGets()
}

func (a *attendant) cancelGets() {
	for _, tag := range slices.Sorted(maps.Keys(a.waiting)) {
		a.cancel(tag)
	}
}

func (a *attendant) cancel(tag calls.Tag) {
	if e := a.waiting[tag]; e != nil {
		e.queue.Cancel(e)
	}
}

func (a *attendant) respond(r *calls.Response) {
	a.Events.Flush()
	a.frame = r.Append(a.frame[:0])
	if a.out.Send(a.frame); cap(a.frame) > maxUnsent {
		a.frame, a.body = nil, nil
	}
}

// refuse answers at once, with a sentence if the reason is not enough.
func (a *attendant) refuse(r *calls.Request, reason defs.Reason, sentence string) {
	a.respond(&calls.Response{Tag: r.Tag, Status: engine.Refused, Reason: reason, Body: []byte(sentence)})
}
