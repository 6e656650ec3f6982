package engine

import (
	"time"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/units"
)

// Rules are code that has a say in what a queue manager does. They must not call in, or keep what
// they are shown. The zero Rules allows everything.
type Rules struct {
	QMgr QMgrRule
	// Queues are by the queue's own name.
	Queues map[defs.Name]QueueRule
}

var noRules Rules

// QMgrRule is asked about the queue manager as a whole.
type QMgrRule interface {
	AllowsChannel(from defs.Name) bool
	AllowsChange(who defs.Name, command *admin.Command) bool
	// NextTrigger is asked at the start, and after each trigger that it calls for. 0 is none.
	NextTrigger() time.Duration
}

// QueueRule is asked about the messages of one queue that stores.
type QueueRule interface {
	AllowsPut(m *message.Message, depth int64) bool
	// Delay is how long the next message must wait before it is sent, or asked about again.
	Delay(m *message.Message, depth int64) time.Duration
}

// refusalOf is refusal for a message that is at hand.
func (p *place) refusalOf(m *message.Message, size units.Size) defs.Reason {
	if g := p.queue.gate; g != nil && g.rule != nil && !g.rule.AllowsPut(m, p.queue.depth) {
		return defs.NotAuthorized
	}
	return p.refusal(size)
}

func (q *QueueManager) startTriggers() {
	if q.rules.QMgr == nil {
		return
	}
	var timer channel.Timer
	rest := func() {
		if wait := q.rules.QMgr.NextTrigger(); wait > 0 {
			timer.Set(q.host.Now() + min(max(wait, units.MinInterval), units.MaxDuration))
		}
	}
	timer = q.newTimer(func() {
		q.trigger(nil)
		rest()
	})
	rest()
}
