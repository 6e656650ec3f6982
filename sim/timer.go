package sim

import (
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/sim/clock"
)

// timer is one of the engine's. It ends with its process, and waits while that is paused.
type timer struct {
	clock.Timer
	process    *process
	fire       func()
	next, prev *timer
}

func (p *process) NewTimer(fire func()) channel.Timer {
	t := &timer{process: p, fire: fire, next: p.timers}
	if p.clock.Bind(&t.Timer, t); t.next != nil {
		t.next.prev = t
	}
	p.timers = t
	return t
}

func (t *timer) Release() {
	t.fire = func() {} // Spent timers still point to their neighbours in the clock, and would keep the engine.
	if t.Cancel(); t.next != nil {
		t.next.prev = t.prev
	}
	if t.prev != nil {
		t.prev.next = t.next
	} else {
		t.process.timers = t.next
	}
}

func (t *timer) Fire() {
	if t.process.pauses == 0 {
		t.fire()
		return
	}
	t.process.postpone(func() {
		if t.Fired() {
			t.Fire()
		}
	})
}
