package hunt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	rules "github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// route is what a hunt needs to know of the way that a flow's messages take.
type route struct {
	// paths are the queue managers on each way that they take. A cluster, a failover or an admin message gives more than one.
	paths  [][]topologies.ID
	stores []store
	// ends are the queues that they may be delivered to.
	ends []spec.QueueRef
	// balanced says that a cluster chooses the way, and fleeting that DEFPSIST(NO) is the default.
	balanced, fleeting bool
	// failsOver says that it has a fallback, and apart that its ways do not all store alike, so that one may overtake another.
	failsOver, apart bool
	// deadLetters says that some version of the definitions dead-letters them, and waits that they may wait for a trigger.
	deadLetters, waits bool
	// broken says that no version delivers them, and returnExpires that their replies and reports may expire.
	broken, returnExpires bool
	// maxSize is the largest message to make up: one that its queues take, and of which its disks hold plenty.
	maxSize units.Size
	// reason is why they are not delivered, if they are not.
	reason defs.Reason
}

type store struct {
	owner topologies.ID
	queue *defs.Queue
}

// shape is the same for routes that differ only in a fleet's member.
func (r *route) shape(t *topologies.Topology) string {
	var shape []byte
	for _, id := range slices.Concat(r.paths...) {
		shape = fmt.Appendf(shape, "%p ", t.QMgrs[id].Model)
	}
	for _, s := range r.stores {
		shape = fmt.Appendf(shape, "%p ", s.queue)
	}
	return string(shape)
}

// atlas traces routes, each once.
type atlas struct {
	walker *analysis.Walker
	// later are for the versions of the topology that admin messages make.
	later []*analysis.Walker
	// triggered says that an admin message triggers something.
	triggered bool
	// known are those that trials have used.
	known map[trip]route
}

type trip struct {
	source  topologies.ID
	address defs.Address
}

func newAtlas(t *topologies.Topology) atlas {
	return atlas{walker: analysis.NewWalker(t), known: map[trip]route{}}
}

func (a *atlas) versions() []*analysis.Walker {
	return append([]*analysis.Walker{a.walker}, a.later...)
}

func (a *atlas) trace(t trip) route {
	r, known := a.known[t]
	if !known {
		r = a.walk(t)
		a.known[t] = r
	}
	return r
}

func (a *atlas) walk(t trip) route {
	r := route{maxSize: defs.MaxMessageSize}
	var usual string
	for _, walker := range a.versions() {
		all := walker.Trace(t.source, t.address)
		r.reason, r.deadLetters = all[0].Reason, r.deadLetters || len(a.later) > 0 && all[0].Outcome == analysis.DeadLettered
		for i := range all {
			traced := &all[i]
			if i == 0 || traced.Balanced() || traced.Fallback() > 0 {
				a.follow(&r, traced)
				usual = cmp.Or(usual, storesOf(traced))
				r.apart = r.apart || !traced.Balanced() && traced.Reason == defs.OK && storesOf(traced) != usual
			}
			r.waits = r.waits || slices.ContainsFunc(traced.Hops, a.awaitsTrigger)
		}
	}
	if r.broken = len(r.ends) == 0; r.balanced { // faults send messages to the reserves too
		r.ends = nil
		for _, end := range a.walker.Destinations(nil, t.source, t.address) {
			r.ends = append(r.ends, spec.QueueRef{Owner: end.Owner, Name: end.Queue})
			r.maxSize = min(r.maxSize, rules.SizeLimit(a.walker.Topology.QMgrs[end.Owner].Table().Local(end.Queue)))
		}
	}
	return r
}

// storesOf is the same for ways on which no message can overtake another, and "" for one that delivers none.
func storesOf(r *analysis.Route) (stores string) {
	for i := range r.Hops {
		if hop := &r.Hops[i]; hop.Stores() && r.Reason == defs.OK {
			stores += fmt.Sprintln(hop.At, rules.KeyOf(hop.Queue), hop.Address, hop.Queue.Priority, i)
		}
	}
	return stores
}

func (a *atlas) awaitsTrigger(hop analysis.Hop) bool {
	if hop.Pull != nil && hop.Pull.Home.Poll == 0 && hop.Pull.Home.Listener == nil && (hop.Pull.Home.PollOnSend || a.triggered) {
		return true
	}
	if hop.Stores() && hop.Action == rules.Deliver {
		trigger := &hop.Queue.Trigger
		return trigger.On && trigger.Type == defs.TriggerDepth
	}
	return hop.Stores() && hop.Queue.Schedule != nil && len(hop.Queue.Schedule.Hours) == 0
}

func (a *atlas) follow(r *route, traced *analysis.Route) {
	var path []topologies.ID
	for i := range traced.Hops {
		hop := &traced.Hops[i]
		if hop.IBM != nil && hop.IBM.Channel != nil {
			r.maxSize = min(r.maxSize, hop.IBM.Channel.MaxSize)
		}
		path, r.maxSize = append(path, hop.At), min(r.maxSize, rules.SizeLimit(hop.Queue))
		if disk := a.walker.Topology.QMgrs[hop.At].Disk.Size; disk > 0 {
			r.maxSize = min(r.maxSize, max(ledger.MinBody, disk/(2*mostFlows*mostMessages)))
		}
		if hop.Stores() {
			r.stores = append(r.stores, store{hop.At, hop.Queue})
		}
	}
	if traced.Reason == defs.OK {
		r.ends = append(r.ends, spec.QueueRef{Owner: traced.Last().At, Name: traced.Queue.Name})
	}
	r.failsOver = r.failsOver || traced.Fallback() > 0
	r.paths, r.balanced, r.fleeting = append(r.paths, path), r.balanced || traced.Balanced(), r.fleeting || traced.Fleeting()
}

// sampledOfAlike is how many are taken of routes that all go alike, as a fleet's do.
const sampledOfAlike = 3

// sampleSound gives a few of each kind of route that delivers to an application's queue. It counts
// all of those, and the others.
func (a *atlas) sampleSound(take func(trip)) (sound, others int64, err error) {
	survey, err := analysis.NewSurvey(analysis.Scope{}, a.walker)
	if err != nil {
		return 0, 0, err
	}
	var groups [][]trip
	survey.Visit(func(group *analysis.Group) {
		switch {
		case group.Probe:
		case slices.ContainsFunc(group.Routes[0], unsound):
			others += group.Count()
		default:
			sound, groups = sound+group.Count(), append(groups, a.tripsOf(group))
		}
	})
	for _, trips := range groups {
		taken := map[string]int{}
		for _, t := range trips {
			r := a.walk(t)
			if kind := r.storage(); r.maxSize >= ledger.MinBody && taken[kind] < sampledOfAlike {
				taken[kind]++
				take(t)
			}
		}
	}
	return sound, others, nil
}

// tripsOf is the group's first few, and one for each of its queues, which may be stored unalike.
func (a *atlas) tripsOf(group *analysis.Group) (trips []trip) {
	for source, address := range group.All() {
		id, _ := a.walker.Topology.Find(source)
		if trips = append(trips, trip{id, address}); len(trips) == sampledOfAlike {
			break
		}
	}
	for _, queue := range group.Queues {
		if t := (trip{trips[0].source, defs.Address{Queue: queue, QMgr: trips[0].address.QMgr}}); !slices.Contains(trips[:min(len(trips), sampledOfAlike)], t) {
			trips = append(trips, t)
		}
	}
	return trips
}

// storage is the same for routes whose queues keep messages alike.
func (r *route) storage() string {
	var kind []byte
	for _, s := range r.stores {
		kind = fmt.Appendln(kind, s.queue.Storage, s.queue.MaxDepth, s.queue.Expiry)
	}
	return string(kind)
}

// unsound also leaves out a route that needs a channel which only the other end can open. Trials allow for schedules.
func unsound(r analysis.Route) bool {
	return r.Outcome != analysis.Delivered && r.Reason != defs.Scheduled || r.Queue.Name == defs.DeadLetterQ ||
		slices.ContainsFunc(r.Hops, func(hop analysis.Hop) bool { return hop.Crossing.Channel == analysis.Borrowed })
}
