package engine

import (
	"slices"

	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/topic"
)

// Brokering is an Observer that is also told what a broker does.
type Brokering interface {
	Learnt(Lesson)
	// Spread says that a publication is being matched with the subscriptions.
	Spread(*message.Message)
	// Unsubscribed says that the subscription with this SubscriptionID has ended.
	Unsubscribed(id []byte)
}

// Lesson says that the publications which fit a pattern now go to a neighbour, or do not.
type Lesson struct {
	Pattern         topic.Pattern
	Durable, Wanted bool
	Neighbour       defs.Name
	// From is the neighbour's message. If a power loss undoes the lesson, that is dealt with again.
	From message.ID
}

// interest is all that wants the publications that fit one pattern. A neighbour is told of it once,
// however many subscriptions lie behind it. Durable ones are apart, so that no other's end touches them.
type interest struct {
	pattern topic.Pattern
	durable bool
	// own are this broker's subscriptions, by their filters, and owned counts them.
	own     message.Filters[[]*subscription]
	owned   int
	wanting []*neighbour
	// settled says that every neighbour has been told.
	settled bool
	// place is that among the broker's interests.
	place int
}

// neighbour is the broker's parent, or one of its children.
type neighbour struct {
	name defs.Name
	turn int64
}

func (n *neighbour) address() defs.Address { return defs.Address{Queue: defs.StreamQ, QMgr: n.name} }

func durability(durable bool) int {
	if durable {
		return 1
	}
	return 0
}

func (b *broker) interestIn(pattern topic.Pattern, durable bool) *interest {
	in := &b.tree.At(pattern)[durability(durable)]
	if *in == nil {
		*in = &interest{pattern: pattern, durable: durable, place: len(b.interests)}
		b.interests = append(b.interests, *in)
	}
	return *in
}

func (b *broker) neighbour(name defs.Name) *neighbour {
	n := b.neighbours.Get(name)
	if n == nil {
		n = &neighbour{name: name}
		b.neighbours.Add(name, n)
	}
	return n
}

// SubscriptionID is the correlation id of the publications that a broker's subscription is sent.
func SubscriptionID(name, broker defs.Name) []byte { return []byte(name + "@" + broker) }

func (b *broker) add(def *defs.Subscription, durable bool) *subscription {
	s := &subscription{name: def.Name, id: SubscriptionID(def.Name, b.q.name()), interest: b.interestIn(def.Topic, durable), filter: def.Filter, to: def.To}
	alike := s.interest.own.At(s.filter)
	b.subscriptions[def.Name], *alike = s, append(*alike, s)
	s.interest.owned++
	return s
}

func (b *broker) unsubscribe(s *subscription) {
	in := s.interest
	if delete(b.subscriptions, s.name); b.observer != nil {
		b.observer.Unsubscribed(s.id)
	}
	alike := in.own.At(s.filter)
	if *alike = slices.DeleteFunc(*alike, func(other *subscription) bool { return other == s }); len(*alike) == 0 {
		in.own.Forget(s.filter)
	}
	in.owned--
	b.advertise(in)
	b.q.boundary()
}

// advertise brings what the neighbours have been told of an interest up to date.
func (b *broker) advertise(in *interest) {
	forAll := in.owned > 0 || len(in.wanting) > 1
	if forAll && in.settled {
		return
	}
	in.settled = forAll
	for n := range b.neighbours.Values() {
		b.inform(n, in)
	}
	b.forgetIfIdle(in)
}

// forgetIfIdle lets go of an interest that nothing has, once no neighbour believes otherwise.
func (b *broker) forgetIfIdle(in *interest) {
	if in.owned > 0 || len(in.wanting) > 0 {
		return
	}
	for n := range b.neighbours.Values() {
		if b.told(n, in) {
			return
		}
		delete(b.q.notes, noteKey{toldNote, in.noteName(n)})
		delete(b.q.notes, noteKey{wantedNote, in.noteName(n)})
	}
	last := len(b.interests) - 1
	moved := b.interests[last]
	b.interests[in.place], moved.place = moved, in.place
	b.interests = slices.Delete(b.interests, last, last+1)
	pair := b.tree.At(in.pattern)
	if pair[durability(in.durable)] = nil; *pair == [2]*interest{} {
		b.tree.Forget(in.pattern)
	}
}

func (b *broker) told(n *neighbour, in *interest) bool {
	told := b.q.notes[noteKey{toldNote, in.noteName(n)}]
	return told != nil && told.holds()
}

func (b *broker) inform(n *neighbour, in *interest) {
	wanted := in.owned > 0 || len(in.wanting) > 1 || len(in.wanting) == 1 && in.wanting[0] != n
	if wanted == b.told(n, in) {
		return
	}
	m := message.Message{Kind: message.Disinterest, Topic: []byte(in.pattern), MessageID: []byte{byte(durability(in.durable))}}
	var value []byte
	if wanted {
		m.Kind, value = message.Interest, yes
	}
	if b.insist(n.address(), b.onward(&m)) {
		b.q.setNote(b.q.noteOf(toldNote, in.noteName(n)), value)
	} else {
		in.settled = false
	}
}

func (in *interest) noteName(n *neighbour) string {
	return string(codec.AppendText(codec.AppendText(codec.AppendFlag(nil, in.durable), in.pattern), n.name))
}

// heed takes a message from a neighbour that is no publication.
func (b *broker) heed(m *message.Message) {
	if !m.Kind.BetweenBrokers() || m.Sender() == "" {
		return
	}
	q, n := b.q, b.neighbour(m.Sender())
	if joined := q.noteOf(neighbourNote, string(n.name)); !joined.holds() && n.name != q.table.Defs.Parent {
		q.setNote(joined, yes)
		for _, in := range b.interests {
			b.inform(n, in)
		}
	}
	if m.Kind != message.Join {
		b.learn(n, b.interestIn(topic.Pattern(m.Topic), slices.Equal(m.MessageID, yes)), m)
	}
}

func (b *broker) learn(n *neighbour, in *interest, m *message.Message) {
	q, wanted := b.q, m.Kind == message.Interest
	known := q.noteOf(wantedNote, in.noteName(n))
	if b.observer != nil && (!wanted || !known.holds()) {
		b.observer.Learnt(Lesson{Pattern: in.pattern, Durable: in.durable, Wanted: wanted, Neighbour: n.name, From: m.ID})
	}
	if known.holds() == wanted {
		b.forgetIfIdle(in)
		return
	}
	if wanted {
		q.setNote(known, yes)
		in.wanting = append(in.wanting, n)
		b.replay(in.pattern, func(m *message.Message) {
			if m.Kind = message.Replayed; !m.Passed(n.name) {
				b.insist(n.address(), b.onward(m))
			}
		})
	} else {
		q.setNote(known, nil)
		in.wanting = slices.DeleteFunc(in.wanting, func(other *neighbour) bool { return other == n })
	}
	b.advertise(in)
}

// beginBroker takes up again from the notes, and tells the neighbours what has changed.
func (q *QueueManager) beginBroker() {
	for _, n := range q.sortedNotes() {
		if neighbourNote <= n.kind && n.kind <= retainedNote {
			q.brokerOf().restore(n)
		}
	}
	own := q.table.Defs
	for i := range own.Subscriptions {
		q.brokerOf().add(&own.Subscriptions[i], true)
	}
	if own.Parent != "" {
		b, joined := q.brokerOf(), q.noteOf(neighbourNote, string(own.Parent))
		if parent := b.neighbour(own.Parent); !joined.holds() && b.insist(parent.address(), b.onward(&message.Message{Kind: message.Join})) {
			q.setNote(joined, yes)
		}
	}
	if q.broker != nil {
		for _, in := range slices.Clone(q.broker.interests) {
			q.broker.advertise(in)
			q.boundary()
		}
	}
	if stream := q.queues.Get(route.QueueKey{Name: defs.StreamQ}); stream != nil {
		stream.stir()
	}
}

func (b *broker) restore(n *note) {
	key, value := codec.NewReader([]byte(n.name)), codec.NewReader(n.value)
	switch n.kind {
	case neighbourNote:
		b.neighbour(defs.Name(n.name))
	case subscriptionNote:
		b.add(&defs.Subscription{Name: defs.Name(n.name), Topic: topic.Pattern(value.Bytes()), Filter: value.Bytes(), To: wire.ReadAddress(&value)}, true)
	case retainedNote:
		r := b.retainedOn(topic.Topic(n.name))
		r.order = entryID(value.Number())
		r.data, _ = b.q.readRetained(value.Rest()) // recovery has seen that it opens
		var m message.Message
		r.hollow = m.Decode(r.data) == nil && m.NonPersistent
		b.q.lastEntry = max(b.q.lastEntry, r.order)
	default:
		durable := key.Flag()
		in, from := b.interestIn(topic.Pattern(key.Bytes()), durable), b.neighbour(defs.Name(key.Bytes()))
		if n.kind == wantedNote {
			in.wanting = append(in.wanting, from)
		}
	}
}

func appendSubscription(b []byte, def *defs.Subscription) []byte {
	return wire.AppendAddress(codec.AppendText(codec.AppendText(b, def.Topic), def.Filter), def.To)
}
