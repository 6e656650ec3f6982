package engine

import (
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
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
	errand   errand
	address  defs.Address // as the rules have rewritten it
	guarded  *guarded     // nil unless its queue is protected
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
		waited: open.Waiting, hops: open.Hops, relays: open.Relays, errand: errandOf(open), address: address,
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
	q.noteVisit(in)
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

// sendOpened gives the answer that reply has waited with.
func (in *inlet) sendOpened(token wire.Token, reason defs.Reason) {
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
	// What would be dead-lettered may be a protected queue's, whose Open was altered in the clear. Even its
	// word that it is discovering may have been, so it is left to the sender to ask again under cover.
	if q.keeper != nil && reason == defs.OK && in.reception == nil && in.place.reason != defs.OK {
		opened.Demand.Cryptor = defs.Weakest
	}
	if channel.Send(in.circuit, opened); reason != defs.OK {
		in.circuit.Close(wire.Close{Done: true})
	}
}

// Closed is for the channel.
func (in *inlet) Closed(wire.Close) { in.inletSession = inletSession{} }

// Busy is for the channel.
func (in *inlet) Busy() bool { return in.received == 0 || in.midway || in.acked < in.received }

// cut ends the inlet's session, so that its sender asks anew.
func (in *inlet) cut() {
	in.circuit.Close(wire.Close{})
	in.inletSession = inletSession{}
}
