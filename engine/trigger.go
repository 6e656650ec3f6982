package engine

import (
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
)

// trigger decides when a local queue needs a consumer started.
type trigger struct {
	// ready counts the messages by priority, and arrivals those that are urgent enough and not yet seen to.
	ready    [defs.Levels]int64
	arrivals int64
	// monitors are the sessions that wait for its trigger messages.
	monitors int
	// fired says that a consumer has been asked for, and has yet to open the queue.
	fired bool
	retry channel.Timer
}

// count notes that a ready entry has come or gone.
func (queue *queue) count(e *entry, change int64) { queue.trigger.ready[e.level] += change }

// monitor has a queue's triggers raised from now on, or with -1 no longer. It raises one anew if need be.
func (queue *queue) monitor(change int) {
	if queue.trigger == nil {
		queue.trigger = &trigger{}
		for e := range queue.ready.all() {
			queue.count(e, +1)
		}
	}
	queue.trigger.monitors += change
	queue.rearm()
}

func (queue *queue) rearm() {
	if queue.trigger != nil {
		queue.trigger.fired = false
		queue.stir()
	}
}

// serveTrigger raises what is due: under "every" one for each arrival, and in any case one for a
// queue that has enough on it and no consumer.
func (queue *queue) serveTrigger() {
	t, def, q := queue.trigger, &queue.def.Trigger, queue.q
	due, enough := int64(0), int64(1)
	switch def.Type {
	case defs.TriggerEvery:
		due = t.arrivals
	case defs.TriggerDepth:
		enough = max(def.Depth, 1)
	default:
	}
	for _, count := range t.ready[min(max(def.Priority, 0), defs.Levels):] {
		enough -= count
	}
	if t.arrivals = 0; queue.readers == 0 && !t.fired && enough <= 0 {
		due = max(due, 1)
	}
	for ; due > 0 && def.On && t.monitors > 0 && q.phase == running; due-- {
		m := message.Message{Kind: message.Trigger, NonPersistent: true, CorrelationID: []byte(queue.def.Name)}
		if q.tell(def.InitQ, &m) {
			t.fired = true
			continue
		}
		if t.retry == nil {
			t.retry = q.newTimer(queue.stir)
		}
		t.retry.Set(q.host.Now() + triggerRetry)
	}
}

// triggerRetry is how soon a trigger is raised again that its initiation queue could not take.
const triggerRetry = 10 * time.Second

// tell puts a message of the queue manager's own on a local queue, if there is one and it has room.
// On a full disk it is kept in memory.
func (q *QueueManager) tell(name defs.Name, m *message.Message) (told bool) {
	to := (*queue)(q.Open(name))
	if to == nil || to.full() {
		return false
	}
	reason := to.place.refusal(m.Size())
	if reason != defs.OK && reason != defs.DiskFull {
		return false
	}
	m.NonPersistent = m.NonPersistent || reason == defs.DiskFull || to.def.IBM != nil && !to.def.IBM.Persistent
	q.originate(to.place, m)
	return true
}
