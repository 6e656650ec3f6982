package trace

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/engine/datagram"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/sim/network"
)

// wiretap tells what befalls the packets that carry followed messages. On every adapter a channel's
// frames travel in numbered pieces, which are first sent in order, and are read in order.
type wiretap struct {
	*Tracer
	pipes    map[*network.Socket]*pipe
	sessions map[wire.Token]*session
	// partial is the message that each lane has sent a part of, which a later session may finish.
	partial map[laneEnd]*followed
	// covered are the Data frames that travel sealed or packed, unless they are known to be of no interest.
	covered map[fingerprint]part
}

// pipe is one direction of a channel.
type pipe struct {
	from, to defs.Name
	// pieces are those that were sent and have not yet been read. The first has the number read.
	pieces  []piece
	read    uint32
	secrets *secrets // nil unless it is secure
	reader
}

type piece struct {
	loads []load
	// answers are those of the frames that end in it.
	answers []answer
	arrived bool
}

// load is some bytes of a followed message.
type load struct {
	message     *followed
	first, last bool
}

func newWiretap(t *Tracer) *wiretap {
	return &wiretap{t, map[*network.Socket]*pipe{}, map[wire.Token]*session{}, map[laneEnd]*followed{}, map[fingerprint]part{}}
}

func (w *wiretap) ends(s *network.Socket) (from, to defs.Name) {
	pair := s.Ends()
	return w.World.Nodes[pair[0]].Name, w.World.Nodes[pair[1]].Name
}

// open reports false for a datagram with no piece.
func (w *wiretap) open(parcel network.Parcel) (contents datagram.Contents, hasPiece bool) {
	if parcel.From.Adapter() != defs.UDP {
		return datagram.Contents{Piece: uint32(parcel.Segment), Data: parcel.Data}, true
	}
	if p := w.pipes[parcel.From]; p != nil && p.secrets != nil {
		parcel.Data = p.secrets.datagrams[fingerprintOf(parcel.Data)]
	}
	contents = datagram.Peek(parcel.Data)
	return contents, len(contents.Data) > 0
}

func (w *wiretap) pipeOf(s *network.Socket) *pipe {
	p := w.pipes[s]
	if p == nil {
		p = &pipe{reader: reader{checksummed: s.Adapter() != defs.UDP}}
		p.from, p.to = w.ends(s)
		w.pipes[s] = p
	}
	return p
}

// unread is nil for a piece that has been read.
func (p *pipe) unread(number uint32) *piece {
	if p == nil || number-p.read >= uint32(len(p.pieces)) {
		return nil
	}
	return &p.pieces[number-p.read]
}

func (w *wiretap) tell(p *pipe, loads []load, kind Kind, cause network.Cause, which func(load) bool) {
	for _, l := range loads {
		if which(l) {
			w.emit(l.message, Event{Kind: kind, QMgr: p.from, To: p.to, Reason: string(cause)})
		}
	}
}

func anyPart(load) bool     { return true }
func firstPart(l load) bool { return l.first }
func lastPart(l load) bool  { return l.last }

// Sent is for the network.
func (w *wiretap) Sent(parcel network.Parcel) {
	contents, hasPiece := w.open(parcel)
	if !hasPiece {
		return
	}
	p := w.pipeOf(parcel.From)
	if contents.Piece == p.read+uint32(len(p.pieces)) {
		if p.secrets != nil && parcel.From.Adapter() != defs.UDP {
			contents.Data = p.secrets.unseal(len(contents.Data))
		}
		fresh := w.readPiece(p, contents.Data)
		p.pieces = append(p.pieces, fresh)
		w.tell(p, fresh.loads, Sent, "", firstPart)
	} else if again := p.unread(contents.Piece); again != nil && !again.arrived {
		w.tell(p, again.loads, Resent, "", anyPart)
	}
}

// awaited is a parcel's piece, unless a copy of that has arrived.
func (w *wiretap) awaited(parcel network.Parcel, contents datagram.Contents, hasPiece bool) (*pipe, *piece) {
	p := w.pipes[parcel.From]
	if found := p.unread(contents.Piece); hasPiece && found != nil && !found.arrived {
		return p, found
	}
	return nil, nil
}

// Dropped is for the network.
func (w *wiretap) Dropped(parcel network.Parcel, cause network.Cause) {
	contents, hasPiece := w.open(parcel)
	if p, dropped := w.awaited(parcel, contents, hasPiece); p != nil {
		w.tell(p, dropped.loads, Dropped, cause, anyPart)
	}
}

// Arrived is for the network.
func (w *wiretap) Arrived(parcel network.Parcel) {
	contents, hasPiece := w.open(parcel)
	if p, arrived := w.awaited(parcel, contents, hasPiece); p != nil {
		if arrived.arrived = true; contents.Piece != p.read {
			w.tell(p, arrived.loads, Blocked, "", lastPart)
		}
		for ; len(p.pieces) > 0 && p.pieces[0].arrived; p.pieces, p.read = p.pieces[1:], p.read+1 {
			w.tell(p, p.pieces[0].loads, Arrived, "", lastPart)
			for _, a := range p.pieces[0].answers {
				w.acknowledge(a.mark, p.from, p.to)
				w.refuse(a, w.pipes[parcel.From.Peer()])
			}
		}
	}
	if p := w.pipes[parcel.From]; p != nil && p.secrets != nil && parcel.From.Adapter() == defs.UDP {
		delete(p.secrets.datagrams, fingerprintOf(parcel.Data))
	}
	for _, note := range contents.Notes {
		frame, _ := wire.Peek(note, false)
		if a, found := answerOf(frame); found {
			from, to := w.ends(parcel.From)
			w.acknowledge(a.mark, from, to)
		}
	}
}

// Closed is for the network.
func (w *wiretap) Closed(s *network.Socket) {
	p := w.pipes[s]
	if p == nil {
		return
	}
	var loads []load
	for _, unread := range p.pieces {
		loads = append(loads, unread.loads...)
	}
	for _, mark := range p.latest {
		if begun := w.sessions[mark.Token]; begun != nil && begun.sender == p.from {
			for _, unacknowledged := range begun.pending {
				loads = append(loads, load{message: unacknowledged.message})
			}
		}
	}
	slices.SortFunc(loads, func(a, b load) int { return cmp.Compare(a.message.serial, b.message.serial) })
	w.tell(p, slices.CompactFunc(loads, func(a, b load) bool { return a.message == b.message }), CutOff, "", anyPart)
	delete(w.pipes, s)
}
