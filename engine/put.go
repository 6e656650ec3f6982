package engine

import (
	"cmp"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
)

// destination is where the rules send an application's messages for one address.
type destination struct {
	address defs.Address
	reason  defs.Reason
	code    defs.Code
	place   *place
	// through is the synchronous remote queue on the way, if there is one.
	through *defs.Queue
	// outbound stands in for a place that is on no queue: see storing.
	outbound *place
}

func (q *QueueManager) destinationOf(address defs.Address) *destination {
	if q.lastPut != nil && q.lastPut.address == address {
		return q.lastPut
	}
	if q.lastPut = q.destinations.Get(address); q.lastPut == nil {
		c := q.resolve(route.Request{Address: address})
		q.lastPut = &destination{address: address, reason: c.Reason}
		if c.Action != route.Refuse {
			q.lastPut.place = q.placeFor(&c, 0)
		}
		if c.Action == route.Pass {
			q.lastPut.through = c.Queue
		}
		q.destinations.Add(address, q.lastPut)
	}
	return q.lastPut
}

func (q *QueueManager) putRefusal(d *destination, m *message.Message, confirm ConfirmID) defs.Reason {
	size := m.Size()
	switch {
	case d.reason != defs.OK:
		return d.reason
	case d.place.queue != nil:
		return d.place.refusalOf(m, size)
	case confirm != 0 && !q.hasRoom(d.place, size):
		return cmp.Or(route.Forbids(d.through, size), defs.DiskFull)
	}
	return route.Forbids(d.through, size)
}

// NewID returns a unique id for a message.
func (q *QueueManager) NewID() message.ID {
	q.nextID.Serial++
	return q.nextID
}

// Put puts a message, and gives it a unique id if it has no valid one.
//
// With no confirm id, Done means that some queue has stored it. With one, the message stays here,
// unseen, until ConfirmPut or Undo; putting it again meanwhile does no harm.
func (q *QueueManager) Put(address defs.Address, m *message.Message, confirm ConfirmID, caller Caller) {
	if q.ibm != nil {
		q.OpenOutput(address).Put(m, confirm, caller)
	} else if q.phase < closing {
		q.put(q.destinationOf(address), m, confirm, caller)
		q.finish()
	}
}

// complete gives a message an id and a priority that can be encoded.
func (q *QueueManager) complete(m *message.Message) {
	if m.ID == (message.ID{}) || !m.ID.Valid() {
		m.ID = q.NewID()
	}
	m.Priority = min(m.Priority, defs.PriorityOf(defs.Levels-1))
}

func (q *QueueManager) put(d *destination, m *message.Message, confirm ConfirmID, caller Caller) {
	q.complete(m)
	if confirm != 0 && q.putBefore(claim{confirm: confirm, message: m.ID}) {
		q.answer(caller, Done, defs.OK)
		return
	}
	if reason := q.putRefusal(d, m, confirm); reason != defs.OK {
		q.refuse(caller, reason, d.code)
		return
	}
	e := q.entryFor(d, m, confirm)
	if confirm != 0 {
		q.claims.note(e)
		q.claims.hold(e)
		q.answer(caller, Done, defs.OK)
	} else {
		q.launch(e, m, caller)
	}
	q.boundary()
}

func (q *QueueManager) entryFor(d *destination, m *message.Message, confirm ConfirmID) *entry {
	q.lastLane = d.place.lane
	e, given := q.newEntry(), m.Priority
	if confirm != 0 {
		e.state, e.claim = unconfirmed, claim{confirm: confirm, message: m.ID}
	}
	if d.through != nil {
		m.Priority = cmp.Or(m.Priority, d.through.Priority)
	}
	if e.data = m.Append(e.data); d.place.queue != nil {
		q.enter(e, m, d.place)
	} else if e.describe(m); confirm != 0 {
		e.place = d.place
		q.add(e)
	}
	e.place, m.Priority = d.place, given
	return e
}

// launch lets a message that was put, and confirmed if need be, go on its way.
func (q *QueueManager) launch(e *entry, m *message.Message, caller Caller) {
	if e.place.queue != nil {
		q.announce(e.place, m, 0, nil)
		q.answer(caller, Done, defs.OK)
	} else {
		e.caller = caller
		q.waitingPuts++
	}
	q.makeReady(e)
}

// endWait ends a synchronous put, whose entry is in no list.
func (q *QueueManager) endWait(e *entry, status Status, reason defs.Reason) {
	q.waitingPuts--
	caller := e.caller
	if e.claim.confirm != 0 {
		q.conclude(e, status, reason)
	} else {
		q.retire(e)
	}
	q.answer(caller, status, reason)
}
