package engine

import (
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/units"
)

// session is what the journal says, with each number, of where the message was sent.
type session struct {
	token   wire.Token
	encoded []byte
	// doubt has the session's messages once their lane has gone another way.
	doubt    *doubt
	path     path
	identity wire.Identity
	minSize  units.Size // of the lane
	// service is not journalled, since no number of a weaker one need be.
	service defs.Service
}

// path is the queue managers that a session passes, and last its receiver, with spaces between.
type path string

func pathOf(opened *wire.Opened) path {
	p := path(opened.Receiver)
	for _, relay := range slices.Backward(opened.Relays) {
		p = path(relay) + " " + p
	}
	return p
}

func (p path) receiver() defs.Name { return defs.Name(p[strings.LastIndexByte(string(p), ' ')+1:]) }

func (p path) names() (names []defs.Name) {
	for name := range strings.SplitSeq(string(p), " ") {
		names = append(names, defs.Name(name))
	}
	return names
}

func newSession(token wire.Token, identity wire.Identity, p path, minSize units.Size) *session {
	b := codec.AppendFixed(codec.AppendFixed(make([]byte, 0, 32), token), identity)
	return &session{token: token, encoded: codec.AppendNumber(codec.AppendText(b, p), minSize), path: p, identity: identity, minSize: minSize}
}

func readSession(r *codec.Reader, known map[wire.Token]*session) *session {
	token, identity, p, minSize := wire.Token(r.Fixed()), wire.Identity(r.Fixed()), r.Bytes(), units.Size(r.Number())
	if known[token] == nil {
		known[token] = newSession(token, identity, path(p), minSize)
	}
	return known[token]
}

// wentTo reports whether an answer is from the session's receiver. That is also known by its
// journal and by its token, in case its name was altered on the way.
func (s *session) wentTo(opened *wire.Opened) bool {
	return s.path.receiver() == opened.Receiver || s.identity == opened.Identity && s.identity != 0 || s.token == opened.Mark.Token && s.token != 0
}

// Receive is for the channel.
func (l *lane) Receive(frame wire.Frame) error {
	if l.q.phase >= closing {
		return nil
	}
	switch frame.Kind {
	case wire.AckKind:
		ack, err := wire.DecodeAck(frame.Body)
		if err == nil && l.state == open && ack.Token == l.session.token {
			l.acknowledged(ack)
		}
		return err
	case wire.OpenedKind:
		opened, err := wire.DecodeOpened(frame.Body)
		if err == nil {
			l.answered(&opened)
		}
		return err
	}
	return codec.ErrMalformed
}

// answered takes the answer to an Open, or a refusal that ends the session.
func (l *lane) answered(opened *wire.Opened) {
	if l.asking.learns(opened) {
		l.endSession()
		l.board("")
		l.kick()
		return
	} else if !l.trusts(opened) {
		l.lost(defs.NotAuthorized, false)
		return
	}
	l.unsent, l.tries = nil, 0
	l.settle(&l.flight, opened)
	l.settleDoubts(opened)
	l.q.writeSettled()
	stop := opened.Stop || l.keeping != nil && l.keeping.listener
	l.strict, l.lenient = stop && !l.waited(), !stop
	if l.strict {
		l.way.makeStrict()
	}
	switch {
	case opened.Reason != defs.OK:
		l.refused(opened.Reason)
	case opened.MaxSize < l.minSize:
		l.refused(defs.TooLarge)
	case l.state != opening:
		l.lost(defs.Unreachable, false)
	default:
		l.leaveInDoubt() // whatever went to another queue manager
		l.begin(opened)
	}
}

func (l *lane) refused(reason defs.Reason) {
	l.stopsOthers = l.strict
	l.leaveInDoubt()
	l.lost(reason, false)
}

// settle ends the doubt about every message that was sent to the queue manager that answered.
//
// Numbers start anew in each session, and the receiver keeps only its last mark. That is enough,
// because all that one session left in doubt is settled, for good, before the next with that
// receiver sends anything.
func (l *lane) settle(entries *list, opened *wire.Opened) {
	for e := range entries.backward() {
		switch sent := e.session; {
		case !sent.wentTo(opened):
		case sent.weakFor(e) && (opened.Reason == defs.OK || l.state != open):
			l.settleWeakly(entries, e)
		case sent.token == opened.Mark.Token && e.number <= opened.Mark.Number:
			l.arrived(e)
		case l.waited() && sent.identity != opened.Identity:
			// The receiver has lost its memory, so its "no" means nothing.
			l.land(e)
			l.q.endWait(e, InDoubt, defs.Unreachable)
		case e.data == nil:
			l.land(e)
			l.q.endWait(e, Undone, defs.OK)
		default:
			// The journal may keep the old number: it would be settled the same way again.
			entries.remove(e)
			l.putBack(e)
		}
	}
}

// arrived ends an entry in flight that the receiver has stored.
func (l *lane) arrived(e *entry) {
	l.land(e)
	if l.backoff, l.retries, l.reason, l.furthestAcknowledged = 0, 0, defs.OK, 0; l.waited() {
		l.q.endWait(e, Done, defs.OK)
	} else {
		l.q.deleteLater(e)
		l.q.discard(e)
	}
}

func (l *lane) begin(opened *wire.Opened) {
	l.state, l.stopsOthers = open, false
	l.restart(newSession(opened.Token, opened.Identity, pathOf(opened), l.minSize), opened, l.q.host.Now())
	l.session.service = l.service()
	// The first message of this session replaces the mark, so earlier deletions must be safe by then.
	l.q.depend(&l.place)
	if l.sender != nil {
		l.sender.begun()
	}
	if l.pump(); l.state == open && l.empty() && l.sender == nil {
		l.endSession()
	}
	l.changed()
}

// setAside deals with a waiting entry that is too large for the session.
func (l *lane) setAside(e *entry) {
	q := l.q
	switch {
	case l.waited():
		q.withdraw(e)
		q.endWait(e, Refused, defs.TooLarge)
	case l.strict:
		// The session is ended only when nothing is in flight, so that the reason falls on this message.
		if l.stopsOthers = true; l.flight.first == nil {
			l.refused(defs.TooLarge)
		}
	default:
		// On a lane of its own it holds up no other, and whoever cannot take it says what becomes of it.
		q.withdraw(e)
		q.laneOf(laneKey{l.place.placeKey, l.maxSize + 1}).take(e)
	}
}
