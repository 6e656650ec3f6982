package engine

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/units"
)

// gate holds back the messages of a queue that has a schedule or a rule. Only a lane's next message
// is looked at, so none overtakes another of its priority. What is in doubt is settled at any time.
type gate struct {
	queue *queue
	rule  QueueRule
	// timer is set for openAt, unless that is 0.
	timer  channel.Timer
	openAt time.Duration
	// deep says that the queue has been at its schedule's depth since it was last seen below that.
	deep bool
}

// sendable is the waiting entry that may be sent now, or nil.
func (l *lane) sendable() *entry {
	e := l.waiting.first()
	if queue := l.place.queue; queue == nil || queue.gate == nil {
		return e
	}
	if l.released = l.released && e != nil; e == nil || !l.released && !l.place.queue.gate.lets(e) {
		return nil
	}
	return e
}

func (g *gate) lets(e *entry) bool {
	q := g.queue.q
	if s := g.queue.def.Schedule; s != nil && !g.meets(s, e) {
		return false
	}
	if g.rule == nil {
		return true
	}
	delay := g.rule.Delay(e.decode(&q.pool.decoded), g.queue.depth)
	if delay > 0 {
		g.lookAgainIn(min(max(delay, units.MinInterval), units.MaxDuration))
	}
	return delay <= 0
}

func (g *gate) meets(s *defs.Schedule, e *entry) bool {
	wasDeep := g.deep
	if g.deep = s.Depth > 0 && g.queue.depth >= s.Depth; g.deep && !wasDeep {
		g.release()
	}
	if g.deep || s.Priority != 0 && int(e.level) >= s.Priority.Level() {
		return true
	}
	timeOfDay := (time.Duration(g.queue.q.host.Wall())%units.Day + units.Day) % units.Day
	for _, hours := range s.Hours {
		wait := hours.Wait(timeOfDay)
		if wait == 0 {
			return true
		}
		g.lookAgainIn(min(wait, time.Hour)) // a wall clock that jumps is noticed within the hour
	}
	return false
}

func (g *gate) lookAgainIn(wait time.Duration) {
	q := g.queue.q
	if g.timer == nil {
		g.timer = q.newTimer(g.look)
	}
	if at := q.host.Now() + wait; g.openAt == 0 || at < g.openAt {
		g.openAt = max(at, 1)
		g.timer.Set(g.openAt)
	}
}

func (g *gate) look() {
	g.openAt = 0
	for _, l := range g.queue.lanes {
		l.way.review(l)
		l.kick()
	}
}

// release lets each lane go on until it is empty.
func (g *gate) release() {
	for _, l := range g.queue.lanes {
		l.released = !l.waiting.empty()
	}
	g.lookAgainIn(0)
}

// Trigger sends all that schedules and rules hold back, and has every home-server queue pull.
func (q *QueueManager) Trigger() {
	if q.phase == running {
		q.trigger(nil)
		q.finish()
	}
}

// trigger is for one queue, or with nil for all.
func (q *QueueManager) trigger(only *defs.Queue) {
	queues := q.queues.Values()
	if only != nil {
		queues = slices.Values([]*queue{q.queues.Get(route.KeyOf(only))})
	}
	for queue := range queues {
		if queue != nil && queue.gate != nil {
			queue.gate.release()
		}
	}
	for _, p := range q.pullers {
		if (only == nil || route.KeyOf(p.def) == route.KeyOf(only)) && !p.spent() {
			p.pull()
		}
	}
}

// sentAll has the home-server queues that poll on a send use the channel while it is open.
func (o *outlet) sentAll() {
	for _, p := range o.pollers {
		if p.exit.Connection == o.def {
			p.pull()
		}
	}
}
