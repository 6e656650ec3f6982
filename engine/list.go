package engine

import (
	"cmp"
	"iter"
	"math/bits"

	"github.com/mqesim/mqesim/engine/defs"
)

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
