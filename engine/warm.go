package engine

import "github.com/mqesim/mqesim/internal/warm"

// Putter is the queue manager as a warm.Target, for another put like its last.
func (q *QueueManager) Putter() warm.Target { return (*putter)(q) }

type putter QueueManager

func (p *putter) Fetch() { warm.Until(p, &p.channels.Name) }

func (p *putter) Follow(b *warm.Batch) {
	warm.Value(p.lastPut)
	p.effects.Fetch()
	if p.journal != nil {
		b.Add(p.journal)
	}
	if p.lastLane != nil {
		b.Add((*sendingLane)(p.lastLane))
	}
}

// settler is a queue manager that is about to forget a message.
type settler QueueManager

func (s *settler) Fetch() { (*putter)(s).Fetch() }

func (s *settler) Follow(*warm.Batch) { warm.Value(s.journal) }

// sendingLane is a lane that is about to be given a message.
type sendingLane lane

func (l *sendingLane) Fetch() { warm.Until(l, &l.place.placeKey) }

func (l *sendingLane) Follow(b *warm.Batch) {
	warm.Slice(l.place.encoded)
	warm.Value(l.session)
	(*lane)(l).followShared(b)
	if l.circuit.Channel != nil {
		b.Add(l.circuit.Channel.Sender())
	}
}

// Fetch and Follow are for a lane that is about to be given an acknowledgement.
func (l *lane) Fetch() { warm.Until(l, &l.waiting.levels); warm.Value(&l.place.queue) }

func (l *lane) Follow(b *warm.Batch) {
	b.Add((*settler)(l.q))
	warm.Value(l.session)
	if l.followShared(b); l.flight.first != nil {
		b.Add(l.flight.first)
	}
}

func (l *lane) followShared(b *warm.Batch) {
	b.Try(l.timer)
	if l.way != nil {
		warm.Until(l.way, &l.way.lanes)
	}
	if l.place.queue != nil {
		b.Add(l.place.queue)
	}
}

func (e *entry) Fetch() { warm.Value(e) }

// Follow is for the next message, which will have this entry's buffer.
func (e *entry) Follow(*warm.Batch) { warm.Slice(e.data[:min(len(e.data), 512)]) }

func (queue *queue) Fetch()               { warm.Until(queue, &queue.fullSince) }
func (queue *queue) Follow(b *warm.Batch) { b.Try(queue.observer) }

func (in *inlet) Fetch()          { warm.Value(in) }
func (*inlet) Follow(*warm.Batch) {}
