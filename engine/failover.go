package engine

import (
	"slices"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
)

// failover chooses among the exits of a connection whose via is a list, for all that leave by it.
// It moves down the list when an exit is unreachable. Scouts then try the better ones, so that no
// message waits for that, and the first that gets through brings it back.
type failover struct {
	q              *QueueManager
	first, current route.Exit
	// address is what was last found unreachable, which the scouts ask for.
	address defs.Address
	scouts  [defs.MaxVias]scout
	timer   channel.Timer
	backoff backoff
	lanes   []*lane
	relays  []*relay
}

// attempt is the exit that a lane, a relay or a puller is trying.
type attempt struct {
	exit route.Exit
	// failover is nil if there is no choice.
	failover *failover
	asked    *defs.Address
	// tries counts the exits that have failed in this round.
	tries uint8
}

func (q *QueueManager) attemptAt(first route.Exit, address defs.Address) attempt {
	if !first.FailsOver() {
		return attempt{exit: first}
	}
	f := q.detours().failovers.Get(first)
	if f == nil {
		f = &failover{q: q, first: first, current: first}
		f.timer = q.newTimer(f.sendScouts)
		q.detours().failovers.Add(first, f)
	}
	return attempt{exit: f.current, failover: f, asked: new(address)}
}

// afresh begins a round at the exit that is now thought best.
func (a *attempt) afresh() {
	if a.tries = 0; a.failover != nil {
		a.exit = a.failover.current
	}
}

// detours is 1 if the exit is a fallback.
func (a *attempt) detours() int {
	if a.failover == nil || a.exit == a.failover.first {
		return 0
	}
	return 1
}

// tryAnother is for an exit that was unreachable. It reports false once each has had its turn.
func (a *attempt) tryAnother() bool {
	f := a.failover
	if f == nil {
		return false
	}
	if f.current == a.exit {
		f.moveOn(*a.asked)
	}
	a.tries++
	for rank := range f.first.Alternatives() {
		if rank == int(a.tries) {
			a.exit = f.current
			return true
		}
	}
	a.tries = 0
	return false
}

func (f *failover) moveOn(address defs.Address) {
	if f.address = address; f.current.FailsOver() {
		f.current = f.current.Fallback()
	} else {
		f.current = f.first
	}
	f.rest()
}

func (f *failover) rest() {
	if f.current != f.first && f.timer != nil {
		f.timer.Set(f.q.host.Now() + f.backoff.next(f.q, f.first.Connection.Reconnect))
	}
}

func (f *failover) enrol(r *relay) {
	if len(f.relays) == cap(f.relays) {
		f.relays = slices.DeleteFunc(f.relays, func(r *relay) bool { return r.from.circuit.Channel == nil })
	}
	f.relays = append(f.relays, r)
}

// scout asks whether an exit is reachable again.
type scout struct {
	standing
	failover *failover
	exit     route.Exit
	circuit  channel.Circuit
}

func (f *failover) sendScouts() {
	for rank, exit := range f.first.Alternatives() {
		if exit == f.current {
			break
		}
		if s := &f.scouts[rank]; s.circuit.Channel == nil {
			if c := f.q.outletOf(exit.Connection).reach(); c != nil {
				*s = scout{failover: f, exit: exit, circuit: c.Begin(s)}
				channel.Send(s.circuit, wire.Open{Purpose: wire.ForScout, Address: f.address, Toward: exit.Toward, Detours: 1})
			}
		}
	}
	f.rest()
}

// Closed is for the channel.
func (s *scout) Closed(how wire.Close) {
	if s.circuit = (channel.Circuit{}); how.Done {
		s.failover.fallBackTo(s.exit)
	}
}

// fallBackTo moves all that leave by a worse exit to one that is reachable again.
func (f *failover) fallBackTo(exit route.Exit) {
	worse := func(other route.Exit) bool {
		for rank, fallback := range exit.Alternatives() {
			if fallback == other {
				return rank > 0
			}
		}
		return false
	}
	if !worse(f.current) {
		return
	}
	f.current, f.backoff = exit, 0
	for _, r := range f.relays {
		if worse(r.exit) {
			r.cut()
		}
	}
	for _, l := range f.lanes {
		if worse(l.exit) {
			l.endSession()
			l.kick()
		}
	}
}

// dismiss ends a failover whose definitions are gone. An attempt that is under way may still use it.
func (f *failover) dismiss() {
	f.timer.Release()
	f.timer, f.lanes = nil, nil
	for i := range f.scouts {
		f.scouts[i].circuit.Close(wire.Close{})
	}
}
