package analysis

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
)

// Walker follows messages through one topology. It is not for several goroutines at once.
type Walker struct {
	Topology *topologies.Topology

	// rulesOnly has the walk ignore links, listeners and disabled queues.
	rulesOnly bool
	guarded   bool
	// trail is the hops so far. It grows and shrinks as each way is tried.
	trail      []Hop
	visits     []int32 // how often the trail has been handed to each queue manager
	circle     Span
	candidates []route.Candidate
	ends       []Route
	endHops    []Hop
	// explored is where the message has been stored since it first had more than one way to go.
	explored map[storing]bool
	detours  detours
	history  history

	hosts   map[defs.Name]topologies.ID
	byAlias map[defs.Name][]topologies.ID
	peers   *peers
	pulls   map[wanted]askers
}

// storing is a message on a queue. What becomes of it does not depend on how it got there.
type storing struct {
	at      topologies.ID
	queue   *defs.Queue
	address defs.Address
	channel *route.Channel
	// detours keep apart the ways that meet again after a failover, so that each is shown to its end.
	detours detours
}

func (h *Hop) storing() storing {
	return storing{at: h.At, queue: h.Queue, address: h.Address, channel: h.channel()}
}

// NewWalker returns a walker for a topology.
func NewWalker(t *topologies.Topology) *Walker {
	return &Walker{
		Topology: t, guarded: t.HasGuard(defs.Guard.Secured), visits: make([]int32, len(t.QMgrs)),
		hosts: map[defs.Name]topologies.ID{}, pulls: map[wanted]askers{},
	}
}

// Trace gives each way in which a message that is put at a queue manager can end, the best first.
// There is at least one. They last until the walker is next used.
func (w *Walker) Trace(from topologies.ID, address defs.Address) []Route {
	w.walk(from, address)
	if len(w.ends) > 1 {
		slices.SortStableFunc(w.ends, compare)
		w.ends = slices.CompactFunc(w.ends, func(a, b Route) bool { return compare(a, b) == 0 })
	}
	return w.ends
}

// Destination is a local queue on which a message may end.
type Destination struct {
	Owner topologies.ID
	Queue defs.Name
}

// Destinations appends the queues to which the routing rules lead a message that is put at a queue
// manager, whether or not the links and listeners let it get there.
func (w *Walker) Destinations(found []Destination, from topologies.ID, address defs.Address) []Destination {
	w.rulesOnly = true
	w.walk(from, address)
	w.rulesOnly = false
	for i := range w.ends {
		if end := &w.ends[i]; end.Reason == defs.OK {
			found = append(found, Destination{end.Last().At, end.Queue.Name})
		}
	}
	return found
}

func (w *Walker) walk(from topologies.ID, address defs.Address) {
	w.ends, w.endHops, w.explored, w.history.reached = w.ends[:0], w.endHops[:0], nil, nil
	w.reach(from, route.Request{Address: address})
}

func (w *Walker) here() *Hop { return &w.trail[len(w.trail)-1] }

// reach hands the message to a queue manager, and follows each thing that may be done with it.
func (w *Walker) reach(at topologies.ID, request route.Request) {
	qmgr := w.Topology.QMgrs[at]
	if request.Self = qmgr.Name; w.rulesOnly && w.reachedBefore(request) {
		return
	}
	w.resolve(at, qmgr.Table(), request)
	for _, table := range w.laterTables(at, request, nil) {
		w.resolve(at, table, request)
	}
}

func (w *Walker) resolve(at topologies.ID, table *route.Table, request route.Request) {
	first, depth := len(w.candidates), len(w.trail)
	w.candidates = table.Resolve(w.candidates, request)
	if len(w.candidates) > first+1 && !w.rulesOnly {
		w.candidates = append(w.candidates[:first], w.likely(at, w.candidates[first:])...)
	}
	last := len(w.candidates)
	w.fork(last - first)
	w.visits[at]++
	for i := first; i < last; i++ {
		w.trail = append(w.trail[:depth], Hop{At: at, Table: table, Request: request, Candidate: w.candidates[i]})
		w.act()
		w.circle = Span{}
	}
	w.visits[at]--
	w.candidates, w.trail = w.candidates[:first], w.trail[:depth]
}

func (w *Walker) fork(ways int) {
	if ways > 1 && w.explored == nil {
		w.explored = map[storing]bool{}
	}
}

func (w *Walker) act() {
	hop := w.here()
	if hop.Refusal = w.refusal(); w.guarded && !w.rulesOnly {
		w.admit(hop)
	}
	switch {
	case hop.Refusal == defs.Loop && hop.Action == route.Pass && w.detoursSinceStored() > 0:
		// Queue managers that fall back on each other come round only when neither has a way.
	case hop.Refusal != defs.OK:
		w.fail(hop.Refusal)
	case hop.Action == route.Pass:
		w.push()
	case hop.Action == route.Store:
		w.store()
		w.storeUnderLaterTables()
	case hop.Queue == hop.Table.DeadLetterQueue():
		w.end(DeadLettered, defs.OK, len(w.trail)-1, hop.Queue)
	default:
		w.end(Delivered, defs.OK, len(w.trail)-1, hop.Queue)
	}
}

func (w *Walker) refusal() defs.Reason {
	switch hop := w.here(); {
	case hop.Action == route.Refuse:
		return hop.Reason
	case hop.Action != route.Deliver && (len(w.trail) > route.MaxHops || w.relayedBefore()):
		return defs.Loop
	case w.rulesOnly:
		return defs.OK
	default:
		return route.Forbids(hop.Queue, 0)
	}
}

// revisiting spares a long trail from being searched at every hop.
func (w *Walker) revisiting() bool { return w.visits[w.here().At] > 1 }

// relayedBefore reports whether this queue manager has passed on the same request since the message was last stored.
func (w *Walker) relayedBefore() bool {
	last := len(w.trail) - 1
	for i := last - 1; i > 0 && w.revisiting() && w.trail[i].Action == route.Pass; i-- {
		if w.trail[i].At == w.trail[last].At && w.trail[i].Request == w.trail[last].Request {
			w.circle = Span{i, last}
			return true
		}
	}
	return false
}

func (w *Walker) store() {
	hop := w.here()
	hop.Exit, hop.KeptFor = hop.Table.Leaving(hop.Queue, hop.Address)
	if !w.meetsVersions() && w.storedBefore() {
		return
	}
	if !w.rulesOnly && hop.Queue.Schedule.MayHoldForEver() {
		w.end(Stuck, defs.Scheduled, len(w.trail)-1, hop.Queue)
	}
	switch {
	case hop.KeptFor != "" && w.meetsVersions():
		w.awaitAnyPull()
	case hop.KeptFor != "":
		w.awaitPull()
	case hop.IBM != nil:
		w.transmit()
	case hop.Exit.Reason != defs.OK:
		w.fail(hop.Exit.Reason)
	default:
		w.push()
	}
}

// storedBefore reports whether the message has lain on this queue already, and ends it if it has come round.
func (w *Walker) storedBefore() bool {
	hop := w.here()
	for i := 0; i < len(w.trail)-1 && w.revisiting(); i++ {
		if w.trail[i].Queue == hop.Queue && w.trail[i].storing() == hop.storing() {
			w.goRound(i)
			return true
		}
	}
	if key := hop.storing(); w.explored != nil {
		if key.detours = w.detours; w.explored[key] {
			return true
		}
		w.explored[key] = true
	}
	return false
}

// goRound takes a message that is back on the queue of an earlier hop to where the hop limit stops it.
func (w *Walker) goRound(earlier int) {
	now := len(w.trail) - 1
	w.circle = Span{earlier, now}
	lap := slices.Clone(w.trail[earlier:now])
	step := (route.MaxHops - now) % len(lap)
	for lap[step%len(lap)].RelaysPull {
		step++
	}
	w.trail[now].Pull, w.trail[now].Crossing = lap[0].Pull, lap[0].Crossing
	for i := 1; i <= step; i++ {
		w.trail = append(w.trail, lap[i%len(lap)])
	}
	w.here().Refusal = defs.Loop
	w.fail(defs.Loop)
}

// push sends the message over the exit of the last hop.
func (w *Walker) push() {
	if w.here().Exit.FailsOver() {
		w.failOver()
	} else {
		w.leave()
	}
}

func (w *Walker) leave() {
	hop := w.here()
	hop.Crossing = w.cross(hop.At, hop.Exit.Connection, w.trail)
	crossing, request := hop.Crossing, route.Request{Address: hop.Address, Arrival: route.FromChannel, Toward: hop.Exit.Toward}
	if !crossing.Sure() {
		w.fail(defs.Unreachable)
	}
	if crossing.Possible() {
		w.reach(crossing.Host, request)
	}
}

// fail ends a message that the queue manager of the last hop cannot take, or take further.
func (w *Walker) fail(reason defs.Reason) {
	last := len(w.trail) - 1
	rest := last
	for rest >= 0 && !w.trail[rest].Stores() {
		rest--
	}
	switch letters := w.trail[last].Table.DeadLetterQueue(); {
	case rest < 0:
		w.end(Refused, reason, 0, nil)
	case w.trail[last].taken() && deadLetters(w.trail, reason) && route.Forbids(letters, 0) == defs.OK:
		w.end(DeadLettered, reason, last, letters)
	default:
		w.end(Stuck, reason, rest, w.trail[rest].Queue)
	}
}

func (w *Walker) end(outcome Outcome, reason defs.Reason, rest int, queue *defs.Queue) {
	first := len(w.endHops)
	w.endHops = append(w.endHops, w.trail...)
	w.ends = append(w.ends, Route{outcome, reason, w.here().code(), slices.Clip(w.endHops[first:]), rest, queue, w.circle})
}
