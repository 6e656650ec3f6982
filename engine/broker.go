package engine

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/codec"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/topic"
)

// broker copies each publication to the subscriptions that it matches, and to each neighbour in the
// hierarchy that has an interest in it (interest.go). Brokers send each other ordinary messages,
// to defs.StreamQ, and deal with each in one unit of work. So all is done once, and in order.
type broker struct {
	q        *QueueManager
	observer Brokering // or nil
	// tree has each pattern's interests: the one that is not durable, and the one that is.
	tree          topic.Tree[[2]*interest]
	interests     []*interest
	neighbours    collections.Table[defs.Name, *neighbour]
	subscriptions map[defs.Name]*subscription
	retained      topic.Shelf[retained]

	unit  unit
	retry channel.Timer
	turn  int64 // counts publications, so that a neighbour is sent each once
	// The rest is scratch.
	matches            []*[2]*interest
	selected           []*[]*subscription
	incoming, outgoing message.Message
}

// subscription is one at this broker.
type subscription struct {
	name defs.Name
	// id is the correlation id of its copies.
	id       []byte
	interest *interest
	filter   message.Fields
	to       defs.Address
}

// retained is a topic's last retained publication. If that is not persistent, its note has only
// what tells it from others, and a restart leaves it hollow.
type retained struct {
	order  entryID
	data   []byte
	note   *note
	hollow bool
}

func (q *QueueManager) brokerOf() *broker {
	if q.broker == nil {
		q.broker = &broker{q: q, subscriptions: map[defs.Name]*subscription{}}
		q.broker.observer, _ = q.observer.(Brokering)
	}
	return q.broker
}

// publish commits a publication, and the get that brought it if there was one, unless it says why it cannot.
func (b *broker) publish(m *message.Message) refusal {
	b.unit.publications = append(b.unit.publications, publication{Message: *m})
	why := b.q.prepare(&b.unit)
	if why.reason == defs.OK {
		b.q.commit(&b.unit)
	} else {
		b.q.dropPuts(&b.unit)
	}
	return why
}

// spread adds a publication's copies to a unit. Only one that nobody durable waits for may be left out.
func (b *broker) spread(u *unit, m *message.Message) refusal {
	if _, disabled := b.q.table.TopicSettings(topic.Topic(m.Topic)); disabled {
		return refusal{defs.PutDisabled, defs.CodePutInhibited}
	}
	if b.turn++; b.observer != nil {
		b.observer.Spread(m)
	}
	b.matches = b.tree.Match(b.matches[:0], topic.Topic(m.Topic))
	for _, durable := range []bool{true, false} {
		for _, pair := range b.matches {
			if in := pair[durability(durable)]; in != nil {
				if why := b.serve(u, in, m); why.reason != defs.OK {
					return why
				}
			}
		}
	}
	return refusal{}
}

func (b *broker) serve(u *unit, in *interest, m *message.Message) refusal {
	b.selected = in.own.Match(b.selected[:0], m.Fields)
	for _, alike := range b.selected {
		for _, s := range *alike {
			if why := b.copyTo(u, s.to, s.copyOf(m)); why.reason != defs.OK && !b.setAside(u, s, &b.outgoing, why.reason) {
				return why
			}
		}
	}
	for _, n := range in.wanting {
		if n.turn != b.turn && !m.Passed(n.name) {
			n.turn = b.turn
			if why := b.copyTo(u, n.address(), b.onward(m)); why.reason != defs.OK && (in.durable || why.reason == defs.DiskFull) {
				return why
			}
		}
	}
	return refusal{}
}

func (b *broker) copyTo(u *unit, address defs.Address, m message.Message) refusal {
	b.outgoing = m
	p, why := b.q.storing(address, &b.outgoing)
	if why.reason == defs.OK {
		b.q.stage(u, p, &b.outgoing)
	}
	return why
}

// setAside deals with a copy that a subscription cannot take, unless the publication must wait for it.
func (b *broker) setAside(u *unit, s *subscription, own *message.Message, reason defs.Reason) bool {
	q := b.q
	if !route.Undeliverable(reason) {
		return false
	}
	if q.table.DeadLetters(reason) || q.ibm != nil && q.table.DeadLetterQueue() != nil {
		if letters := q.deadLetters(s.to, reason); letters.refusal(own.Size()) == defs.OK {
			q.stage(u, letters, own)
			return true
		}
	}
	// As under IBM MQ's PMSGDLV(ALLDUR) and NPMSGDLV(ALLAVAIL).
	dropped := !s.interest.durable || q.ibm != nil && own.NonPersistent
	if dropped {
		q.observer.Discarded(own, reason)
	}
	return dropped
}

func (s *subscription) copyOf(m *message.Message) message.Message {
	own := *m
	own.CorrelationID = s.id
	return own
}

func (b *broker) onward(m *message.Message) message.Message {
	own := *m
	own.Brokers, own.CorrelationID = codec.AppendText(slices.Clip(m.Brokers), b.q.name()), nil
	return own
}

// streamRetry is how soon a publication is tried again that a durable subscriber could not take.
const streamRetry = time.Second

// serveStream deals with what other brokers have sent. All waits behind what cannot be dealt with yet.
func (b *broker) serveStream(stream *queue) {
	q := b.q
	q.expireDue()
	for e := stream.ready.first(); e != nil && (q.phase == running || q.phase == stopping); e = stream.ready.first() {
		m := e.decode(&b.incoming)
		q.withdraw(e)
		b.unit.gets.push(e)
		if why := b.take(m); why.reason != defs.OK {
			b.unit.reset()
			stream.heldUp = why.reason
			q.makeReady(e)
			if stream.observer.HeldUp(m, why.reason); b.retry == nil {
				b.retry = q.newTimer(stream.stir)
			}
			b.retry.Set(q.host.Now() + streamRetry)
			return
		}
	}
	stream.heldUp = defs.OK
}

func (b *broker) take(m *message.Message) refusal {
	switch {
	case m.Kind.Made():
		b.heed(m)
	case len(m.CorrelationID) > 0:
		b.q.observer.Discarded(m, defs.Loop) // a subscription's copy, which would be published for ever
	case len(m.Topic) > 0 && !b.hasHad(m):
		own := *m
		if own.Kind == message.Replayed {
			own.Kind = message.Retained
		}
		return b.publish(&own)
	case len(m.Topic) > 0:
		b.refill(m)
	}
	b.q.commit(&b.unit)
	return refusal{}
}

// hasHad reports whether a replayed publication, or a later one on its topic, has been here.
func (b *broker) hasHad(m *message.Message) bool {
	if m.Kind != message.Replayed {
		return false
	}
	last := b.retained.At(topic.Topic(m.Topic))
	if last.data == nil {
		return false
	}
	var had message.Message
	_ = had.Decode(last.data) // as it was when it came
	return had.ID == m.ID || had.Sender() != m.Sender()
}

// refill takes back a publication that a restart left hollow. The subscriptions here that are not
// durable have all begun since, and so lack it.
func (b *broker) refill(replayed *message.Message) {
	r, m := b.retained.At(topic.Topic(replayed.Topic)), *replayed
	var had message.Message
	if !r.hollow || had.Decode(r.data) != nil || had.ID != m.ID {
		return
	}
	m.Kind = message.Retained
	r.data, r.hollow = m.Append(nil), false
	for _, pair := range b.tree.Match(nil, topic.Topic(m.Topic)) {
		if in := pair[durability(false)]; in != nil {
			for _, alike := range in.own.Match(nil, m.Fields) {
				for _, s := range *alike {
					b.insist(s.to, s.copyOf(&m))
				}
			}
		}
	}
}

// retain keeps a publication that is being committed, if it asks for that.
func (b *broker) retain(m *message.Message) {
	if m.Kind != message.Retained {
		return
	}
	q, r := b.q, b.retainedOn(topic.Topic(m.Topic))
	q.lastEntry++
	r.order, r.data, r.hollow = q.lastEntry, m.Append(r.data[:0]), false
	kept := r.data
	if m.NonPersistent { // a neighbour may replay it, or an earlier one, which durable subscriptions have had
		kept = (&message.Message{ID: m.ID, Brokers: m.Brokers, NonPersistent: true}).Append(nil)
	}
	q.setNote(r.note, q.appendRetained(codec.AppendNumber(nil, r.order), kept))
	q.dependOnNotes()
}

func (b *broker) retainedOn(name topic.Topic) *retained {
	r := b.retained.At(name)
	if r.note == nil {
		r.note = b.q.noteOf(retainedNote, string(name))
	}
	return r
}

// replay shows the retained publications that fit a pattern, in the order in which they came.
func (b *broker) replay(pattern topic.Pattern, show func(*message.Message)) {
	found := b.retained.Match(pattern)
	slices.SortFunc(found, func(a, b *retained) int { return cmp.Compare(a.order, b.order) })
	for _, r := range found {
		var m message.Message
		if r.data != nil && !r.hollow && m.Decode(r.data) == nil && (m.Expires == 0 || m.Expires > b.q.host.Wall()) {
			show(&m)
		}
	}
}

// insist stores a message that no later try would, even on a queue that is full. It reports whether there is a way for it.
func (b *broker) insist(address defs.Address, m message.Message) bool {
	p, why := b.q.storing(address, &m)
	if why.reason != defs.OK && why.reason != defs.QueueFull && why.reason != defs.DiskFull {
		return false
	}
	if m.ID == (message.ID{}) {
		m.ID = b.q.NewID()
	}
	b.q.emit(b.q.encode(&m), p)
	return true
}

func (a *attachment) subscribe(c *Call) {
	b := a.q.brokerOf()
	if b.subscriptions[c.Name] != nil {
		return // it is durable, and is taken up again
	}
	def := defs.Subscription{Name: c.Name, Topic: c.Topic, To: defs.Address{Queue: a.input.def.Name, QMgr: a.q.name()}}
	if c.Filter != nil {
		def.Filter = bytes.Clone(c.Filter.Fields)
	}
	s := b.add(&def, c.Durable)
	if c.Durable {
		b.q.setNote(b.q.noteOf(subscriptionNote, string(def.Name)), appendSubscription(nil, &def))
	} else {
		a.subscriptions = append(a.subscriptions, s)
	}
	b.replay(c.Topic, func(m *message.Message) {
		if m.Fields.Contains(s.filter) {
			b.insist(s.to, s.copyOf(m))
		}
	})
	b.advertise(s.interest)
	b.q.dependOnNotes()
	b.q.boundary()
}
