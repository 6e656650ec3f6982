// Package analysis follows messages through a topology without running it. It asks the engine's
// own resolver at every queue manager, so it cannot disagree with a run.
//
// A Walker traces one message (walker.go) over channels (crossing.go) and pulls (pull.go). A Survey
// traces every address that is worth examining (survey.go), and spares itself those that must go
// alike (twins.go, bundle.go). An Entry is a route in words, as the JSON has it (entry.go).
package analysis

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
)

// Outcome is how a message ends.
type Outcome string

// The outcomes.
const (
	Delivered    Outcome = "delivered"
	Refused      Outcome = "refused"
	Stuck        Outcome = "stuck"
	DeadLettered Outcome = "dead_lettered"
)

// Outcomes are all of them, the best first.
var Outcomes = []Outcome{Delivered, Refused, Stuck, DeadLettered}

// Route is one way in which a small, persistent message can end, on a network with no other traffic.
type Route struct {
	Outcome Outcome
	Reason  defs.Reason
	// Code is IBM MQ's reason code, if it gives one.
	Code defs.Code
	// Hops go as far as the message is offered, which is further than it gets if it fails.
	Hops []Hop
	// Rest is the hop at which it ends, on Queue. A refused message ends at the first, on none.
	Rest  int
	Queue *defs.Queue
	// Circle is the hops that repeat, if the message comes round. Whole laps after the first are left out.
	Circle Span
}

// Span is the hops from one up to another.
type Span struct{ From, To int }

// Last is the hop at which the message is delivered or fails.
func (r *Route) Last() *Hop { return &r.Hops[len(r.Hops)-1] }

// TouchesIBM reports whether any hop is at an IBM MQ queue manager.
func (r *Route) TouchesIBM() bool {
	return slices.ContainsFunc(r.Hops, func(h Hop) bool { return h.IBM != nil })
}

// Balanced reports whether a cluster could have sent the message another way.
func (r *Route) Balanced() bool {
	return slices.ContainsFunc(r.Hops, func(h Hop) bool { return h.IBM != nil && h.IBM.Instance != nil && h.IBM.Instance.Rivals > 0 })
}

// Fallback is 0 for the way that messages take while all is well, and greater the more must fail first.
func (r *Route) Fallback() (rank int) {
	for i := range r.Hops {
		rank += r.Hops[i].Fallback
	}
	return rank
}

// Fleeting reports whether DEFPSIST makes the message non-persistent, unless its application says otherwise.
func (r *Route) Fleeting() bool {
	first := &r.Hops[0]
	return first.IBM != nil && first.Action != route.Refuse && !first.Opened().Persistent
}

// Hop is what one queue manager does with a message.
type Hop struct {
	At      topologies.ID
	Table   *route.Table
	Request route.Request
	// Candidate is the resolver's answer, with the Exit of a stored message filled in.
	route.Candidate
	// Refusal is why the queue manager does not take the message, if it does not.
	Refusal defs.Reason
	// Denial says why, if that is not_authorized. Cover is the protection with which the message leaves.
	Denial *Denial
	Cover  defs.Guard
	// Crossing is what comes of the Exit's connection.
	Crossing Crossing
	// KeptFor is the name under which a stored message waits to be pulled, and Pull is what fetches it.
	KeptFor defs.Name
	Pull    *Pull
	// RelaysPull marks a queue manager that only passes frames back along a pull.
	RelaysPull bool
	// Fallback is how many other ways from here would have to fail first.
	Fallback int
}

// Stores reports whether the message comes to lie on the hop's Queue.
func (h *Hop) Stores() bool {
	return h.Refusal == defs.OK && (h.Action == route.Store || h.Action == route.Deliver)
}

// Over is the name of the connection by which the hop means to send the message, if it means to.
func (h *Hop) Over() defs.Name {
	switch {
	case h.RelaysPull || h.IBM != nil || h.KeptFor != "" || h.Rule == route.OwnQueue || h.Rule == route.NoRule:
		return ""
	case h.Rule == route.InTransit:
		return h.Request.Toward
	case h.Queue != nil && h.Queue.Type == defs.StoreAndForward:
		return h.Queue.ForwardTo
	}
	return h.Address.QMgr
}

// compare orders the ends of one message whatever the order of the definitions in their files.
func compare(a, b Route) int {
	return cmp.Or(
		cmp.Compare(a.Fallback(), b.Fallback()),
		cmp.Compare(slices.Index(Outcomes, a.Outcome), slices.Index(Outcomes, b.Outcome)),
		cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Code, b.Code),
		slices.CompareFunc(a.Hops[:a.Rest+1], b.Hops[:b.Rest+1], func(x, y Hop) int {
			return cmp.Or(cmp.Compare(x.Request.Self, y.Request.Self), cmp.Compare(x.storeName(), y.storeName()))
		}),
	)
}

func (h *Hop) storeName() defs.Name {
	if h.Stores() {
		return h.Queue.Name
	}
	return ""
}
