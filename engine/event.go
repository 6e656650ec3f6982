package engine

import (
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
)

// As in IBM MQ, a depth event disables itself and enables its opposite, so that a queue which hovers
// at a threshold tells of it once.
var enables = [...]defs.Events{
	defs.DepthHigh: defs.DepthLow.Set(),
	defs.DepthLow:  defs.DepthHigh.Set() | defs.Full.Set(),
	defs.Full:      defs.DepthLow.Set(),
}

// watchDepth follows a change in the depth of a queue that has events enabled.
func (queue *queue) watchDepth(change int64) {
	if limits := &queue.def.Events; change > 0 && limits.High > 0 && queue.depth >= limits.High {
		queue.raise(defs.DepthHigh)
	} else if change < 0 && queue.depth <= limits.Low {
		queue.raise(defs.DepthLow)
	}
}

func (queue *queue) raise(event defs.Event) {
	if q := queue.q; queue.events&event.Set() != 0 && q.phase != recovering {
		queue.events = queue.events&^event.Set() | enables[event]
		q.raise(q.table.Defs.QueueEvents, event, queue.def.Name)
	}
}

// raiseChannel tells of a channel, by the queue manager at its other end.
func (q *QueueManager) raiseChannel(event defs.Event, c *channel.Channel) {
	switch to := q.table.Defs.ChannelEvents; {
	case to == "" || !c.Proven || q.phase >= closing:
	case c.Dialled():
		q.raise(to, event, q.host.Answering(c.Connection.Host))
	case !isClient(c):
		q.raise(to, event, c.Hello.From)
	}
}

func (q *QueueManager) raise(to defs.Name, event defs.Event, object defs.Name) {
	if to != "" {
		q.tell(to, &message.Message{Kind: message.Event, MessageID: []byte(event.String()), CorrelationID: []byte(object)})
	}
}
