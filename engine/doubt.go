package engine

import (
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
)

// doubt is the messages that one session left unsettled when their lane went another way. They may
// have arrived, so they go nowhere until that session's receiver has said. It is asked along the
// session's own path, and by the lane too, should the new way lead to it.
type doubt struct {
	lane    *lane
	session *session
	path    []defs.Name
	entries list
	circuit channel.Circuit
	timer   channel.Timer
	backoff backoff
}

// leaveInDoubt clears the lane's flight, none of which may be of an open session.
func (l *lane) leaveInDoubt() {
	for e := range l.flight.all() {
		if e.session.doubt == nil {
			l.newDoubt(e.session)
		}
		l.flight.remove(e)
		e.session.doubt.entries.push(e)
	}
}

func (l *lane) newDoubt(s *session) {
	q, d := l.q, &doubt{lane: l, session: s, path: s.path.names()}
	s.doubt, l.doubts, d.timer = d, append(l.doubts, d), q.newTimer(d.ask)
	q.detours().doubts[d.path[0]] = append(q.detours().doubts[d.path[0]], d)
	d.timer.Set(q.host.Now())
}

// inDoubt yields the lane's numbered entries.
func (l *lane) inDoubt() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		lists := []*list{&l.flight}
		for _, d := range l.doubts {
			lists = append(lists, &d.entries)
		}
		for _, entries := range lists {
			for e := range entries.all() {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (d *doubt) ask() {
	q := d.lane.q
	if k := d.lane.keeping; k != nil && k.pull != nil && k.pull.puller == d.path[0] {
		d.askOver(k.circuit.Channel, k.circuit.ID)
	} else if q.phase == recovering {
		d.rest()
	} else if c := q.channelTo(d.path[0], d.lane.asking.Guard); c != nil {
		d.askOver(c, 0)
	} else {
		d.Closed(wire.Close{})
	}
}

func (d *doubt) askOver(c *channel.Channel, pull wire.CircuitID) {
	d.timer.Cancel()
	d.circuit.Close(wire.Close{})
	d.circuit = c.Begin(d)
	channel.Send(d.circuit, wire.Settle{Lane: d.lane.id(), Token: d.session.token, Over: pull, Secured: d.lane.asking.Secured(), Onward: d.path[1:]})
}

// settleAlong uses a pull to ask after what went to its puller, which may have no listener.
func (q *QueueManager) settleAlong(pull channel.Circuit, puller defs.Name) {
	if q.rerouted == nil {
		return
	}
	for _, d := range q.rerouted.doubts[puller] {
		if d.circuit.Channel == nil || !d.circuit.Channel.Proven {
			d.askOver(pull.Channel, pull.ID)
		}
	}
}

// channelTo reaches a neighbour by the direct connection to it that is likeliest to work, even one
// that has been deleted. It returns nil if there is none.
func (q *QueueManager) channelTo(name defs.Name, guard defs.Guard) *channel.Channel {
	var best *outlet
	for _, def := range q.everyConnection() {
		if def.Form != defs.Direct || def.Stopped || q.host.Answering(def.Host) != name {
			continue
		}
		if o := q.outletFor(def, (&asking{Protection: wire.Protection{Guard: guard}}).over(q, def).Guard); best == nil || o.restUntil < best.restUntil {
			best = o
		}
	}
	if best == nil {
		return nil
	}
	return best.reach()
}

func (d *doubt) rest() {
	d.timer.Set(d.lane.q.host.Now() + d.backoff.next(d.lane.q, defs.DefaultTuning.Reconnect))
}

// Receive is for the channel.
func (d *doubt) Receive(frame wire.Frame) error {
	opened, err := wire.DecodeOpened(frame.Body)
	if err != nil || frame.Kind != wire.OpenedKind {
		return codec.ErrMalformed
	}
	if l := d.lane; l.q.phase < closing && d.believes() {
		l.settle(&d.entries, &opened)
		l.q.writeSettled()
		d.endIfSettled()
		l.kick()
		l.changed()
	}
	return nil
}

// believes reports whether the neighbour that has answered is as trustworthy as the lane demands.
func (d *doubt) believes() bool {
	q, c := d.lane.q, d.circuit.Channel
	guard := d.lane.asking.over(q, c.Connection).Guard
	return (c.Secured() || !guard.Secured()) && new(asking).trusts(q, d.circuit, guard, &wire.Opened{})
}

// Closed is for the channel. An application that waits is told, unless its lane may yet find out.
func (d *doubt) Closed(wire.Close) {
	d.circuit = channel.Circuit{}
	if d.rest(); d.lane.waited() && d.lane.state != opening {
		d.lane.abandon(&d.entries, defs.Unreachable)
		d.endIfSettled()
	}
}

// Busy is for the channel.
func (*doubt) Busy() bool { return true }

func (l *lane) settleDoubts(opened *wire.Opened) {
	for _, d := range slices.Clone(l.doubts) {
		l.settle(&d.entries, opened)
		d.endIfSettled()
	}
}

func (d *doubt) endIfSettled() {
	if d.entries.first != nil {
		return
	}
	d.circuit.Close(wire.Close{})
	d.timer.Release()
	all, itself := d.lane.q.rerouted.doubts, func(other *doubt) bool { return other == d }
	d.lane.doubts, d.session.doubt = slices.DeleteFunc(d.lane.doubts, itself), nil
	if all[d.path[0]] = slices.DeleteFunc(all[d.path[0]], itself); len(all[d.path[0]]) == 0 {
		delete(all, d.path[0])
	}
}

// askedToSettle takes a Settle. It passes it on, or else answers it.
func (q *QueueManager) askedToSettle(circuit channel.Circuit, request wire.Settle) {
	if request.Over != 0 {
		back, puller := q.alongPull(circuit, request.Over)
		if back != nil {
			request.Over = back.over
			channel.Send(back.to.circuit, request)
		}
		if request.Over = 0; puller == nil {
			return
		}
	}
	var guard defs.Guard
	if request.Secured {
		guard.Cryptor = defs.Strongest
	}
	if len(request.Onward) == 0 {
		q.giveMark(circuit, &request)
	} else if r := q.newRelay(circuit); r.join(q.channelTo(request.Onward[0], guard)) {
		request.Onward = request.Onward[1:]
		channel.Send(r.to.circuit, request)
	} else {
		r.cut()
	}
}

// giveMark ends the session that is asked about, if it has not ended, and leaves a later one alone.
func (q *QueueManager) giveMark(circuit channel.Circuit, request *wire.Settle) {
	a := &markAnswer{circuit: circuit, opened: wire.Opened{Receiver: q.name(), Identity: q.identity}}
	if in := q.inlets.Get(request.Lane); in != nil {
		if a.opened.Mark = in.mark; in.token == request.Token {
			in.cut()
		}
	}
	circuit.Attach(a)
	q.answer(a, Done, defs.OK)
}

// markAnswer is the answer to a Settle, while it waits for the journal.
type markAnswer struct {
	standing
	circuit channel.Circuit
	opened  wire.Opened
}

func (a *markAnswer) Answer(*Answer) {
	if a.circuit.Channel != nil {
		channel.Send(a.circuit, a.opened)
		a.circuit.Close(wire.Close{Done: true})
	}
}

// Closed is for the channel.
func (a *markAnswer) Closed(wire.Close) { a.circuit = channel.Circuit{} }
