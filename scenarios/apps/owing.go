package apps

import (
	"math"
	"sort"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/topic"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// This file works out when publications are owed to a subscription.

// never is the end of a span that has none yet.
const never = time.Duration(math.MaxInt64)

// span is a subscription's life, or a time for which a broker had an interest.
type span struct{ from, until time.Duration }

// spans are in order, and do not overlap.
type spans []span

func (s spans) open() bool { return len(s) > 0 && s[len(s)-1].until == never }

func (s *spans) begin(now time.Duration) {
	if !s.open() {
		*s = append(*s, span{now, never})
	}
}

func (s spans) end(now time.Duration) {
	if s.open() {
		s[len(s)-1].until = now
	}
}

// lasting is the first that lasts until a time, though it may begin later.
func (s spans) lasting(until time.Duration) (span, bool) {
	if place := sort.Search(len(s), func(i int) bool { return s[i].until >= until }); place < len(s) {
		return s[place], true
	}
	return span{}, false
}

// hop is an interest that a broker may have from a neighbour.
type hop struct {
	pattern           topic.Pattern
	durable           bool
	broker, neighbour topologies.ID
}

// lessons are what a broker has said of one hop.
type lessons struct {
	held spans
	// before is how things stood when each message was first heeded.
	before map[message.ID]standing
}

type standing struct {
	spans int
	open  bool
}

// Learnt takes a broker's word on an interest. Only the same message, heeded again after a power
// loss, takes back what was said: a broker that learns from another what it knew before had forgotten.
func (r *Run) Learnt(broker topologies.ID, lesson engine.Lesson) {
	from, _ := r.World.Topology.Find(lesson.Neighbour)
	key := hop{lesson.Pattern, lesson.Durable, broker, from}
	if r.learnt == nil {
		r.learnt = map[hop]*lessons{}
	}
	if r.learnt[key] == nil {
		r.learnt[key] = &lessons{before: map[message.ID]standing{}}
	}
	l := r.learnt[key]
	if was, again := l.before[lesson.From]; again && was.spans <= len(l.held) {
		if l.held = l.held[:was.spans]; was.open {
			l.held[was.spans-1].until = never
		}
	}
	if l.before[lesson.From] = (standing{len(l.held), l.held.open()}); lesson.Wanted {
		l.held.begin(r.now())
	} else if !lesson.Durable { // nothing ends a durable subscription
		l.held.end(r.now())
	}
}

// passage is a publication at one broker.
type passage struct {
	serial ledger.Serial
	broker topologies.ID
}

// Spread notes a publication that a broker deals with, if some subscription has ended while it was on its way.
func (r *Run) Spread(broker topologies.ID, m *message.Message) {
	if r.passed == nil {
		return
	}
	if serial := r.Ledger.Examine(m.Body).Serial(); serial >= 0 && r.Ledger.Due(serial) <= r.lastEnded {
		r.passed[passage{serial, broker}] = r.now()
	}
}

// Unsubscribed is for a subscription that its broker has ended. Its word counts only where the
// application may be slow to find that out: for a client, and at a shutdown.
func (r *Run) Unsubscribed(id []byte) {
	s := r.subscribers[string(id)]
	if s != nil && s.crew != nil && (s.crew.handlers[0].line.isClient() || s.crew.server.State() != sim.Up) {
		s.endLife()
	}
}

// Changed is for the broker's node.
func (s *subscriber) Changed() {
	if s.crew.server.State() == sim.Down {
		s.endLife()
	}
}

// asked counts a life even if its application never hears the answer.
func (s *subscriber) asked() {
	if !s.durable {
		s.Lives, s.over = s.Lives+1, false
	}
}

func (s *subscriber) began(now time.Duration) {
	s.alive = true
	if s.lives.begin(now); s.over {
		s.endLife()
	}
}

func (s *subscriber) ended() {
	s.alive = false
	s.endLife()
}

func (s *subscriber) endLife() {
	s.over = true
	if r := s.run; s.lives.open() {
		if r.passed == nil {
			r.passed = map[passage]time.Duration{}
		}
		r.lastEnded = r.now()
		s.lives.end(r.now())
	}
}

// way is the brokers from a publisher's to the subscription's.
func (s *subscriber) way(source *ledger.Source) []topologies.ID {
	t := s.run.World.Topology
	publisher, _ := t.Find(defs.Name(source.QMgr))
	return t.BrokersBetween(publisher, s.broker)
}

// reached is when a life had reached each broker on a way. One that never did is owed all from when it began.
func (s *subscriber) reached(life span, way []topologies.ID) time.Duration {
	since := life.from
	for i := 1; i < len(way); i++ {
		var held spans
		if l := s.run.learnt[hop{s.pattern, s.durable, way[i-1], way[i]}]; l != nil {
			held = l.held
		}
		interest, learnt := held.lasting(life.until)
		if !learnt {
			return life.from
		}
		since = max(since, interest.from)
	}
	return since
}

// owedSince is for the life that lasts to the end of the run, as far as its application knows.
func (s *subscriber) owedSince(source *ledger.Source) (time.Duration, bool) {
	if !s.alive {
		return 0, false
	}
	return s.reached(span{s.lives[len(s.lives)-1].from, never}, s.way(source)), true
}

// owedEarlier reports whether a publication was made in a life that has ended, and did not outlast it on the way.
func (s *subscriber) owedEarlier(source *ledger.Source, serial ledger.Serial, putAt time.Duration) bool {
	life, found := s.lives.lasting(putAt + 1)
	if !found || life.until == never || putAt <= life.from {
		return false
	}
	way := s.way(source)
	for _, broker := range way {
		if at, late := s.run.passed[passage{serial, broker}]; late && at >= life.until {
			return false
		}
	}
	return putAt > s.reached(life, way)
}
