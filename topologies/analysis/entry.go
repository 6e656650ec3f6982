package analysis

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
)

// Entry is a route in words, as the JSON has it. Unlike a Route, it lasts.
type Entry struct {
	From defs.Name    `json:"from"`
	To   defs.Address `json:"to"`
	Fate
	Problem string `json:"problem,omitempty"`
	Steps   []Step `json:"hops"`
}

// Step is a hop in words.
type Step struct {
	Deed
	// Address is the one with which the message comes.
	Address     defs.Address `json:"address"`
	Rewrites    []Rewrite    `json:"rewrites"`
	Definitions []Definition `json:"definitions"`
}

// Deed is what a queue manager does with a message.
type Deed struct {
	QMgr defs.Name `json:"qmgr"`
	// Rule is 0 where frames only pass through on their way to another queue manager.
	Rule   route.Rule `json:"rule"`
	Action Action     `json:"action"`
	// Queue takes the message, with this Storage.
	Queue   defs.Name `json:"queue,omitempty"`
	Storage string    `json:"storage,omitempty"`
	// Leaves is how it goes to Next, if it does.
	Leaves Departure `json:"leaves,omitempty"`
	Next   defs.Name `json:"next,omitempty"`
	// Service is the one by which it leaves, if that is weaker than once only.
	Service string `json:"service,omitempty"`
	// Reason is set on the last step of a route that fails.
	Reason string `json:"reason,omitempty"`
}

// Action is a route.Action in words, or else DeadLetter.
type Action string

// The actions.
const (
	Refuse     Action = "refuse"
	Deliver    Action = "deliver"
	Keep       Action = "store"
	Pass       Action = "pass"
	DeadLetter Action = "dead-letter"
)

// Departure is how a message leaves a queue manager.
type Departure string

// The departures.
const (
	Pushed Departure = "pushed"
	Pulled Departure = "pulled"
	Passed Departure = "passed"
)

// Rewrite is a change of a message's address.
type Rewrite struct {
	Rule route.Rule   `json:"rule"`
	To   defs.Address `json:"to"`
}

// renaming is the rule that rewrites an alias of a connection.
const renaming route.Rule = 2

// Entries puts the ends of one message into words.
func (w *Walker) Entries(routes []Route) []Entry {
	entries := Outlines(routes)
	for i := range entries {
		entries[i].Problem = w.Problem(&routes[i])
		for place := range entries[i].Steps {
			entries[i].Steps[place].Definitions = w.Cite(&routes[i], place)
		}
	}
	return entries
}

// Outlines are Entries without the costly parts: their problems and definitions.
func Outlines(routes []Route) []Entry {
	entries := make([]Entry, len(routes))
	for i := range routes {
		r := &routes[i]
		entries[i] = Entry{From: r.Hops[0].Request.Self, To: r.Hops[0].Request.Address, Fate: r.Fate(), Steps: make([]Step, len(r.Hops))}
		for place := range r.Hops {
			entries[i].Steps[place] = Step{Deed: deedOf(r, place), Address: r.Hops[place].Request.Address, Rewrites: rewritesOf(&r.Hops[place])}
		}
	}
	return entries
}

func deedOf(r *Route, place int) Deed {
	hop := &r.Hops[place]
	d := Deed{QMgr: hop.Request.Self, Rule: hop.Rule, Action: [...]Action{Refuse, Deliver, Keep, Pass}[hop.Action]}
	if hop.Stores() {
		d.Queue, d.Storage = hop.Queue.Name, hop.Queue.Storage.String()
	}
	if hop != r.Last() {
		d.Leaves, d.Next, d.Service = hop.departure(), r.Hops[place+1].Request.Self, r.serviceFrom(place)
	} else if d.Reason = r.Reason.String(); r.Outcome == DeadLettered && r.Reason != defs.OK {
		d.Action, d.Queue, d.Storage = DeadLetter, r.Queue.Name, r.Queue.Storage.String()
	} else if hop.Refusal != defs.OK {
		d.Action = Refuse
	}
	return d
}

func (h *Hop) departure() Departure {
	switch {
	case h.Pull != nil:
		return Pulled
	case h.Action == route.Store:
		return Pushed
	}
	return Passed
}

func rewritesOf(hop *Hop) []Rewrite {
	rewrites, address := []Rewrite{}, hop.Request.Address
	if hop.Address.QMgr != address.QMgr && hop.IBM == nil {
		address.QMgr = hop.Address.QMgr
		rewrites = append(rewrites, Rewrite{renaming, address})
	}
	if hop.Address != address {
		rewrites = append(rewrites, Rewrite{hop.Rule, hop.Address})
	}
	return rewrites
}
