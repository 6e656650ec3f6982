package apps

import (
	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
)

// monitor is a trigger monitor, which starts a worker for each trigger message.
type monitor struct {
	*crew
	line   line
	filter message.Filter
	opened bool
	// running are the workers that are started or starting, and owed the starts that wait for one to end.
	running, owed int
}

func (m *monitor) step() {
	if m.opened {
		m.line.ask(engine.Call{Verb: engine.Get, Filter: &m.filter, Wait: true, Outside: true})
	} else {
		m.line.ask(engine.Call{Verb: engine.Monitor, Address: defs.Address{Queue: m.queue}})
	}
}

func (m *monitor) answered(answer *engine.Answer) {
	switch {
	case m.line.turnedAway(answer):
		return
	case answer.Status != engine.Done:
		m.line.wanted = false // there is no initiation queue that it may get from
	case m.opened:
		m.owed++
		m.start()
	}
	m.opened, m.reached = true, true
}

func (m *monitor) start() {
	for i := range m.handlers {
		if h := &m.handlers[i]; !h.hired && m.owed > 0 {
			h.hired, m.owed, m.running = true, m.owed-1, m.running+1
			h.after(m.def.StartTime)
		}
	}
}

// ended is for a worker that has found the queue empty. The starts that waited would find it so too.
func (m *monitor) ended(h *handler) {
	h.hired, h.line.wanted, m.running, m.owed = false, false, m.running-1, 0
}

func (m *monitor) broken(bool)         { m.opened, m.owed = false, 0 }
func (*monitor) settled(engine.Status) {}
func (*monitor) idle() bool            { return true }
