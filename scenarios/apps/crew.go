package apps

import (
	"fmt"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// Service is a consumer that works through sessions, on all its queues.
type Service struct {
	*Run
	def *spec.Consumer
	// Book is the ledger's part for what it puts.
	Book      ledger.Flow
	Figures   result.Consumer
	sources   map[topologies.ID]*ledger.Source
	hired     []*crew
	signposts signposts
}

// crew is a service's workers on one queue, from one machine.
type crew struct {
	*Service
	server   *sim.Node
	queue    defs.Name
	filter   *message.Filter
	draws    random.Stream
	handlers []handler
	// reached says that it has had its queue open, or has waited for triggers.
	reached bool
	// subscriber is set if it subscribes, monitor if it is triggered, and asker if it waits for a flow's replies.
	subscriber *subscriber
	monitor    *monitor
	asker      *sender
}

// StartService sets a consumer going that needs sessions.
func (r *Run) StartService(def *spec.Consumer) *Service {
	s := &Service{Run: r, def: def, Book: ledger.Flow{Name: def.Title, Confirm: true}, Figures: result.Consumer{Name: def.Title}, sources: map[topologies.ID]*ledger.Source{}}
	if s.signposts = signpostsOf(def.Routes); r.awaited == nil {
		r.awaited = map[spec.QueueRef]*message.Filters[struct{}]{}
	}
	for _, ref := range def.Queues {
		if s.sources[ref.Owner] == nil {
			s.sources[ref.Owner] = &ledger.Source{Flow: &s.Book, QMgr: string(r.World.Nodes[ref.Owner].Name), Place: len(s.sources)}
		}
		for _, machine := range def.MachinesOf(ref.Owner) {
			c := s.hire(ref, r.presenceOf(def.Title, machine))
			if def.Topic != "" {
				c.subscribe()
			} else if len(def.Filter) > 0 {
				c.filter = &message.Filter{Fields: def.Filter}
			}
			if c.subscriber == nil {
				if r.awaited[ref] == nil {
					r.awaited[ref] = &message.Filters[struct{}]{}
				}
				r.awaited[ref].At(def.Filter)
			}
			r.Agenda.Hold()
			r.World.Clock.NewTimer(c).Set(random.Within(&c.draws, def.Start))
		}
	}
	return s
}

func (s *Service) hire(ref spec.QueueRef, at *presence) *crew {
	c := &crew{Service: s, server: &s.World.Nodes[ref.Owner], queue: ref.Name, handlers: make([]handler, s.def.Workers)}
	c.draws = random.New(s.World.Seed, "consumer", s.def.Title, string(ref.Name), string(c.server.Name), string(at.machine.Name))
	for i := range c.handlers {
		h := &c.handlers[i]
		s.openLine(&h.line, at, c.server, h)
		h.crew, h.line.wanted = c, false
	}
	if s.def.Triggered {
		c.monitor = &monitor{crew: c, filter: message.Filter{CorrelationID: []byte(ref.Name)}}
		s.openLine(&c.monitor.line, at, c.server, c.monitor)
		c.monitor.line.wanted = false
	}
	s.crews, s.hired = append(s.crews, c), append(s.hired, c)
	return c
}

// Failures names a crew that never reached its queue manager, or that is turned away there. Nothing is
// owed to a subscription that was never made, so nothing else would show it.
func (s *Service) Failures() []result.Failure {
	for _, c := range s.hired {
		what, why := "never reached", "Its queue manager must be up. A client also needs a link to it, and a listener with a free channel there."
		if c.handlers[0].line.denied || c.monitor != nil && c.monitor.line.denied {
			what, why = "is not authorized to use", "The queue must allow its machine and, if it demands certificates, both ends need valid ones."
		} else if c.reached {
			continue
		}
		return []result.Failure{{
			Check: result.Application, Detail: fmt.Sprintf("consumer %q on %s %s %s@%s", s.def.Title, c.handlers[0].line.machine.Name, what, c.queue, c.server.Name),
			Notes: []string{fmt.Sprintf("It is defined at %s.", s.def.At), why},
		}}
	}
	return nil
}

// Fire is the consumer's start.
func (c *crew) Fire() {
	c.Agenda.Release()
	if c.monitor != nil {
		c.monitor.line.wanted = true
		c.monitor.line.drive()
		return
	}
	for i := range c.handlers {
		c.handlers[i].line.wanted = true
		c.handlers[i].line.drive()
	}
}

// AtRest reports whether every consumer that has sessions waits for a message.
func (r *Run) AtRest() bool {
	return !r.restless.Any(len(r.crews), func(i int) bool { return !r.crews[i].atRest() })
}

func (c *crew) atRest() bool {
	if c.monitor != nil {
		return c.monitor.running == 0 && c.monitor.line.waits()
	}
	for i := range c.handlers {
		if !c.handlers[i].line.waits() {
			return false
		}
	}
	return true
}

// Awaited reports whether a consumer that has sessions should have got a message that lies on a queue.
func (r *Run) Awaited(queue spec.QueueRef, m *message.Message) bool {
	if s := r.subscribers[string(m.CorrelationID)]; s != nil && s.crew != nil {
		return true
	}
	var room [4]*struct{}
	return r.awaited[queue] != nil && len(r.awaited[queue].Match(room[:0], m.Fields)) > 0
}
