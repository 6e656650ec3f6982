package engine

import (
	"reflect"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
)

// puller is a home-server queue at work.
type puller struct {
	standing
	q   *QueueManager
	def *defs.Queue
	attempt
	request  wire.Pull
	asking   asking
	circuit  channel.Circuit
	timer    channel.Timer
	nextPoll time.Duration
	backoff  backoff
	failures int64     // of a listener
	followed []*outlet // which have it among their pollers
	// done says that its last pull went through, and no other is due before the next poll or trigger.
	done bool
}

// startPuller takes over from the puller that the queue had under earlier definitions, if it had one.
func (q *QueueManager) startPuller(def *defs.Queue, former *puller) {
	exit := q.table.Toward(def.QMgr)
	if exit.Connection == nil {
		return
	}
	p := &puller{q: q, def: def, attempt: q.attemptAt(exit, defs.Address{QMgr: def.QMgr})}
	p.request = wire.Pull{Queue: def.Name, Toward: exit.Toward, Names: append([]defs.Name{q.name()}, q.table.Defs.Aliases...)}
	p.timer, p.asking = q.newTimer(p.pull), q.askingFor(def)
	p.nextPoll = q.host.Now() + 1 + q.randomBelow(def.Poll)
	for _, alternative := range exit.Alternatives() {
		if def.PollOnSend {
			p.follow(q.outletOf(alternative.Connection))
			p.follow(q.outletFor(alternative.Connection, enrolment))
		}
	}
	if q.pullers = append(q.pullers, p); former != nil && former.spent() {
		p.failures = former.failures
	}
	switch {
	case p.spent():
	case former != nil && former.done && reflect.DeepEqual(former.def, def) && reflect.DeepEqual(former.request, p.request):
		p.done, p.nextPoll = true, former.nextPoll
		p.awaitPoll()
	default:
		p.pull()
	}
}

func (p *puller) follow(o *outlet) {
	if !slices.Contains(p.followed, o) {
		p.followed, o.pollers = append(p.followed, o), append(o.pollers, p)
	}
}

// spent reports whether it is a listener that has stopped for its failures.
func (p *puller) spent() bool {
	return p.def.Listener != nil && p.def.Listener.Count > 0 && p.failures >= p.def.Listener.Count
}

func (p *puller) dismiss() {
	for _, o := range p.followed {
		o.pollers = slices.DeleteFunc(o.pollers, func(other *puller) bool { return other == p })
	}
	p.timer.Release()
	p.circuit.Close(wire.Close{})
}

func (p *puller) awaitPoll() {
	if p.def.Poll > 0 {
		p.timer.Set(max(p.nextPoll, p.q.host.Now()))
	}
}

func (p *puller) pull() {
	if poll, now := p.def.Poll, p.q.host.Now(); poll > 0 && now >= p.nextPoll {
		p.nextPoll += (now-p.nextPoll)/poll*poll + poll
	}
	if p.awaitPoll(); p.circuit.Channel == nil && p.q.phase == running {
		p.done = false
		p.afresh()
		p.ask()
	}
}

func (p *puller) ask() {
	p.request.Protection = p.asking.over(p.q, p.exit.Connection)
	if c := p.q.outletFor(p.exit.Connection, p.request.Guard).reach(); c != nil {
		p.circuit = beginCovered(c, p, p.request.Guard, wire.LaneID{})
		channel.Send(p.circuit, p.request)
	} else if p.tryAnother() {
		p.ask()
	}
}

// Closed is for the channel. A pull that was broken off does not wait for a distant poll.
func (p *puller) Closed(how wire.Close) {
	p.circuit = channel.Circuit{}
	if how.Reason == defs.Unreachable && !how.Done && p.tryAnother() {
		p.ask()
	} else if how.Done {
		if p.backoff, p.done = 0, p.def.Listener == nil; p.def.Listener != nil {
			p.failed(how.Reason != defs.OK)
		}
	} else if again := p.q.host.Now() + p.backoff.next(p.q, p.exit.Connection.Reconnect); p.def.Poll == 0 || again < p.nextPoll {
		p.timer.Set(again)
	}
}
