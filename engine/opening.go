package engine

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/wire"
)

// This file is how a lane asks for a session, and what it does when it loses one or gets none.

func (l *lane) open() {
	request := wire.Open{Address: l.place.address, Hops: l.place.hops, MinSize: l.minSize, Waiting: l.waited()}
	if f := l.failover; f != nil && f.current != l.exit {
		l.exit = f.current
		l.board("")
	}
	request.Toward, request.Detours = l.exit.Toward, l.detours()
	var c *channel.Channel
	switch {
	case l.keeping != nil:
		if c, request.Over = l.keeping.circuit.Channel, l.keeping.circuit.ID; c == nil {
			l.state = idle
			return
		}
	case l.outlet == nil:
		l.noWayOut()
		return
	case l.uncertified():
		l.lost(defs.NotAuthorized, false)
		return
	case !l.waited() && l.outlet.current() == nil && l.q.host.Now() < l.outlet.restUntil:
		l.state = dialling
		l.timer.Set(l.outlet.restUntil)
		return
	default:
		if c = l.outlet.reach(); c == nil {
			l.lost(defs.Unreachable, true)
			return
		}
	}
	request.Protection = l.protection()
	l.ask(c, request)
}

// ask sends an Open over a channel.
func (l *lane) ask(c *channel.Channel, request wire.Open) {
	if request.Lane = l.id(); !l.waiting.empty() {
		request.NextSize = l.waiting.first().size
	}
	l.state, l.circuit, l.sampleAt = opening, beginCovered(c, l, request.Guard, request.Lane), l.q.host.Now()
	l.timer.Cancel()
	l.way.review(l)
	l.way.enlist(l, l.waiting.first())
	channel.Send(l.circuit, request)
}

// noWayOut is for a lane whose connection is missing or circles. It is this queue manager that
// cannot take the messages further, so its own policy applies.
func (l *lane) noWayOut() {
	q := l.q
	if q.table.DeadLetters(l.exit.Reason) && !l.waited() {
		letters := q.deadLetters(l.place.address, l.exit.Reason)
		for e := l.waiting.first(); e != nil && letters.refusal(e.size) == defs.OK; e = l.waiting.first() {
			q.withdraw(e)
			q.storeCopy(e.data, e.decode(&q.pool.decoded), letters, l.place.hops, nil)
			q.discard(e)
			q.boundary()
		}
	}
	l.lost(l.exit.Reason, false)
}

// Closed is for the channel.
func (l *lane) Closed(how wire.Close) {
	ownChannel := !l.circuit.Channel.Live() && l.circuit.Channel.Dialled()
	l.circuit, l.lenient = channel.Circuit{}, l.lenient || how.Reason != defs.OK && l.circuit.Channel.Live()
	if how.Reason == defs.OK && l.waited() && !l.empty() && l.backoff < maxBreaks {
		l.backoff++ // the channel may have been dead for long, so a new one deserves a try
		l.endSession()
		l.kick()
		return
	}
	if l.keeping != nil {
		how.Reason = cmp.Or(how.Reason, defs.NotPulled) // the pull broke off
	}
	l.lost(cmp.Or(how.Reason, defs.Unreachable), ownChannel)
}

// maxBreaks is how often in a row a waiting application's circuit may break before it is told.
const maxBreaks = 3

// lost is for a session that has ended, or could not begin. If the outlet's channel is to blame,
// the lane waits for that and not by itself.
func (l *lane) lost(reason defs.Reason, ownChannel bool) {
	if l.sender != nil {
		l.sender.failed(reason)
		return
	}
	unanswered := l.state != open && reason == defs.Unreachable
	if l.endSession(); unanswered && l.hasWork() && l.tryAnother() {
		l.board("")
		l.kick()
		return
	}
	if l.waited() {
		l.giveUp(reason)
	}
	switch next := l.next(); {
	case next == nil || !l.hasWork(): // its gate kicks it when what is held back may go
		l.backoff = 0
	case ownChannel && l.outlet != nil:
		l.heldUp(next, reason)
		l.state = dialling
		l.timer.Set(l.outlet.restUntil)
	default:
		l.heldUp(next, reason)
		limits := defs.DefaultTuning.Reconnect
		if l.outlet != nil {
			limits = l.outlet.def.Reconnect
		}
		l.state = resting
		l.timer.Set(l.q.host.Now() + l.backoff.next(l.q, limits))
	}
	l.changed()
}

func (l *lane) endSession() {
	l.q.writeSettled()
	l.circuit.Close(wire.Close{})
	l.state, l.session, l.unsent = idle, nil, nil
	l.way.enlist(l, nil)
	l.timer.Cancel()
}

// giveUp tells the waiting applications that their puts failed. One that was sent and has a
// confirm id waits on, until the receiver says what became of it.
func (l *lane) giveUp(reason defs.Reason) {
	l.abandon(&l.flight, reason)
	for _, d := range slices.Clone(l.doubts) {
		l.abandon(&d.entries, reason)
		d.endIfSettled()
	}
	for e := range l.waiting.all() {
		l.q.withdraw(e)
		l.q.endWait(e, Refused, reason)
	}
}

func (l *lane) abandon(entries *list, reason defs.Reason) {
	for e := range entries.all() {
		if e.claim.confirm == 0 {
			l.land(e)
			l.q.endWait(e, InDoubt, reason)
		}
	}
}
