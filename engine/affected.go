package engine

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/engine/wire"
)

// dependents finds what a change of the definitions may affect. It is made when the first comes,
// so a queue manager that has none pays nothing.
type dependents struct {
	lanes route.Dependents[*lane]
	// visits has ended ones too, so it is dropped once it has mostVisits, and made anew for the next change.
	visits     *route.Dependents[visit]
	mostVisits int
}

// visit is a circuit that another queue manager began, and that was routed here.
type visit interface {
	// routed is what it asked for, and whether the circuit lives.
	routed() (asked errand, live bool)
	// outdatedBy reports whether it might now get another answer.
	outdatedBy(r *route.Revision) bool
	cut()
}

// errand is what a visit asked for, before any alias was rewritten.
type errand struct {
	address defs.Address
	toward  defs.Name
}

func errandOf(open *wire.Open) errand { return errand{open.Address, open.Toward} }

func (e errand) request() route.Request {
	return route.Request{Address: e.address, Arrival: route.FromChannel, Toward: e.toward}
}

func (in *inlet) routed() (errand, bool)   { return in.errand, in.circuit.Channel != nil }
func (s *servant) routed() (errand, bool)  { return s.errand, s.circuit.Channel != nil }
func (e *relayEnd) routed() (errand, bool) { return e.errand, e.circuit.Channel != nil }

func (a *administrator) affectedLanes(r *route.Revision) []*lane {
	for l := range a.q.lanes.After(a.lanes.Len()) {
		var def *defs.Queue
		if !l.waited() {
			def = l.place.queue.def
		}
		a.lanes.Add(l, route.SubjectsOf(route.Request{Address: l.place.address}, def))
	}
	return a.lanes.On(r.Subjects)
}

// affectedVisits must be asked while the old definitions are in force.
func (a *administrator) affectedVisits(r *route.Revision) []visit {
	if a.visits == nil {
		const few = 64
		handlers := a.q.channels.Handlers()
		a.visits, a.mostVisits = new(route.Dependents[visit]), 2*len(handlers)+len(a.q.channels.All())+few
		for _, handler := range handlers {
			if v, is := handler.(visit); is {
				a.q.noteVisit(v)
			}
		}
	}
	return a.visits.On(r.Subjects)
}

func (q *QueueManager) noteVisit(v visit) {
	a := q.admin
	if a == nil || a.visits == nil {
		return
	}
	asked, _ := v.routed()
	request := asked.request()
	queues := []*defs.Queue{q.resolve(request).Queue}
	if in, stores := v.(*inlet); stores && in.place != nil {
		queues = append(queues, in.place.queue.def)
	}
	if a.visits.Add(v, route.SubjectsOf(request, queues...)); a.visits.Len() > a.mostVisits {
		a.visits = nil
	}
}
