package analysis

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

// Fate is what two versions of a route must share to be the same.
type Fate struct {
	Outcome Outcome      `json:"outcome"`
	Queue   defs.Address `json:"queue"`
	// Path is the queue managers that the message gets to. One that refuses it is not among them.
	Path   []defs.Name `json:"path"`
	Reason string      `json:"reason"`
	// Code is IBM MQ's reason code.
	Code defs.Code `json:"mqrc,omitempty"`
	// Stores are the queues that it lies on, the last included.
	Stores []Store `json:"stores"`
	// Fallback is above 0 for a way that is taken only after a failover.
	Fallback int `json:"fallback,omitempty"`
}

// Store is a queue on which a message lies.
type Store struct {
	Queue   defs.Address `json:"queue"`
	Storage string       `json:"storage"`
	// Service is the one by which it came, if that is weaker than once only.
	Service string `json:"service,omitempty"`
}

// Equal reports whether a message would end alike, by the same way.
func (f Fate) Equal(other Fate) bool {
	return f.Outcome == other.Outcome && f.Queue == other.Queue && f.Reason == other.Reason && f.Code == other.Code &&
		f.Fallback == other.Fallback && slices.Equal(f.Path, other.Path) && slices.Equal(f.Stores, other.Stores)
}

// Fates sums up each of a message's ends.
func Fates(routes []Route) []Fate { return Refill(nil, routes) }

// Refill is Fates in the memory of earlier ones, which it destroys.
func Refill(fates []Fate, routes []Route) []Fate {
	fates = slices.Grow(fates[:0], len(routes))[:len(routes)]
	for i := range routes {
		fates[i].fill(&routes[i])
	}
	return fates
}

// Fate sums up the route.
func (r *Route) Fate() (f Fate) {
	f.fill(r)
	return f
}

func (f *Fate) fill(r *Route) {
	passed := r.Hops[:r.Rest+1]
	*f = Fate{Outcome: r.Outcome, Reason: r.Reason.String(), Code: r.Code, Path: slices.Grow(f.Path[:0], len(passed)), Stores: slices.Grow(f.Stores[:0], len(passed))}
	f.Fallback = r.Fallback()
	var service string
	for i := range passed {
		if f.Path = append(f.Path, passed[i].Request.Self); passed[i].Stores() {
			f.add(passed[i].Queue, service)
		}
		if i == 0 || passed[i].Stores() {
			service = r.serviceFrom(i)
		}
	}
	if r.Outcome == DeadLettered && r.Reason != defs.OK {
		f.add(r.Queue, service)
	}
}

// serviceFrom names the service by which a hop sends, if that is a weaker one. A relay has none of its own.
func (r *Route) serviceFrom(place int) string {
	hop := &r.Hops[place]
	if c := hop.Exit.Connection; c != nil && c.Service != defs.OnceOnly && (place == 0 || hop.Stores()) {
		return c.Service.String()
	}
	return ""
}

// add has the message lie on a queue at the end of its path.
func (f *Fate) add(queue *defs.Queue, service string) {
	f.Queue = defs.Address{Queue: queue.Name, QMgr: f.Path[len(f.Path)-1]}
	f.Stores = append(f.Stores, Store{f.Queue, queue.Storage.String(), service})
}
