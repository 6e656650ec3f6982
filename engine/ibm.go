package engine

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/collections"
)

// ibm is the state that only an IBM MQ queue manager has.
//
// A put is resolved by an Output (output.go), and a cluster may move it (reassign.go). A channel is
// one lane for all the addresses on its transmission queue: sender.go says when it runs, status.go
// what a restart leaves of that, and reception.go is its far end. Requesters are in requester.go, and
// the gateway's listeners in gateway.go.
type ibm struct {
	senders  collections.Table[*route.Channel, *sender]
	statuses collections.Table[defs.Name, *status]
	// places are those of the messages on lanes with many addresses.
	places collections.Table[placeKey, *place]
	// outputs are those of the queue manager's own messages.
	outputs collections.Table[defs.Address, *Output]
	// others are the ways for messages whose cluster channel cannot connect.
	others collections.Table[defs.Address, *Output]
	usage  *route.Usage
}

// beginIBM starts the channels that start out running, or that were running.
func (q *QueueManager) beginIBM() {
	for _, c := range q.table.Channels() {
		if c.Queue != nil && q.table.Serving(c.Queue) == c {
			q.transmissionLane(route.KeyOf(c.Queue), "")
		}
	}
	q.resumeChannels()
	for _, call := range q.table.Calls() {
		q.call(call)
	}
}

// transmissionLane is the lane of a transmission queue's channel, or of one cluster channel.
func (q *QueueManager) transmissionLane(queue route.QueueKey, cluster defs.Name) *lane {
	return q.laneOf(laneKey{placeKey: placeKey{queueKey: queue, cluster: cluster}})
}

// transmissionPlace is where the messages for one address lie on a transmission queue.
func (q *QueueManager) transmissionPlace(key placeKey) *place {
	p := q.ibm.places.Get(key)
	if p != nil {
		return p
	}
	if queue := q.queueOf(key.queueKey); key.cluster == "" && q.table.ListenedBy(queue.def) != "" {
		p = &q.laneOf(laneKey{placeKey: key}).place
	} else {
		p = new(q.makePlace(queue, key))
		p.lane = q.transmissionLane(key.queueKey, key.cluster)
		if s := p.lane.sender; s != nil {
			s.places = append(s.places, p)
		}
	}
	q.ibm.places.Add(key, p)
	return p
}

// refusal is why IBM MQ does not take a message.
type refusal struct {
	reason defs.Reason
	code   defs.Code
}

// admit finds where a candidate puts a message that has crossed so many channels, or why it cannot now.
func (q *QueueManager) admit(c *route.Candidate, m *message.Message, hops int64) (*place, refusal) {
	switch {
	case c.Action == route.Refuse:
		return nil, refusal{c.Reason, c.IBM.Code}
	case c.Action == route.Store && hops >= route.MaxHops:
		return nil, refusal{reason: defs.Loop}
	}
	p, size := q.ibmPlace(c, hops), m.Size()
	reason := p.refusal(size)
	if reason == defs.OK && c.Queue.Lifetime == defs.Temporary && !m.NonPersistent {
		return p, refusal{defs.PersistentNotAllowed, defs.CodePersistentNotAllowed}
	}
	return p, refusal{reason, q.table.CodeOf(reason, size)}
}

func (q *QueueManager) ibmPlace(c *route.Candidate, hops int64) *place {
	if c.Rule != route.IBMCluster {
		return q.placeFor(c, hops)
	}
	channel := c.IBM.Channel
	return q.placeOf(placeKey{
		queueKey: route.KeyOf(c.Queue), address: c.Address, hops: hops,
		cluster: channel.Key, pinned: c.IBM.Bound() && c.Address.QMgr != channel.Peer,
	})
}
