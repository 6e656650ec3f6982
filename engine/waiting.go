package engine

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/internal/collections"
)

// waitingRoom has the sessions that wait on a queue with a filter that the index serves. They wait apart
// from its other getters, so that a message is shown only to those whom it may fit.
type waitingRoom struct {
	byKey map[indexKey]*waiters
	// woken are those for whom a message has come. Those who have waited longest are last.
	woken []*waiters
	// spare is the last that emptied. Its session will mostly be back at once.
	spare *waiters
}

// waiters are getters with the same filter, in turn. There is at least one.
type waiters struct {
	among   *waitingRoom
	key     indexKey
	getters collections.FIFO[getter]
	woken   bool
}

func (w *waiters) ticket() int64 { return w.getters.At(0).ticket }

// awaitApart reports whether a session's getter can wait apart, and has it do so.
func (queue *queue) awaitApart(g getter) bool {
	key, indexed := queue.keyFor(g.filter)
	if !indexed {
		return false
	}
	if queue.awaited == nil {
		queue.awaited = &waitingRoom{byKey: map[indexKey]*waiters{}}
	}
	a := queue.awaited
	w := a.byKey[key]
	if w == nil {
		if w, a.spare = a.spare, nil; w == nil {
			w = &waiters{among: a}
		}
		w.key, a.byKey[key] = key, w
	} else if !w.getters.At(0).filter.Equal(g.filter) {
		return false
	}
	w.getters.Push(g)
	g.attachment.waiters = w
	return true
}

// wake is for a message that has come, with its keys. It reports whether anybody may want it.
func (a *waitingRoom) wake(keys []indexKey) bool {
	for _, key := range keys {
		if w := a.byKey[key.atLevel(0)]; w != nil && !w.woken {
			w.wake()
		}
	}
	return len(a.woken) > 0
}

func (w *waiters) wake() {
	w.woken, w.among.woken = true, slices.Insert(w.among.woken, w.placeAmongWoken(), w)
}

func (w *waiters) rest() {
	place := w.placeAmongWoken()
	w.woken, w.among.woken = false, slices.Delete(w.among.woken, place, place+1)
}

func (w *waiters) placeAmongWoken() int {
	place, _ := slices.BinarySearchFunc(w.among.woken, w, func(a, b *waiters) int { return cmp.Compare(b.ticket(), a.ticket()) })
	return place
}

// remove takes out a session's getter.
func (w *waiters) remove(a *attachment) getter {
	place, woken := 0, w.woken
	for w.getters.At(place).attachment != a {
		place++
	}
	if woken {
		w.rest()
	}
	g := w.getters.Take(place)
	if a.waiters = nil; w.getters.Len() == 0 {
		delete(w.among.byKey, w.key)
		w.among.spare = w
	} else if woken {
		w.wake()
	}
	return g
}

// serveWoken serves those who began to wait before a ticket was drawn.
func (queue *queue) serveWoken(before int64) {
	for a := queue.awaited; len(a.woken) > 0 && a.woken[len(a.woken)-1].ticket() < before; {
		w := a.woken[len(a.woken)-1]
		first := w.getters.At(0)
		if e := queue.choose(Selection{Filter: first.filter}); e != nil {
			queue.q.give(e, w.remove(first.attachment))
		} else {
			w.rest()
		}
	}
}
