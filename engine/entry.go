package engine

import (
	"cmp"
	"iter"
	"math/bits"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/wire"
	"github.com/mqesim/mqesim/internal/units"
)

// entry is a message at this queue manager, or the receipt for one.
type entry struct {
	next, prev *entry // in the one list that its state calls for
	place      *place
	data       []byte // the encoded message; nil if it did not survive a restart

	id    entryID
	order entryID // among messages of one priority
	size  units.Size
	level uint8
	state entryState
	// fleeting says that the message itself is left out of the journal.
	fleeting bool
	// retired says that it is gone but for its pins, the answers that are yet to show it.
	retired bool
	// borrowed says that data is a part of what recovery read, which it must not keep in memory.
	borrowed bool
	pins     int32

	// session and number are set from when it is first sent until it is settled.
	session *session
	number  wire.Number

	expires     message.WallTime
	expiryPlace int32 // in the heap, from 1

	outcome Status      // of a receipt
	reason  defs.Reason // of a receipt
	// backouts counts the rollbacks of gets of it.
	backouts uint16
	claim    claim
	caller   Caller // who waits for a synchronous put
	kept     kept
}

// entryID numbers entries as they are made.
type entryID int64

// entryState goes into the journal.
type entryState uint8

const (
	ready       entryState = iota // on a local queue or a lane
	unconfirmed                   // put with a confirm id
	taken                         // got with a confirm id
	receipt                       // no message, only the outcome of a confirmed put
	browsed                       // locked by a browse, until a restart at the latest
	inUnit                        // got in a unit of work, likewise
)

const largestPooled = 8 << 10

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
	if e.retired = true; e.pins > 0 || cap(e.data) > largestPooled {
		return
	}
	if e.borrowed {
		e.data = nil
	}
	*e = entry{data: e.data[:0]}
	q.pool.entries = append(q.pool.entries, e)
}

// describe notes what the engine needs to know of the message in e.data.
func (e *entry) describe(m *message.Message) {
	e.size, e.level, e.expires, e.fleeting = m.Size(), uint8(m.Priority.Level()), m.Expires, m.NonPersistent
}

// decode cannot fail: the bytes were encoded here, or decoded when they came.
func (e *entry) decode(m *message.Message) *message.Message {
	_ = m.Decode(e.data)
	return m
}

// list is a circular list of entries. The zero list is empty.
type list struct{ first *entry }

func (l *list) push(e *entry) {
	if l.first == nil {
		l.first, e.next, e.prev = e, e, e
	} else {
		e.linkBefore(l.first)
	}
}

func (e *entry) linkBefore(next *entry) {
	e.next, e.prev = next, next.prev
	e.prev.next, next.prev = e, e
}

// insert keeps the list in order. Entries are nearly always new, or put back near the front.
func (l *list) insert(e *entry) {
	if l.first == nil || e.order > l.first.prev.order {
		l.push(e)
		return
	}
	next := l.first
	for next.order < e.order {
		next = next.next
	}
	if e.linkBefore(next); next == l.first {
		l.first = e
	}
}

func (l *list) remove(e *entry) {
	if l.first == e {
		l.first = l.after(e)
	}
	e.prev.next, e.next.prev = e.next, e.prev
}

// after is the entry that follows e, or nil.
func (l *list) after(e *entry) *entry {
	if e.next == l.first {
		return nil
	}
	return e.next
}

// all yields the entries in order. The one yielded may be removed.
func (l *list) all() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for e := l.first; e != nil; {
			next := l.after(e)
			if !yield(e) {
				return
			}
			e = next
		}
	}
}

// backward is like all, from the last entry to the first.
func (l *list) backward() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		if l.first == nil {
			return
		}
		for e, first := l.first.prev, l.first; ; {
			previous, last := e.prev, e == first
			if !yield(e) || last {
				return
			}
			e = previous
		}
	}
}

// backlog is entries in the order in which they are to go: by priority, and then the oldest first.
type backlog struct {
	used   uint16 // a bit for each level that has entries
	levels [defs.Levels]list
}

func (b *backlog) empty() bool { return b.used == 0 }

// first is the entry that is to go next, or nil.
func (b *backlog) first() *entry {
	if b.used == 0 {
		return nil
	}
	return b.levels[bits.Len16(b.used)-1].first
}

func (b *backlog) insert(e *entry) {
	b.levels[e.level].insert(e)
	b.used |= 1 << e.level
}

func (b *backlog) remove(e *entry) {
	if b.levels[e.level].remove(e); b.levels[e.level].first == nil {
		b.used &^= 1 << e.level
	}
}

// all yields the entries in order. The one yielded may be removed.
func (b *backlog) all() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for level := defs.Levels - 1; level >= 0; level-- {
			for e := range b.levels[level].all() {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func byOrder(a, b *entry) int { return cmp.Compare(a.order, b.order) }
