package engine

import (
	"slices"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/units"
)

// This file is what an inlet does in a session: it takes what transmit.go sends, stores it and acknowledges it.

// Receive is for the channel.
func (in *inlet) Receive(frame wire.Frame) error {
	switch {
	case !in.taking || in.q.phase >= closing:
		return nil
	case frame.Kind == wire.DataKind:
		return in.receiveData(frame.Body)
	case frame.Kind == wire.ProbeKind:
		return in.receiveProbe(frame.Body)
	case frame.Kind == wire.HeaderKind:
		return in.reception.readHeader(frame.Body)
	}
	return codec.ErrMalformed
}

// receiveProbe shows up a Data that was altered on its way, so that it went astray or seems to have more to come.
func (in *inlet) receiveProbe(body []byte) error {
	taken := wire.Probe{Whole: in.received}
	if in.midway {
		taken.Partial = int64(len(in.partial))
	}
	if sent, err := wire.DecodeProbe(body); err != nil || sent != taken {
		return codec.ErrMalformed
	}
	channel.Send(in.circuit, in.ack())
	return nil
}

func (in *inlet) receiveData(body []byte) error {
	next := wire.Mark{Token: in.token, Number: in.received + 1}
	if mark, whole := wire.Whole(body); mark == next {
		if in.partial != nil {
			in.partial = nil
		}
		return in.receiveWhole(whole)
	}
	data, err := wire.DecodeData(body)
	if err != nil || data.Mark != next {
		return codec.ErrMalformed
	}
	return in.receivePart(&data)
}

func (in *inlet) receivePart(data *wire.Data) error {
	if data.Offset == 0 {
		in.partial = nil
	}
	length := data.Offset + int64(len(data.Bytes))
	if data.Offset != int64(len(in.partial)) || length+data.Left > int64(defs.MaxMessageSize+message.MaxOverhead) {
		return codec.ErrMalformed
	}
	if !in.midway && in.lacksRoom(units.Size(max(0, length+data.Left-message.MaxOverhead))) {
		in.reply(defs.DiskFull)
		return nil
	}
	in.partial = append(in.partial, data.Bytes...)
	if in.midway = data.Left > 0; in.midway {
		in.owesAck()
		return nil
	}
	whole := in.partial
	in.partial = nil
	return in.receiveWhole(whole)
}

func (in *inlet) receiveWhole(data []byte) error {
	m := &in.q.pool.decoded
	if err := m.Decode(data); err != nil {
		return err
	}
	if in.received++; in.reception != nil {
		in.reception.take(data, m)
		return nil
	}
	if m.Wrapped {
		data = m.Unwrap().Append(nil)
	}
	if in.stalled.Len() > 0 || !in.accept(data, m) {
		in.stall(slices.Clone(data))
	}
	return nil
}

// accept stores, dead-letters or refuses the session's next message. It reports false if the
// message must wait for room.
func (in *inlet) accept(data []byte, m *message.Message) bool {
	p, size := in.place, m.Size()
	reason := p.refusalOf(m, size)
	if in.guarded != nil && p.reason == defs.OK && !in.guarded.stillMayUse(in.q, in.guarded.def) {
		reason = defs.NotAuthorized
	}
	if reason == defs.QueueFull && in.mayStall() {
		return false
	} else if reason != defs.OK {
		if p = in.deadLetters(reason, size); p == nil {
			in.reply(reason)
			return true
		}
	}
	in.commit(data, m, p)
	return true
}

// commit moves the mark over the session's next message, and stores that unless there is no place.
func (in *inlet) commit(data []byte, m *message.Message, p *place) {
	q := in.q
	if in.mark.Token != in.token {
		in.mark = wire.Mark{Token: in.token}
	}
	in.mark.Number++
	if q.saveMark(in); p != nil {
		q.depend(p)
		q.storeCopy(data, m, p, in.hops, in.relays)
	} else {
		q.requireSync()
	}
	effect := q.whenSynced(ackEffect)
	effect.inlet, effect.mark = in, in.mark
	q.boundary()
}

// storeCopy stores an encoded message, which m describes.
func (q *QueueManager) storeCopy(data []byte, m *message.Message, p *place, hops int64, relays []wire.Relay) {
	e := q.newEntry()
	e.data = append(e.data, data...)
	q.enter(e, m, p)
	q.announce(p, m, hops, relays)
	q.makeReady(e)
}

// stored says that the journal holds the messages up to the mark.
func (in *inlet) stored(mark wire.Mark) {
	if mark.Token == in.token {
		in.acked = mark.Number
		in.owesAck()
	}
}

func (in *inlet) owesAck() {
	if !in.unacked {
		in.unacked, in.q.unacked = true, append(in.q.unacked, in)
	}
}

func (in *inlet) ack() wire.Ack {
	ack := wire.Ack{Mark: wire.Mark{Token: in.token, Number: in.acked}}
	if in.midway && in.acked == in.received {
		ack.Partial = int64(len(in.partial))
	}
	return ack
}

// sendAcks sends one Ack for all that each inlet took in this call.
func (q *QueueManager) sendAcks() {
	for _, in := range q.unacked {
		if in.unacked = false; in.circuit.Channel != nil {
			in.circuit.Hint(in.ack())
		}
	}
	q.unacked = q.unacked[:0]
}
