package engine

import (
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
)

// Pool is spare memory, which all queue managers on one goroutine may share. The zero Pool works.
type Pool struct {
	buffers    channel.Buffers
	entries    []*entry
	records    []byte
	candidates []route.Candidate
	decoded    message.Message
	answer     *Answer
	arrival    Arrival
}

// Trim lets go of the memory that was kept for messages to come, and of the last that came.
func (p *Pool) Trim() {
	p.entries, p.records, p.answer, p.decoded, p.arrival = nil, nil, nil, message.Message{}, Arrival{}
}

// Show has all that the pool's queue managers seal or pack shown to an onlooker.
func (p *Pool) Show(onlooker channel.Onlooker) { p.buffers.Onlooker = onlooker }

// The pool keeps no large message, nor more than a burst of them, so a backlog gives its memory back as it drains.
const largestPooled, mostPooled = 8 << 10, 1 << 14

func (q *QueueManager) newEntry() *entry {
	var e *entry
	if spare := q.pool.entries; len(spare) > 0 {
		e, q.pool.entries = spare[len(spare)-1], spare[:len(spare)-1]
	} else {
		e = &entry{}
	}
	q.lastEntry++
	e.id, e.order = q.lastEntry, q.lastEntry
	return e
}

// retire gives an entry back to the pool once nothing shows it.
func (q *QueueManager) retire(e *entry) {
	if e.retired = true; e.pins > 0 || e.borrowed || cap(e.data) > largestPooled || len(q.pool.entries) >= mostPooled {
		return
	}
	*e = entry{data: e.data[:0]}
	q.pool.entries = append(q.pool.entries, e)
}
