package trace

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/scenarios/ledger"
)

// reader finds the frames in a pipe's pieces.
type reader struct {
	checksummed bool
	// begun is a frame that is not yet whole. Once enough of it is there, load is what it carries.
	begun []byte
	known bool
	load  load
	lanes map[wire.CircuitID]wire.LaneID
	// latest is the last mark that each circuit has carried.
	latest map[wire.CircuitID]wire.Mark
}

// laneEnd is a lane, as one queue manager on its way passes it on.
type laneEnd struct {
	lane wire.LaneID
	from defs.Name
}

// session is the followed messages that a lane's session has sent, and not yet had acknowledged.
type session struct {
	sender  defs.Name
	pending []numbered
}

type numbered struct {
	number  wire.Number
	message *followed
}

// readPiece takes a pipe's next bytes.
func (w *wiretap) readPiece(p *pipe, data []byte) (fresh piece) {
	if len(data) == 0 {
		return fresh
	}
	p.begun = append(p.begun, data...)
	rest := p.begun
	for len(rest) > 0 {
		frame, size := wire.Peek(rest, p.checksummed)
		whole := size > 0 && size <= len(rest)
		if !p.known {
			p.load, p.known = w.identify(p, frame, whole)
		}
		if p.load.message != nil {
			fresh.loads = append(fresh.loads, load{p.load.message, p.load.first, p.load.last && whole})
			p.load.first = false
		}
		if !whole {
			break
		}
		if a, found := answerOf(frame); found {
			fresh.answers = append(fresh.answers, a)
		}
		p.noteCircuit(frame)
		rest, p.load, p.known = rest[size:], load{}, false
	}
	p.begun = append(p.begun[:0], rest...)
	return fresh
}

func (r *reader) noteCircuit(frame wire.Seen) {
	switch frame.Kind {
	case wire.OpenKind:
		if opening, err := wire.DecodeOpen(frame.Body); err == nil {
			if r.lanes == nil {
				r.lanes, r.latest = map[wire.CircuitID]wire.LaneID{}, map[wire.CircuitID]wire.Mark{}
			}
			r.lanes[frame.Circuit] = opening.Lane
		}
	case wire.CloseKind:
		delete(r.lanes, frame.Circuit)
		delete(r.latest, frame.Circuit)
	}
}

// part is what a Data frame carries. Only the first part of a message says which that is.
type part struct {
	mark    wire.Mark
	offset  int64
	last    bool
	message *followed
}

// partOf reports false if too little of a Data frame's body is there to tell.
func (w *wiretap) partOf(body []byte) (p part, known bool) {
	data, err := wire.DecodeData(body)
	if p = (part{mark: data.Mark, offset: data.Offset, last: data.Left == 0}); err != nil || data.Offset > 0 {
		return p, err == nil
	}
	var m message.Message
	if m.Decode(data.Bytes) != nil || len(m.Unwrap().Body) < ledger.MinBody {
		return p, false
	}
	p.message = w.followed[w.Ledger.SerialOf(m.Body)]
	return p, true
}

// identify reports false if it cannot yet say what a frame carries. A covered one must be whole.
func (w *wiretap) identify(p *pipe, frame wire.Seen, whole bool) (l load, known bool) {
	var carried part
	switch {
	case p.lanes == nil:
	case frame.Kind == wire.DataKind:
		carried, known = w.partOf(frame.Body)
	case whole && (frame.Kind == wire.SealedKind || frame.Kind == wire.PackedKind):
		carried, known = w.covered[fingerprintOf(frame.Body)]
	}
	if !known {
		return l, false
	}
	end := laneEnd{p.lanes[frame.Circuit], p.from}
	if carried.offset > 0 {
		carried.message = w.partial[end]
	} else if !carried.last {
		w.partial[end] = carried.message
	}
	l = load{carried.message, p.latest[frame.Circuit] != carried.mark, carried.last}
	if p.latest[frame.Circuit] = carried.mark; l.first && l.message != nil {
		w.expect(carried.mark, p.from, l.message)
	}
	return l, true
}

// expect notes a message whose acknowledgement is to come. Relays only repeat what the sender sent.
func (w *wiretap) expect(mark wire.Mark, from defs.Name, m *followed) {
	s := w.sessions[mark.Token]
	if s == nil {
		s = &session{sender: from}
		w.sessions[mark.Token] = s
	}
	if s.sender == from {
		s.pending = append(s.pending, numbered{mark.Number, m})
	}
}

// answer says how far a lane's messages are stored and, with a reason, refuses the rest.
type answer struct {
	circuit wire.CircuitID
	mark    wire.Mark
	reason  defs.Reason
}

func answerOf(frame wire.Seen) (a answer, found bool) {
	switch frame.Kind {
	case wire.AckKind:
		ack, err := wire.DecodeAck(frame.Body)
		return answer{frame.Circuit, ack.Mark, defs.OK}, err == nil
	case wire.OpenedKind:
		opened, err := wire.DecodeOpened(frame.Body)
		return answer{frame.Circuit, opened.Mark, opened.Reason}, err == nil
	}
	return a, false
}

// refuse holds up all that a session had sent on a pipe. The engine tells only of the first.
func (w *wiretap) refuse(a answer, out *pipe) {
	if a.reason == defs.OK || out == nil {
		return
	}
	token := out.latest[a.circuit].Token
	if s := w.sessions[token]; s != nil && s.sender == out.from {
		for _, refused := range s.pending {
			refused.message.held = ledger.Reason(a.reason)
			w.emit(refused.message, Event{Kind: Held, QMgr: s.sender, Reason: a.reason.String()})
		}
		delete(w.sessions, token)
	}
}

func (w *wiretap) acknowledge(mark wire.Mark, from, to defs.Name) {
	s := w.sessions[mark.Token]
	if s == nil || s.sender != to {
		return
	}
	for ; len(s.pending) > 0 && s.pending[0].number <= mark.Number; s.pending = s.pending[1:] {
		w.emit(s.pending[0].message, Event{Kind: Acknowledged, QMgr: from, To: to})
	}
	if len(s.pending) == 0 {
		delete(w.sessions, mark.Token)
	}
}
