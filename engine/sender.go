package engine

import (
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
)

// sender is the sending end of an IBM MQ channel. Its lane moves the messages; it decides when the
// lane is open. A running channel keeps its session even with nothing to send.
type sender struct {
	way
	lane *lane
	// def is nil for a transmission queue that no channel serves.
	def *route.Channel
	// state is changed only by become.
	state route.State
	// remembered is where it would take up again after a restart.
	remembered standpoint
	// places are those of its lane's messages, one for each address.
	places []*place
	// header is the place whose address the session's receiver has been told.
	header *place
	// call is the circuit of the requester that has called it, if one has.
	call       channel.Circuit
	disconnect channel.Timer
}

// newSender makes the sender of a lane on a transmission queue.
func (q *QueueManager) newSender(l *lane) *sender {
	s := &sender{lane: l, def: q.table.ClusterChannel(l.place.cluster)}
	if l.place.cluster == "" {
		s.def = q.table.Serving(l.place.queue.def)
	}
	switch {
	case s.def == nil:
		s.state, l.reason = route.Stopped, defs.NoRoute
		return s
	case q.stopped(s.def):
		s.state = route.Stopped
	case s.def.Key == "" && !s.def.Def.Inactive && s.dials():
		s.state = route.Starting
	}
	if s.def.Connection != nil {
		l.outlet = q.outletOf(s.def.Connection)
	}
	s.disconnect, s.remembered = q.newTimer(s.idled), s.standpoint()
	q.ibm.senders.Add(s.def, s)
	return s
}

func (s *sender) become(state route.State) {
	if max(state, route.Running) != max(s.state, route.Running) {
		s.lane.q.ibm.usage.Changed(s.def)
	}
	s.state = state
}

// dials is false for a server that only a requester can start.
func (s *sender) dials() bool {
	return s.def.Def.Type != defs.ServerChannel || s.def.Def.ConnectionName != ""
}

// kick is for a lane that is not open.
func (s *sender) kick() {
	l := s.lane
	if s.state == route.Inactive && s.triggered() {
		s.become(route.Starting)
		l.reason = defs.OK
		s.remember()
	}
	switch {
	case l.state != idle:
	case s.state == route.Starting || s.state == route.Retrying:
		s.open()
	case s.def != nil:
		l.reason = defs.ChannelStopped
	}
}

func (s *sender) triggered() bool {
	l := s.lane
	if l.empty() || !s.def.Triggered || s.def.Key != "" {
		return !l.empty() && s.def.Triggered
	}
	trigger, next := s.def.Queue.IBM.Trigger, l.waiting.first()
	urgent := next == nil || int(next.level) >= trigger.Priority
	return urgent && (trigger.Type != defs.TriggerDepth || l.place.queue.depth >= trigger.Depth)
}

func (s *sender) open() {
	l, c := s.lane, s.call.Channel
	if c == nil && l.outlet != nil {
		c = l.outlet.reach()
	}
	if c == nil {
		s.failed(defs.Unreachable)
		return
	}
	end := wire.ChannelEnd{Name: s.def.Def.Name, Type: s.def.Def.Type, Fast: s.def.Fast}
	if s.def.Key != "" {
		end.Type = defs.ClusterSender
	}
	l.ask(c, wire.Open{Channel: end, Over: s.call.ID})
}

// begun says that the lane's session is open.
func (s *sender) begun() {
	l := s.lane
	if s.state == route.Retrying {
		l.q.ibm.usage.Level()
	}
	s.become(route.Running)
	s.header, l.maxSize = nil, s.def.MaxSize
	if l.empty() {
		l.retries, l.reason = 0, defs.OK
	}
}

// announce tells the receiver where the next message is for, unless the last was for the same.
func (s *sender) announce(p *place) {
	if s.header != p {
		s.header = p
		channel.Send(s.lane.circuit, wire.Header{Address: p.address, Hops: p.hops})
	}
}

// changed counts DISCINT from when the lane was last busy.
func (s *sender) changed() {
	if s.def == nil {
		return
	}
	s.remember()
	if l := s.lane; l.state == open && l.empty() && s.def.Def.Disconnect > 0 {
		s.disconnect.Set(l.q.host.Now() + s.def.Def.Disconnect)
	}
}

func (s *sender) idled() {
	if s.lane.state == open && s.lane.empty() {
		s.hangUp()
		s.become(route.Inactive)
		s.remember()
	}
}

func (s *sender) hangUp() {
	s.lane.endSession()
	s.call.Close(wire.Close{Done: true})
	if o := s.lane.outlet; o != nil && o.current() != nil {
		o.current().End()
	}
}

// failed is for a session that has ended, or could not begin.
func (s *sender) failed(reason defs.Reason) {
	l := s.lane
	if l.q.phase >= closing {
		l.endSession() // a shutdown is no failure, and uses up no retry
		return
	}
	broke := reason == defs.Unreachable && l.state == open
	if broke && s.def.Fast {
		s.dropFast()
	}
	s.hangUp()
	if l.reason = reason; !l.empty() {
		l.heldUp(l.next(), reason)
	}
	if broke && s.dials() && s.allowance() > 0 {
		s.become(route.Starting) // the first attempt does not wait
		s.open()
		return
	}
	s.retryLater()
	s.remember()
	if s.def.Key != "" && reason == defs.Unreachable {
		s.reassign()
	}
}

// dropFast gives up the non-persistent messages that were on their way when the channel broke.
func (s *sender) dropFast() {
	l := s.lane
	for e := range l.flight.all() {
		if e == l.unsent {
			return
		}
		if e.decode(&l.q.pool.decoded).NonPersistent {
			l.land(e)
			l.q.discard(e)
		}
	}
}

// allowance is how many retries it has in all.
func (s *sender) allowance() int64 { return s.def.Def.Short.Count + s.def.Def.Long.Count }

// leastRetry keeps a channel with no interval from spinning.
const leastRetry = time.Second

func (s *sender) retryLater() {
	l, def := s.lane, s.def.Def
	retry := def.Short
	if l.retries >= def.Short.Count {
		retry = def.Long
	}
	switch {
	case !s.dials():
		s.become(route.Inactive)
	case l.retries >= s.allowance():
		s.become(route.Stopped)
	default:
		s.become(route.Retrying)
		l.state = resting
		l.retries++
		l.timer.Set(l.q.host.Now() + max(retry.Interval, leastRetry))
		return
	}
	if l.reason == defs.Unreachable {
		l.reason = defs.ChannelStopped
	}
}

// setAside deals with a waiting message that is too long for the channel, and reports whether it is gone.
func (s *sender) setAside(e *entry) bool {
	l, q := s.lane, s.lane.q
	m := e.decode(&q.pool.decoded)
	fate := q.dispose(m, e.place.address, refusal{defs.TooLarge, defs.CodeTooBigForChannel}, s.def.Def, s.def.Fast)
	if fate == (disposal{}) {
		if l.flight.first == nil { // so that what is ahead of it is not in doubt
			s.failed(defs.TooLarge)
		}
		return false
	}
	if q.withdraw(e); fate.letters != nil {
		q.storeCopy(e.data, m, fate.letters, e.place.hops, nil)
	}
	q.discard(e)
	s.changed()
	return true
}
