package engine

import (
	"slices"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/units"
)

// inlet is the receiving end of a lane. All that it remembers of the messages is one mark.
type inlet struct {
	q    *QueueManager
	lane wire.LaneID
	mark wire.Mark
	inletSession
	// partial is the beginning of a message. It outlasts a session, but not a restart.
	partial []byte
	kept    kept
	// unacked and queued say that it is in QueueManager.unacked, and among a queue's stalled.
	unacked, queued bool
	// reception is set at an IBM MQ queue manager. It stands in for the session's place.
	reception *reception
}

type inletSession struct {
	circuit channel.Circuit
	token   wire.Token
	// taking is cleared when the session is refused.
	taking bool
	// waited says that an application waits for each message.
	waited   bool
	received wire.Number // the last whole message
	acked    wire.Number // the last that is synced
	midway   bool        // partial is of this session
	place    *place
	hops     int64
	relays   []wire.Relay
	address  defs.Address
	guarded  *guarded // nil unless its queue is protected
	// stalled are whole messages that wait for room on the queue.
	stalled collections.FIFO[[]byte]
}

func (q *QueueManager) inletOf(lane wire.LaneID) *inlet {
	in := q.inlets.Get(lane)
	if in == nil {
		in = &inlet{q: q, lane: lane}
		q.inlets.Add(lane, in)
	}
	return in
}

// fence ends every earlier session, for the sake of a new one.
func (in *inlet) fence(circuit channel.Circuit, open *wire.Open, address defs.Address) {
	in.circuit.Close(wire.Close{})
	in.inletSession = inletSession{
		circuit: circuit, token: wire.Token(in.q.host.Random() | 1),
		waited: open.Waiting, hops: open.Hops, relays: open.Relays, address: address,
	}
	circuit.Attach(in)
}

// begin begins or refuses a session.
func (in *inlet) begin(circuit channel.Circuit, o *approach, v visitor) {
	q, open, c, reason := in.q, &o.Open, &o.Candidate, o.Reason
	if in.fence(circuit, open, c.Address); c.Queue != nil && c.Queue.Secured() {
		in.guarded = &guarded{v, c.Queue}
	}
	if reason == defs.OK {
		in.place = q.placeFor(c, open.Hops)
		reason = in.refusal(open.MinSize)
	}
	if reason == defs.OK && (in.waited || open.NextSize <= in.maxSize()) && in.lacksRoom(open.NextSize) {
		reason = defs.DiskFull
	}
	if letters := in.deadLetters(reason, open.MinSize); letters != nil {
		if reason != defs.QueueFull { // a full queue may have room for the next message
			in.place = letters
		}
		reason = defs.OK
	}
	in.welcome(reason)
}

// welcome answers an Open.
func (in *inlet) welcome(reason defs.Reason) {
	if in.q.journal != nil && reason == defs.OK {
		in.q.journal.RequireIdentity()
	}
	in.reply(reason)
}

// refusal says why a message of this size cannot be taken, now or after a wait.
func (in *inlet) refusal(size units.Size) defs.Reason {
	reason := in.place.refusal(size)
	if reason == defs.QueueFull && in.mayStall() {
		return defs.OK
	}
	return reason
}

// maxSize allows for the disk, so that the sender sets aside what can never fit and goes on.
func (in *inlet) maxSize() units.Size {
	if in.reception != nil {
		return in.reception.maxSize
	}
	limit := route.SizeLimit(in.place.queue.def)
	if j := in.q.journal; j != nil && j.Largest() > 0 && !in.place.inMemory && !in.waited {
		return min(limit, j.Largest())
	}
	return limit
}

// lacksRoom reports whether a message that is otherwise welcome would be sent in vain.
func (in *inlet) lacksRoom(size units.Size) bool {
	return in.place != nil && in.stalled.Len() == 0 && in.place.refusal(size) == defs.DiskFull
}

// deadLetters is where a message that cannot be taken goes instead, or nil if it is to be refused.
func (in *inlet) deadLetters(reason defs.Reason, size units.Size) *place {
	if in.waited || !in.q.table.DeadLetters(reason) {
		return nil
	}
	if letters := in.q.deadLetters(in.address, reason); letters.refusal(size) == defs.OK {
		return letters
	}
	return nil
}

// reply has an Opened sent, once the mark that it will give is synced.
func (in *inlet) reply(reason defs.Reason) {
	if in.taking = reason == defs.OK; !in.taking {
		in.stalled = collections.FIFO[[]byte]{}
	}
	effect := in.q.whenSynced(openedEffect)
	effect.inlet, effect.mark.Token, effect.reason = in, in.token, reason
}

func (in *inlet) answerOpen(token wire.Token, reason defs.Reason) {
	if token != in.token || in.circuit.Channel == nil {
		return
	}
	q := in.q
	policy := q.table.Defs.Undeliverable
	opened := wire.Opened{
		Receiver: q.name(), Identity: q.identity, Mark: in.mark, Reason: reason, Stop: policy == defs.StopChannel,
	}
	if reason == defs.OK {
		opened.Token, opened.MaxSize, opened.Partial = token, in.maxSize(), wire.PartialOf(in.partial)
	}
	if in.guarded != nil {
		opened.Demand.Certified = demandOf(in.guarded.def).Certified
	}
	if channel.Send(in.circuit, opened); reason != defs.OK {
		in.circuit.Close(wire.Close{Done: true})
	}
}

// Receive is for the channel.
func (in *inlet) Receive(frame wire.Frame) error {
	switch {
	case !in.taking || in.q.phase >= closing:
		return nil
	case frame.Kind == wire.DataKind:
		return in.receiveData(frame.Body)
	case frame.Kind == wire.ProbeKind:
		channel.Send(in.circuit, in.ack())
		return nil
	case frame.Kind == wire.HeaderKind:
		return in.reception.readHeader(frame.Body)
	}
	return codec.ErrMalformed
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

// Closed is for the channel.
func (in *inlet) Closed(wire.Close) { in.inletSession = inletSession{} }

// Busy is for the channel.
func (in *inlet) Busy() bool { return in.received == 0 || in.midway || in.acked < in.received }
