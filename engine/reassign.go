package engine

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
)

// reassign offers the messages that wait for a cluster channel, which cannot connect, to better ones.
// Those that are in doubt stay.
func (s *sender) reassign() {
	q, ways := s.lane.q, s.betterWays()
	if len(ways) == 0 {
		return // without a look at each message, at every retry of a long outage
	}
	q.expireDue()
	for e := range s.lane.waiting.all() {
		if ways[e.place] == nil {
			continue
		}
		c := ways[e.place].balance()
		if !q.usable(&c) {
			continue // an earlier move has made it fail
		}
		if p := q.ibmPlace(&c, e.place.hops); p.queue == e.place.queue || p.refusal(e.size) == defs.OK {
			q.ibm.usage.Chosen(c.IBM.Instance.Channel)
			q.move(e, p)
		}
	}
}

// betterWays have the candidates for each of the sender's places whose messages could go another way now.
func (s *sender) betterWays() map[*place]*Output {
	q, ways := s.lane.q, map[*place]*Output{}
	for _, p := range s.places {
		if p.pinned {
			continue
		}
		o := q.ibm.others.Get(p.address)
		if o == nil {
			o = q.output(p.address, route.Reassigned)
			q.ibm.others.Add(p.address, o)
		}
		if c := o.balance(); q.usable(&c) {
			ways[p] = o
		}
	}
	return ways
}

func (q *QueueManager) usable(c *route.Candidate) bool {
	return c.Action != route.Refuse && (c.IBM.Instance.Local || q.stateOf(c.IBM.Channel) < route.Retrying)
}

// move takes a waiting entry to another place. It keeps its turn.
func (q *QueueManager) move(e *entry, p *place) {
	from, hops := e.place.queue, e.place.hops
	q.withdraw(e)
	e.place, e.level = p, p.queue.levelOf(e)
	if q.rewrite(e); p.queue != from {
		from.resize(-1)
		p.queue.resize(+1)
		q.announce(p, e.decode(&q.pool.decoded), hops, nil)
	}
	q.makeReady(e)
}
