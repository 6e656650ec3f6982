package engine

import (
	"cmp"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
)

// status is what a queue manager remembers of an IBM MQ channel across a restart. A channel that has
// none is as the scripts left it.
type status struct {
	// channel is its name, or a cluster channel's key.
	channel defs.Name
	standpoint
	kept kept
}

// standpoint is where a channel takes up again. Its state is never Running.
type standpoint struct {
	state   route.State
	retries int64
}

func (q *QueueManager) statusOf(channel defs.Name) *status {
	st := q.ibm.statuses.Get(channel)
	if st == nil {
		st = &status{channel: channel}
		q.ibm.statuses.Add(channel, st)
	}
	return st
}

// recordStatus has all the effects that follow wait until the status is safe.
func (q *QueueManager) recordStatus(channel defs.Name, now standpoint) {
	if q.journal == nil {
		return
	}
	st := q.statusOf(channel)
	st.standpoint = now
	q.saveStatus(st)
	q.dependOnNotes()
}

func (s *store) saveStatus(st *status) {
	if st.kept.held() {
		s.forget(&st.kept)
	}
	b := s.room(2*numberRoom + len(st.channel))
	start, at := len(b), s.journal.End()
	b = codec.AppendNumber(append(codec.AppendText(append(b, statusOperation), st.channel), byte(st.state)), st.retries)
	s.journal.Filled(b)
	st.kept.owner = st
	s.keep(&st.kept, at, len(b)-start)
}

func (r *recovery) replayStatus(reader *codec.Reader) *status {
	if r.ibm == nil {
		reader.Fail()
		return &status{}
	}
	st := r.statusOf(defs.Name(reader.Bytes()))
	st.state, st.retries = route.State(reader.Choice(int(route.Stopped)+1)), reader.Number()
	return st
}

// resumeChannels puts each sender as it was when the queue manager last stopped.
func (q *QueueManager) resumeChannels() {
	for st := range q.ibm.statuses.Values() {
		if c := q.table.ClusterChannel(st.channel); c != nil && st.state != route.Inactive {
			q.transmissionLane(route.KeyOf(q.table.ClusterQueue(c)), c.Key) // though nothing may wait for it
		}
	}
	for s := range q.ibm.senders.Values() {
		if q.stopped(s.def) {
			s.become(route.Stopped)
			s.remembered.state = route.Stopped
		} else if st := q.ibm.statuses.Get(s.name()); st != nil {
			s.become(st.state)
			s.lane.retries, s.remembered = st.retries, st.standpoint
		}
	}
}

func (s *sender) name() defs.Name { return cmp.Or(s.def.Key, s.def.Def.Name) }

// standpoint has a running channel start again, unless it is one that waits to be needed or called.
func (s *sender) standpoint() standpoint {
	now := standpoint{s.state, s.lane.retries}
	if s.state == route.Running || s.state == route.Starting {
		if now.state = route.Starting; s.def.Key != "" || !s.dials() {
			now.state = route.Inactive
		}
	}
	return now
}

// remember must follow whatever may change the standpoint.
func (s *sender) remember() {
	if now := s.standpoint(); now != s.remembered {
		s.remembered = now
		s.lane.q.recordStatus(s.name(), now)
	}
}
