package engine

import (
	"container/heap"

	"github.com/mqesim/mqesim/engine/defs"
)

// way is the lanes that leave over one connection, or are pulled under one name. They share it by
// priority. Those that lead to the stop-channel policy send in the order of one queue, so that all
// behind a message that is held up wait too.
type way struct {
	// strict says that some lane of it is.
	strict bool
	// sending counts the lanes that have a rank, and ranks counts them by rank.
	sending int32
	ranks   [1 + defs.Levels]int32
	lanes   []*lane
	turns   turns
}

func (w *way) seat(l *lane) { l.way, l.seat, w.lanes = w, int32(len(w.lanes)), append(w.lanes, l) }

// unseat is for a lane with no session, which may have held the others up. There need be no way.
func (w *way) unseat(l *lane) {
	if w == nil {
		return
	}
	last := w.lanes[len(w.lanes)-1]
	last.seat, w.lanes[l.seat] = l.seat, last
	w.lanes, l.way = w.lanes[:len(w.lanes)-1], nil
	if l.strict, l.stopsOthers = false, false; w.strict {
		w.pumpInOrder(l)
	}
}

// enlist notes the message that a lane is sending, or that it has none. There need be no way.
func (w *way) enlist(l *lane, e *entry) {
	rank := uint8(0)
	if e != nil {
		rank = e.level + 1
	}
	if rank != l.rank {
		w.ranks[l.rank]--
		w.ranks[rank]++
		w.sending += int32(min(rank, 1)) - int32(min(l.rank, 1))
		l.rank = rank
	}
}

// outweighs is how many times more of the way a lane gets than one of lower priority. The lower is
// slowed and not stopped, in case the higher is held up further on.
const outweighs = 16

// rivals is how many lanes like it would take as much of the way as those that a lane must allow for.
func (w *way) rivals(l *lane) int64 {
	alike := int64(1)
	if l.rank > 0 {
		alike = int64(w.ranks[l.rank])
	}
	for _, higher := range w.ranks[l.rank+1:] {
		alike += outweighs * int64(higher)
	}
	return alike
}

// turn is a lane's place in a strict way: that of its first waiting message, when it was last reviewed.
type turn struct {
	level uint8
	place int32 // in the heap, from 1
	order entryID
}

func (w *way) makeStrict() {
	if !w.strict {
		w.strict = true
		for _, l := range w.lanes {
			w.review(l)
		}
	}
}

// review must follow whatever may bring a lane's turn forward. There need be no way.
func (w *way) review(l *lane) {
	if w != nil && w.strict {
		w.update(l)
	}
}

// update reports whether the lane's turn has changed.
func (w *way) update(l *lane) (changed bool) {
	// A lane that has not been answered yet may prove to be strict.
	mayStop := l.strict && (l.state == open || l.stopsOthers) || l.state == opening && !l.waited() && !l.lenient
	first, place := l.sendable(), int(l.turn.place)-1
	if first == nil || !mayStop {
		if place >= 0 {
			heap.Remove(&w.turns, place)
		}
		return place >= 0
	}
	was := l.turn
	if l.turn.level, l.turn.order = first.level, first.order; place < 0 {
		heap.Push(&w.turns, l)
	} else if l.turn != was {
		heap.Fix(&w.turns, place)
	}
	return l.turn != was
}

// next is the lane whose message must go before any other of a strict lane does, or nil.
func (w *way) next() *lane {
	for len(w.turns) > 0 {
		if l := w.turns[0]; !w.update(l) {
			return l
		}
	}
	return nil
}

// pumpInOrder sends what may go, now that something has happened to a lane.
func (w *way) pumpInOrder(changed *lane) {
	w.update(changed)
	for l := w.next(); l != nil && l.state == open && l.numberNext(); l = w.next() {
	}
}

// stoppedBy is the reason for which the way is stopped, if it is. There need be no way.
func (w *way) stoppedBy() defs.Reason {
	if w != nil && w.next() != nil {
		return w.next().reason
	}
	return defs.OK
}

// turns is a heap of lanes.
type turns []*lane

func (t turns) Len() int { return len(t) }

func (t turns) Less(i, j int) bool {
	a, b := t[i].turn, t[j].turn
	return a.level > b.level || a.level == b.level && a.order < b.order
}

func (t turns) Swap(i, j int) {
	t[i], t[j] = t[j], t[i]
	t[i].turn.place, t[j].turn.place = int32(i+1), int32(j+1)
}

func (t *turns) Push(item any) {
	l := item.(*lane)
	*t = append(*t, l)
	l.turn.place = int32(len(*t))
}

func (t *turns) Pop() any {
	l := (*t)[len(*t)-1]
	*t, l.turn.place = (*t)[:len(*t)-1], 0
	return l
}
