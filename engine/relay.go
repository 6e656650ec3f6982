package engine

import (
	"cmp"
	"hash/fnv"
	"slices"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/units"
)

// relay joins two circuits. It stores nothing, so it may die at any time.
type relay struct {
	q        *QueueManager
	from, to relayEnd
	maxSize  units.Size
	pull     bool
	errand   errand // if it routed one
	// over is set if it passes frames back along a pull, and is that pull's circuit.
	over wire.CircuitID
	// ask sends its first frame by an exit. It is kept until that is answered, in case it must fail over.
	ask func(exit route.Exit, detours int) bool
	attempt
	// guarded and asking are set where a circuit's security ends, and begins anew.
	guarded *guarded
	asking  *asking
	// sent and acked are what it has seen pass, so that it knows when its channels are idle.
	sent, acked wire.Number
}

// relayEnd is the handler of one of a relay's circuits.
type relayEnd struct {
	*relay
	circuit channel.Circuit
	other   *relayEnd
}

// onwardRefusal says why a lane's messages, which are not yet at their queue, may not go on.
func (q *QueueManager) onwardRefusal(open *wire.Open, c *route.Candidate) defs.Reason {
	if open.Hops >= route.MaxHops || slices.Contains(open.Relays, q.asRelay(open)) {
		return defs.Loop
	}
	if c.Action == route.Pass && open.Purpose == wire.ForLane {
		return route.Forbids(c.Queue, open.MinSize)
	}
	return defs.OK
}

func (q *QueueManager) asRelay(open *wire.Open) wire.Relay {
	hash := fnv.New64a()
	_, _ = hash.Write(codec.AppendFlag(codec.AppendText(wire.AppendAddress(nil, open.Address), open.Toward), open.Over != 0))
	return wire.Relay{Name: q.name(), Request: hash.Sum64()}
}

// newRelay takes a circuit that has come in. It must then be joined to another, or closed.
func (q *QueueManager) newRelay(from channel.Circuit) *relay {
	r := &relay{q: q, maxSize: defs.MaxMessageSize}
	r.from, r.to = relayEnd{r, from, &r.to}, relayEnd{relay: r, other: &r.from}
	from.Attach(&r.from)
	return r
}

// join begins the onward circuit, and reports whether there was a channel for it.
func (r *relay) join(onward *channel.Channel) bool {
	if onward != nil {
		r.to.circuit = onward.Begin(&r.to)
	}
	return onward != nil
}

// leave sends the first frame on, by the first exit that may be reachable.
func (r *relay) leave(first route.Exit, address defs.Address) {
	r.q.noteVisit(&r.from)
	r.attempt = r.q.attemptAt(first, address)
	if r.failover != nil {
		r.failover.enrol(r)
	}
	r.tryExits()
}

func (r *relay) tryExits() {
	for !r.ask(r.exit, r.detours()) {
		if !r.tryAnother() {
			r.from.circuit.Close(wire.Close{Reason: defs.Unreachable})
			return
		}
	}
}

// cut ends both circuits, so that the sender asks anew.
func (r *relay) cut() {
	r.from.circuit.Close(wire.Close{})
	r.to.circuit.Close(wire.Close{})
}

// relayOpen is given the visitor if the circuit's security has ended here.
func (q *QueueManager) relayOpen(from channel.Circuit, o *approach, v *visitor) {
	r, open := q.newRelay(from), o.Open
	r.errand = errandOf(&open)
	r.maxSize, open.Relays = route.SizeLimit(o.Queue), append(open.Relays, q.asRelay(&open))
	open.Address, open.Over = o.Candidate.Address, 0
	if v != nil && (open.Protection != wire.Protection{} || v.own) {
		r.guarded = &guarded{*v, cmp.Or(o.Queue, &defs.Queue{})}
		r.asking = &asking{Protection: wire.Protection{Guard: v.guard.Raised(r.guarded.def.Guard), Discovering: open.Discovering}}
	}
	r.ask = func(exit route.Exit, detours int) bool {
		onward := open
		if onward.Toward, onward.Detours = exit.Toward, open.Detours+detours; onward.Detours > route.MaxDetours {
			r.failover = nil // which says nothing of the exit
			return false
		}
		if r.asking != nil {
			onward.Protection = r.asking.over(q, exit.Connection)
		}
		return sendFirst(r, exit, onward, onward.Guard, onward.Lane)
	}
	r.leave(o.Exit, open.Address)
}

func sendFirst[B wire.Body](r *relay, exit route.Exit, frame B, guard defs.Guard, lane wire.LaneID) bool {
	c := r.q.outletFor(exit.Connection, guard).reach()
	switch {
	case c == nil:
		return false
	case r.asking != nil:
		r.to.circuit = beginCovered(c, &r.to, guard, lane)
	default:
		r.join(c)
	}
	channel.Send(r.to.circuit, frame)
	return true
}

func (q *QueueManager) relayPull(from channel.Circuit, pull wire.Pull) {
	first := q.table.Toward(pull.Toward)
	if pull.Hops++; first.Connection == nil || pull.Hops >= route.MaxHops {
		from.Close(wire.Close{Reason: defs.NoRoute})
		return
	}
	r := q.newRelay(from)
	r.pull, r.errand.toward, pull.Toward, pull.Relayed = true, pull.Toward, first.Toward, pull.Secured()
	r.ask = func(exit route.Exit, _ int) bool { return sendFirst(r, exit, pull, pull.Guard, wire.LaneID{}) }
	r.leave(first, defs.Address{QMgr: first.Toward})
}

// alongPull takes a circuit that a pull asked for. Either this queue manager pulled, or it relayed
// the pull and now relays the circuit back along it, or the pull is over and the circuit is closed.
func (q *QueueManager) alongPull(circuit channel.Circuit, over wire.CircuitID) (back *relay, own *puller) {
	switch pull := circuit.Channel.Handler(over).(type) {
	case *puller:
		return nil, pull
	case *relayEnd:
		if pull.pull && pull == &pull.to {
			back = q.newRelay(circuit)
			back.join(pull.from.circuit.Channel)
			back.over = pull.from.circuit.ID
			return back, nil
		}
	}
	circuit.Close(wire.Close{})
	return nil, nil
}

// Receive is for the channel.
func (e *relayEnd) Receive(frame wire.Frame) error {
	onward := e.other.circuit
	switch frame.Kind {
	case wire.OpenedKind:
		opened, err := wire.DecodeOpened(frame.Body)
		if e.ask = nil; err == nil && e.vouchesFor(&opened) {
			if e.over == 0 {
				opened.Relays = slices.Insert(opened.Relays, 0, e.q.name())
			}
			opened.MaxSize = min(opened.MaxSize, e.maxSize)
			opened.Stop = opened.Stop || e.q.table.Defs.Undeliverable == defs.StopChannel
			channel.Send(onward, opened)
		}
		return err
	case wire.AckKind:
		// It is sent on reliably, as it may be the answer to a Probe.
		ack, err := wire.DecodeAck(frame.Body)
		if err != nil {
			return err
		}
		e.acked = max(e.acked, ack.Number)
	case wire.DataKind:
		data, err := wire.DecodeData(frame.Body)
		if err != nil {
			return err
		}
		if e.sent = data.Number; e.guarded != nil && (!e.guarded.stillMayUse(e.q, e.guarded.def) || e.asking.lapsed(e.q)) {
			e.refuse()
			return nil
		}
	case wire.ProbeKind, wire.RequestKind, wire.ShakeKind, wire.PackedKind, wire.SealedKind:
	default:
		return codec.ErrMalformed
	}
	channel.Send(onward, wire.Raw{Of: frame.Kind, Bytes: frame.Body})
	return nil
}

// vouchesFor has a relay at which security begins anew judge the receiver, in the sender's place.
func (r *relay) vouchesFor(opened *wire.Opened) bool {
	if r.asking == nil || opened.Receiver == "" { // which only teaches a guard, and settles nothing
		return true
	}
	trusted := r.asking.trusts(r.q, r.to.circuit, r.asking.over(r.q, r.exit.Connection).Guard, opened)
	if opened.Demand.Certified = demandOf(r.guarded.def).Certified; !trusted {
		r.refuse()
	}
	return trusted
}

func (r *relay) refuse() {
	r.from.circuit.Close(wire.Close{Reason: defs.NotAuthorized})
	r.cut()
}

// Closed is for the channel.
func (e *relayEnd) Closed(how wire.Close) {
	e.circuit = channel.Circuit{}
	if e == &e.to && e.ask != nil && how.Reason == defs.Unreachable && e.tryAnother() {
		e.tryExits()
	} else {
		e.other.circuit.Close(how)
	}
}

// Busy is for the channel.
func (e *relayEnd) Busy() bool { return e.sent == 0 || e.acked < e.sent }
