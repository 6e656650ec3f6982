package engine

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
)

// An administrator's last START or STOP of an IBM MQ channel takes the place of its scripts'.

func (q *QueueManager) operated(channel defs.Name) (operated, stopped bool) {
	if q.admin == nil {
		return false, false
	}
	return q.admin.state.Operated(channel)
}

// stopped reports whether a channel from this queue manager waits for an operator.
func (q *QueueManager) stopped(c *route.Channel) bool {
	if operated, stopped := q.operated(c.Def.Name); operated {
		return stopped || c.Key == "" && c.Queue.IBM.GetDisabled
	}
	return q.table.Stopped(c)
}

// endStopped is stopped for a receiving end.
func (q *QueueManager) endStopped(end *defs.IBMChannel) bool {
	operated, stopped := q.operated(end.Name)
	return stopped || !operated && end.Stopped
}

// operateChannel starts or stops both ends that this queue manager may have of a channel.
func (q *QueueManager) operateChannel(name defs.Name, stop bool) {
	q.ibm.usage.AllChanged() // the channel may have no sender yet
	for s := range q.ibm.senders.Values() {
		if s.def.Def.Name == name {
			s.operate()
		}
	}
	for in := range q.inlets.Values() {
		if r := in.reception; stop && r != nil && r.end != nil && r.end.Name == name {
			in.cut()
		}
	}
	if place := slices.IndexFunc(q.table.Requesters(), func(c *route.Call) bool { return c.Def.Name == name }); place >= 0 && !stop {
		q.dialServer(q.table.Requesters()[place])
	}
}

func (s *sender) operate() {
	l := s.lane
	switch {
	case l.q.stopped(s.def):
		s.hangUp()
		s.become(route.Stopped)
		l.reason = defs.ChannelStopped
	case l.state == open || l.state == opening:
		return
	case s.dials():
		l.endSession()
		s.become(route.Starting)
		l.retries, l.reason = 0, defs.OK
	default:
		s.become(route.Inactive)
	}
	s.remember()
	if l.kick(); s.state == route.Stopped && s.def.Key != "" {
		s.reassign()
	}
}

// channelStatus is in the words of DISPLAY CHSTATUS.
func (q *QueueManager) channelStatus(name defs.Name) string {
	for s := range q.ibm.senders.Values() {
		if s.def.Def.Name == name {
			return channelStatusWords[s.state]
		}
	}
	for in := range q.inlets.Values() {
		if r := in.reception; in.taking && r != nil && r.end != nil && r.end.Name == name {
			return channelStatusWords[route.Running]
		}
	}
	if q.endStopped(q.table.ChannelEnd(name)) {
		return channelStatusWords[route.Stopped]
	}
	return channelStatusWords[route.Inactive]
}

var channelStatusWords = map[route.State]string{
	route.Inactive: "INACTIVE", route.Starting: "STARTING", route.Running: "RUNNING", route.Retrying: "RETRYING", route.Stopped: "STOPPED",
}
