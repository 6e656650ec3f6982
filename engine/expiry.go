package engine

import (
	"container/heap"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/collections"
)

// expiries is a heap of the ready entries that will expire. A message that is locked or in doubt
// is not among them, so it has one fate.
type expiries struct {
	entries []expiring
	// gaps counts the places whose entry has gone. To close each at once would touch many other entries.
	gaps  int
	timer channel.Timer
}

// expiring has a copy of what its entry is ordered by, so that comparing two need not fetch their entries.
type expiring struct {
	expires message.WallTime
	order   entryID
	entry   *entry // nil for a gap
}

func (x *expiries) Len() int { return len(x.entries) }

func (x *expiries) Less(i, j int) bool {
	a, b := &x.entries[i], &x.entries[j]
	return a.expires < b.expires || a.expires == b.expires && a.order < b.order
}

func (x *expiries) Swap(i, j int) {
	x.entries[i], x.entries[j] = x.entries[j], x.entries[i]
	x.tellPlace(i)
	x.tellPlace(j)
}

func (x *expiries) tellPlace(i int) {
	if e := x.entries[i].entry; e != nil {
		e.expiryPlace = int32(i + 1)
	}
}

func (x *expiries) Push(item any) {
	e := item.(*entry)
	x.entries = collections.Append(x.entries, expiring{e.expires, e.order, e})
	e.expiryPlace = int32(len(x.entries))
}

// Pop is only for a gap.
func (x *expiries) Pop() any {
	x.entries, x.gaps = x.entries[:len(x.entries)-1], x.gaps-1
	return nil
}

func (x *expiries) add(q *QueueManager, e *entry) {
	if e.expires != 0 && e.place.queue != nil {
		x.insert(q, e)
	}
}

// insert has the timer set anew for an entry that is the first to expire, since the wall clock may have jumped.
func (x *expiries) insert(q *QueueManager, e *entry) {
	for len(x.entries) > 0 && x.entries[0].entry == nil {
		heap.Pop(x)
	}
	if heap.Push(x, e); e.expiryPlace == 1 && q.phase != recovering {
		x.arm(q)
	}
}

func (x *expiries) remove(e *entry) {
	if e.expiryPlace != 0 {
		x.leaveGap(e)
	}
}

func (x *expiries) leaveGap(e *entry) {
	x.entries[e.expiryPlace-1].entry, e.expiryPlace = nil, 0
	if x.gaps++; 4*x.gaps < 3*len(x.entries) {
		return
	}
	x.entries, x.gaps = slices.DeleteFunc(x.entries, func(place expiring) bool { return place.entry == nil }), 0
	for i := range x.entries {
		x.tellPlace(i)
	}
	heap.Init(x)
}

// arm sets a monotonic timer for a time on the wall clock, which is read again when it fires.
func (x *expiries) arm(q *QueueManager) {
	if len(x.entries) == 0 {
		return
	}
	if x.timer == nil {
		x.timer = q.newTimer(func() {
			q.expireDue()
			x.arm(q)
		})
	}
	// A wall clock that jumps forward is noticed within the hour.
	x.timer.Set(q.host.Now() + min(time.Duration(x.entries[0].expires-q.host.Wall()), time.Hour))
}

// expireDue discards what has expired. It also runs before anything is got or numbered.
func (q *QueueManager) expireDue() {
	for x := &q.expiries; len(x.entries) > 0 && x.entries[0].expires <= q.host.Wall(); {
		e := x.entries[0].entry
		if e == nil {
			heap.Pop(x)
			continue
		}
		e.place.queue.observer.Expired(e.decode(&q.pool.decoded))
		q.withdraw(e)
		if l := e.place.lane; l != nil && l.stopsOthers {
			l.timer.Set(q.host.Now())
		}
		q.discard(e)
	}
}
