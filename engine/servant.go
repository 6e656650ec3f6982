package engine

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
)

// servant stands in, at a local queue's owner, for an application that has it open as a RemoteQueue.
// A new one ends the last for the same application, whose late requests then do nothing.
type servant struct {
	queue   *queue
	errand  errand
	id      wire.LaneID
	circuit channel.Circuit
	visitor visitor
	chains  chains
	// asked says that a request is yet to be answered.
	asked bool
	// unheard says that it has sent a message that is nowhere else, and has heard nothing since.
	unheard, locks bool
}

// serveRequests takes an Open for requests, which the rules do not pass on.
func (q *QueueManager) serveRequests(circuit channel.Circuit, o *approach, v visitor) {
	var local *Queue
	open, c := &o.Open, &o.Candidate
	switch {
	case q.ibm != nil && open.Address.QMgr == q.name():
		local, c.Reason = q.Open(open.Address.Queue), defs.UnknownQueue
	case c.Action == route.Deliver && c.Reason == defs.OK:
		local = q.Open(c.Queue.Name)
	}
	if local == nil {
		circuit.Close(wire.Close{Reason: cmp.Or(c.Reason, defs.NotSynchronous)})
		return
	}
	if old := q.servants[open.Lane]; old != nil {
		old.cut()
	} else if q.servants == nil {
		q.servants = map[wire.LaneID]*servant{}
	}
	s := &servant{queue: (*queue)(local), errand: errandOf(open), id: open.Lane, circuit: circuit, visitor: v, chains: chainsOf(open.Lane)}
	q.servants[s.id] = s
	circuit.Attach(s)
	q.noteVisit(s)
	channel.Send(circuit, wire.Opened{Receiver: q.name(), Demand: wire.Demand{Certified: demandOf(local.def).Certified}})
}

// Receive is for the channel.
func (s *servant) Receive(frame wire.Frame) error {
	request, err := unlink(&s.chains.requests, frame, wire.DecodeRequest)
	var m message.Message
	if err != nil || len(request.Filter) > 0 && m.Decode(slices.Clone(request.Filter)) != nil {
		return codec.ErrMalformed
	}
	if s.asked && request.Operation != wire.Cancel {
		return codec.ErrMalformed
	}
	if !s.visitor.mayUse(s.queue.q, s.queue.def) {
		s.circuit.Close(wire.Close{Reason: defs.NotAuthorized})
		s.cut()
		return nil
	}
	confirm, selection := ConfirmID(binary.LittleEndian.Uint64(s.id[:])|1<<63), Selection{Wait: request.Operation == wire.GetAndWait}
	if len(request.Filter) > 0 {
		selection.Filter = message.FilterFor(&m)
	}
	if s.heard(); request.Operation != wire.Cancel {
		s.locks = request.Confirm
	}
	if request.Confirm {
		selection.Confirm = confirm
	}
	// The channel finishes this call when it has read all that came, so the calls below must not.
	local, q := (*Queue)(s.queue), s.queue.q
	defer func(was bool) { q.finishing = was }(q.finishing)
	switch s.asked, q.finishing = s.asked || request.Operation != wire.Cancel, true; request.Operation {
	case wire.Cancel:
		local.Cancel(s)
	case wire.Browse:
		local.Browse(selection.Filter, s)
	case wire.ConfirmGet:
		q.ConfirmGet(confirm, m.ID, s)
	case wire.Undo:
		q.Undo(confirm, s)
	default:
		local.Get(selection, s)
	}
	return nil
}

// Answer is for the queue.
func (s *servant) Answer(answer *Answer) {
	if s.asked = false; s.circuit.Channel == nil {
		return
	}
	if answer.Message != nil {
		if s.send(answer.Message); !s.locks {
			s.unheard = true
			s.queue.q.inTransit++
		}
	}
	for i := range answer.Browsed {
		s.send(&answer.Browsed[i])
	}
	channel.Send(s.circuit, s.chains.answers.link(wire.Outcome{Status: uint8(answer.Status), Reason: answer.Reason}))
}

func (s *servant) send(m *message.Message) {
	s.chains.answers.note(m)
	data := m.Append(nil)
	offset := int64(0)
	for part := range slices.Chunk(data, wire.MaxPart) {
		channel.Send(s.circuit, wire.Data{Offset: offset, Left: int64(len(data)-len(part)) - offset, Bytes: part})
		offset += int64(len(part))
	}
}

func (s *servant) heard() {
	if s.unheard {
		s.unheard = false
		s.queue.q.inTransit--
	}
}

func (s *servant) cut() {
	s.circuit.Close(wire.Close{})
	s.Closed(wire.Close{})
}

// Closed is for the channel.
func (s *servant) Closed(wire.Close) {
	s.circuit = channel.Circuit{}
	s.heard()
	s.queue.dismiss(s)
	delete(s.queue.q.servants, s.id)
}

// Busy is for the channel.
func (s *servant) Busy() bool { return s.asked }
