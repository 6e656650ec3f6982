package trace

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/topologies"
)

// Fault names a [[fault]] table.
type Fault struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// At is its file and line, which the JSON must not depend on.
	At string `json:"-"`
}

// FaultOf names a fault.
func FaultOf(f *faults.Fault) *Fault { return &Fault{f.Name, f.Kind.String(), f.At.String()} }

// Title is the fault's name and kind or, if it has no name, its kind and line.
func (f *Fault) Title() string {
	if f.Name == "" {
		return f.Kind + " (" + f.At + ")"
	}
	return f.Name + " (" + f.Kind + ")"
}

// Never is the end of a fault that lasts.
const Never = time.Duration(math.MaxInt64)

// EndOf is when a strike is over.
func EndOf(s faults.Strike) time.Duration {
	if s.Fault.For == nil && !s.Fault.Kind.Instant() {
		return Never
	}
	return s.At + s.For
}

// EventsOf is a strike's beginning and, if it has one, its end.
func EventsOf(s faults.Strike, t *topologies.Topology) []Event {
	began := Event{At: result.Milliseconds(s.At), Kind: FaultBegan, Fault: FaultOf(s.Fault)}
	if s.Fault.Kind.OnLinks() {
		pair := s.Fault.Pairs[s.Target]
		began.QMgr, began.To = t.QMgrs[pair[0]].Name, t.QMgrs[pair[1]].Name
	} else {
		began.QMgr = t.QMgrs[s.Fault.QMgrs[s.Target]].Name
	}
	if s.Fault.For == nil {
		return []Event{began}
	}
	ended := began
	ended.At, ended.Kind = result.Milliseconds(EndOf(s)), FaultEnded
	return []Event{began, ended}
}

// Weaver puts the faults among other events, in order of time.
type Weaver struct {
	Topology *topologies.Topology
	// Strikes gives those that have begun so far.
	Strikes func() []faults.Strike
	Emit    func(*Event)

	taken   int
	waiting []Event
}

// Weave emits an event, after the faults that come before it.
func (w *Weaver) Weave(e *Event) {
	w.CatchUp(e.Time())
	w.Emit(e)
}

// CatchUp emits the faults up to a time.
func (w *Weaver) CatchUp(now time.Duration) {
	for strikes := w.Strikes(); w.taken < len(strikes); w.taken++ {
		for _, e := range EventsOf(strikes[w.taken], w.Topology) {
			place, _ := slices.BinarySearchFunc(w.waiting, e.At+1, func(other Event, at result.Milliseconds) int { return cmp.Compare(other.At, at) })
			w.waiting = slices.Insert(w.waiting, place, e)
		}
		w.emitUpTo(min(now, strikes[w.taken].At))
	}
	w.emitUpTo(now)
}

func (w *Weaver) emitUpTo(now time.Duration) {
	for len(w.waiting) > 0 && w.waiting[0].Time() <= now {
		w.Emit(&w.waiting[0])
		w.waiting = w.waiting[1:]
	}
}
