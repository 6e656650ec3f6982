package apps

import (
	"slices"
	"strconv"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/topic"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/topologies"
)

// topics is what the applications know of a run's subscriptions.
type topics struct {
	// subscribers are by the correlation id of their copies.
	subscribers map[string]*subscriber
	byTopic     topic.Tree[[]*subscriber]
	learnt      map[hop]*lessons
	// passed is when a broker last dealt with a publication that fell due before lastEnded, the last end of a life.
	passed    map[passage]time.Duration
	lastEnded time.Duration
}

// subscriber is one subscription, through all its lives.
type subscriber struct {
	ledger.Subscription
	run     *Run
	name    defs.Name
	pattern topic.Pattern
	filter  message.Fields
	durable bool
	broker  topologies.ID
	// to is where its copies go, and crew gets them unless the topology defines it.
	to   defs.Address
	crew *crew
	// lives begin when it is told that it was made. alive says that its application knows of no end to the last.
	lives spans
	alive bool
	// over says that the life which was last asked for has ended, perhaps before the answer came.
	over bool
}

func (r *Run) addSubscriber(s *subscriber) []byte {
	id := engine.SubscriptionID(s.name, r.World.Nodes[s.broker].Name)
	if r.subscribers == nil {
		r.subscribers = map[string]*subscriber{}
	}
	list := r.byTopic.At(s.pattern)
	s.run, s.Since, r.subscribers[string(id)], *list = r, s.owedSince, s, append(*list, s)
	return id
}

// AddSubscriptions takes in those that the topology defines.
func (r *Run) AddSubscriptions() {
	for id := range r.World.Nodes {
		for _, def := range r.World.Nodes[id].Defs.Subscriptions {
			r.addSubscriber(&subscriber{name: def.Name, pattern: def.Topic, filter: def.Filter, durable: true, broker: topologies.ID(id), to: def.To, lives: spans{{-1, never}}, alive: true})
		}
	}
}

func (c *crew) subscribe() {
	c.subscriber = &subscriber{
		name: defs.Name("#" + strconv.Itoa(len(c.subscribers))), pattern: c.def.Topic, filter: c.def.Filter, durable: c.def.Durable, broker: c.server.ID, crew: c,
		Subscription: ledger.Subscription{Private: true},
	}
	c.filter = &message.Filter{CorrelationID: c.addSubscriber(c.subscriber)}
	if s := c.subscriber; !s.durable {
		model := c.server.Table().Model(c.queue)
		s.Earlier, s.Temporary = s.owedEarlier, model != nil && model.Lifetime == defs.Temporary
		c.server.AddTenant(s)
	}
}

func (s *subscriber) leadsTo(queue *ledger.Queue) bool {
	if s.crew == nil {
		return s.run.LeadsTo(s.broker, s.to, queue)
	}
	return queue.Owner == string(s.crew.server.Name) && queue.Name == string(s.crew.queue)
}

// publisher is a sender's part of the ledger, if it publishes.
type publisher struct {
	own       *ledger.Stream
	toEach    map[*subscriber]*ledger.Stream
	audiences map[[2]int]*ledger.Audience // by topic and fields
}

func (s *sender) publish() (ledger.Serial, error) {
	f, key := s.flow, [2]int{s.target, s.variant()}
	if s.own == nil {
		s.own = &ledger.Stream{Source: s.book, LeadsTo: func(*ledger.Queue) bool { return false }}
		s.toEach, s.audiences = map[*subscriber]*ledger.Stream{}, map[[2]int]*ledger.Audience{}
	}
	audience := s.audiences[key]
	if audience == nil {
		audience = s.gather(f.def.Topics[s.target], f.def.FieldsAt(key[1]))
		s.audiences[key] = audience
	}
	return f.Ledger.Publish(s.own, audience, s.dueAt)
}

func (s *sender) gather(name topic.Topic, fields message.Fields) *ledger.Audience {
	f, audience := s.flow, &ledger.Audience{}
	if f.def.Kind == message.Retained {
		audience.Topic = string(name)
	}
	root := f.World.Topology.RootBroker(s.node.ID)
	for _, list := range f.byTopic.Match(nil, name) {
		for _, to := range slices.DeleteFunc(slices.Clone(*list), func(to *subscriber) bool { return !fields.Contains(to.filter) }) {
			if f.World.Topology.RootBroker(to.broker) != root {
				continue
			}
			if s.toEach[to] == nil {
				s.toEach[to] = &ledger.Stream{Source: s.book, LeadsTo: to.leadsTo, Subscription: &to.Subscription}
			}
			audience.Add(s.toEach[to])
		}
	}
	return audience
}

// Examine is the ledger's, for a whole message. One that a queue manager made is none of the ledger's.
func (r *Run) Examine(m *message.Message) ledger.Sighting {
	if m.Kind.Made() {
		return ledger.NoMessage
	}
	s := r.Ledger.Examine(m.Body)
	if r.sealers != nil && s.Serial() >= 0 {
		if _, sound := r.unseal(s, m.Body); !sound {
			s = s.Spoilt()
		}
	}
	if len(m.Topic) > 0 {
		if to := r.subscribers[string(m.CorrelationID)]; to != nil {
			return r.Ledger.CopyFor(s, &to.Subscription)
		}
	}
	return s
}

// Stamp is enough of a message's body to name it to the ledger.
func (r *Run) Stamp(m *message.Message) []byte {
	if len(m.Topic) == 0 || len(m.CorrelationID) == 0 {
		return m.Body
	}
	return r.Ledger.Stamp(r.Examine(m))
}
