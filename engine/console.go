package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/units"
)

// This file is for an administrator whom the host has let in. What these calls return may be
// told only after WhenSafe.

// Administer does as an admin message from someone would.
func (q *QueueManager) Administer(command *admin.Command, who defs.Name) admin.Deed {
	request := command.Message(defs.Address{QMgr: who}, nil)
	switch {
	case q.phase != running:
		return admin.Deed{Reply: admin.Reply{Problem: "the queue manager is stopping"}}
	case !q.hasRoomToAdminister(request.Size()):
		return admin.Deed{Reply: admin.Reply{Problem: "the disk is full"}}
	}
	a := q.administrator()
	var facts admin.Facts
	if effect, err := a.state.Apply(command); err == nil && command.Action == admin.Inquire {
		q.addFacts(command.Kind, &effect) // which the audit trail leaves out
		facts = effect.Facts
	}
	var deed admin.Deed
	q.Together(func() {
		request.ID = q.NewID()
		e := q.encode(request)
		q.emit(e, q.queueOf(q.adminQueue()).place)
		q.releaseEmitted()
		a.take(e)
		_ = json.Unmarshal(a.lastLine().value, &deed) // it has just been written
	})
	deed.Facts = facts
	return deed
}

// Overridden lists the objects that are as an admin message left them, whatever the file says.
func (q *QueueManager) Overridden() (objects []admin.Object) {
	for _, change := range readNotes[admin.Change](q, changeNote) {
		objects = append(objects, change.Object)
	}
	return objects
}

// Requeued is what came of Requeue.
type Requeued struct {
	Moved int64 `json:"moved"`
	// Left counts those that stayed, by the reason.
	Left map[string]int64 `json:"left"`
}

// Requeue puts dead letters again, to the addresses that they were meant for unless one is given.
// Each leaves its queue in the same record that stores it anew.
func (h *Queue) Requeue(filter *message.Filter, to defs.Address, who defs.Name) Requeued {
	q, done := h.q, Requeued{Left: map[string]int64{}}
	if q.phase != running {
		return done
	}
	q.expireDue()
	for _, e := range slices.Collect((*queue)(h).matching(filter)) {
		if why := q.requeue(e, cmp.Or(to, e.place.address)); why != defs.OK {
			done.Left[why.String()]++
		} else {
			done.Moved++
		}
	}
	if done.Moved > 0 {
		a := q.administrator()
		a.deeds++
		what := fmt.Sprintf("requeue %s from %s", units.Counted(done.Moved, "message"), h.def.Name)
		q.setNote(a.lastLine(), admin.Encode(admin.Deed{Serial: a.deeds, Who: who, What: what, Reply: admin.Reply{When: q.host.Wall()}}))
		q.dependOnNotes()
	}
	q.finish()
	return done
}

func (q *QueueManager) requeue(e *entry, to defs.Address) defs.Reason {
	if to.Queue == "" {
		return defs.NoRoute
	}
	var m message.Message
	p, why := q.storing(to, e.decode(&m))
	if why.reason == defs.OK {
		q.emit(q.encode(&m), p)
		q.depend(p)
		q.withdraw(e)
		q.discardSurely(e)
		q.boundary()
	}
	return why.reason
}
