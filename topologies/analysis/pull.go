package analysis

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
)

// Pull is the way that a home-server queue's requests take.
type Pull struct {
	Home *defs.Queue
	// Legs begin at the puller. The last is the one that reaches the server, or that fails for Reason.
	Legs   []Leg
	Reason defs.Reason
	// stands says that it is a listener's at an IBM MQ queue manager, and so stays open.
	stands bool
	// Fallback is how many other ways would have to fail first.
	Fallback int
	detoured bool
}

// Leg is how a pull leaves one queue manager.
type Leg struct {
	At topologies.ID
	// Over is the name of the connection that it asks for.
	Over     defs.Name
	Exit     route.Exit
	Crossing Crossing
}

// Puller owns the home-server queue.
func (p *Pull) Puller() topologies.ID { return p.Legs[0].At }

// Server is the queue manager that answers, if there is no Reason.
func (p *Pull) Server() topologies.ID { return p.Legs[len(p.Legs)-1].Crossing.Host }

// Sure reports whether a message is fetched whenever it comes.
func (p *Pull) Sure() bool {
	return p.Reason == defs.OK && (p.Home.Poll > 0 || p.stands) && !slices.ContainsFunc(p.Legs, func(l Leg) bool { return !l.Crossing.Sure() })
}

// PullOf follows the requests of one of a queue manager's home-server queues, while all is well.
func (w *Walker) PullOf(at topologies.ID, home *defs.Queue) *Pull { return w.PullsOf(at, home)[0] }

// PullsOf is PullOf, and then the ways that its requests take after a failover.
func (w *Walker) PullsOf(at topologies.ID, home *defs.Queue) []*Pull {
	pulls := w.followPull(nil, Pull{Home: home}, at, home.QMgr, mostDetours)
	slices.SortStableFunc(pulls, func(a, b *Pull) int { return cmp.Compare(min(a.Reason, 1), min(b.Reason, 1)) })
	for rank, pull := range pulls {
		pull.Fallback = rank
	}
	return pulls
}

func (w *Walker) followPull(found []*Pull, begun Pull, at topologies.ID, toward defs.Name, detours int) []*Pull {
	for rank, exit := range w.Topology.QMgrs[at].Table().Toward(toward).Alternatives() {
		if rank > 0 && detours == 0 {
			break
		}
		pull, leg := begun, Leg{At: at, Over: toward, Exit: exit}
		if pull.Reason = exit.Reason; pull.Reason == defs.OK {
			leg.Crossing = w.cross(at, exit.Connection, nil)
			pull.Reason = legRefusal(pull.Legs, leg)
		}
		pull.Legs, pull.detoured = append(slices.Clip(pull.Legs), leg), pull.detoured || rank > 0
		switch next := w.Topology.QMgrs[leg.Crossing.Host]; {
		case pull.Reason == defs.Loop && pull.detoured:
		case pull.Reason == defs.OK && exit.Toward != "" && !next.Table().Answers(next.Name, exit.Toward):
			found = w.followPull(found, pull, leg.Crossing.Host, exit.Toward, detours-min(rank, 1))
		default:
			pull.stands = pull.Home.Listener != nil && next.Defs.IBM != nil
			found = append(found, &pull)
		}
	}
	return found
}

func legRefusal(earlier []Leg, leg Leg) defs.Reason {
	switch {
	case !leg.Crossing.Possible():
		return defs.Unreachable
	case len(earlier) >= route.MaxHops || slices.Contains(earlier, leg):
		return defs.Loop
	}
	return defs.OK
}

// Fetches reports whether a pull gets as far as a hop.
func (p *Pull) Fetches(hop *Hop) bool { return p.Reason == defs.OK && p.Server() == hop.At }

// wanted is what pulls may ask for.
type wanted struct {
	keptFor, queue defs.Name
	ibm, rulesOnly bool
}

// askers are the pulls for one thing that is wanted.
type askers struct {
	all []*Pull
	// byServer has each under the queue manager that it reaches, or else under those that it is meant for.
	byServer map[topologies.ID][]*Pull
}

// PullsFor are the pulls, sound or not, that are meant to fetch a hop's kept message. If there are
// none, they are those that ask another queue manager for the same.
func (w *Walker) PullsFor(hop *Hop) []*Pull {
	key := wanted{hop.KeptFor, hop.Queue.Name, hop.IBM != nil, w.rulesOnly}
	found, known := w.pulls[key]
	// One that pulls from many servers would be followed to them all from each. A fleet's are not worth the memory.
	const many = 8
	if !known {
		if found = w.askersOf(key); len(found.all) > many {
			w.pulls[key] = found
		}
	}
	if meant := found.byServer[hop.At]; meant != nil {
		return meant
	}
	return found.all
}

// askersOf follows the home-server queues of that name, of all who answer to the name that is kept for.
func (w *Walker) askersOf(key wanted) (found askers) {
	for _, puller := range w.AnsweringTo(key.keptFor) {
		for _, home := range w.Topology.QMgrs[puller].Table().HomeServers() {
			if home.Name == key.queue && (!key.ibm || home.Listener != nil) {
				found.all = append(found.all, w.PullsOf(puller, home)...)
			}
		}
	}
	if len(found.all) < 2 {
		return found
	}
	slices.SortStableFunc(found.all, func(a, b *Pull) int {
		return cmp.Or(cmp.Compare(w.Name(a.Puller()), w.Name(b.Puller())), cmp.Compare(a.Home.QMgr, b.Home.QMgr))
	})
	found.byServer = map[topologies.ID][]*Pull{}
	for _, pull := range found.all {
		servers := []topologies.ID{pull.Server()}
		if pull.Reason != defs.OK {
			servers = w.AnsweringTo(pull.Home.QMgr)
		}
		for _, server := range servers {
			found.byServer[server] = append(found.byServer[server], pull)
		}
	}
	return found
}

// Name is a queue manager's name.
func (w *Walker) Name(id topologies.ID) defs.Name { return w.Topology.QMgrs[id].Name }

// AnsweringTo is the queue managers that have this name or alias, the one with the name first.
func (w *Walker) AnsweringTo(name defs.Name) []topologies.ID {
	if w.byAlias == nil {
		w.byAlias = map[defs.Name][]topologies.ID{}
		for id, qmgr := range w.Topology.QMgrs {
			for _, alias := range qmgr.Defs.Aliases {
				if known := w.byAlias[alias]; alias != qmgr.Name && (known == nil || known[len(known)-1] != topologies.ID(id)) {
					w.byAlias[alias] = append(known, topologies.ID(id))
				}
			}
		}
	}
	if id, found := w.find(name); found {
		return append([]topologies.ID{id}, w.byAlias[name]...)
	}
	return w.byAlias[name]
}

// awaitPull follows a message that is kept on the queue of the last hop.
func (w *Walker) awaitPull() {
	rest, firstEnd := len(w.trail)-1, len(w.ends)
	stays := func(end Route) bool { return end.Outcome == Stuck && end.Rest == rest }
	pulls := w.PullsFor(w.here())
	w.fork(len(pulls))
	var asked, taken, turnedAway bool
	var denial Denial
	for _, pull := range pulls {
		if pull.Fetches(&w.trail[rest]) && !w.trail[rest].shut() && !w.claims(pull, &w.trail[rest]) {
			if d := w.denialOfPull(pull, w.trail[rest].Queue); d.Queue != nil {
				denial, turnedAway = d, turnedAway || pull.Sure()
				continue
			}
			before := len(w.ends)
			w.pullBack(pull)
			asked = asked || pull.Sure()
			taken = taken || pull.Sure() && !slices.ContainsFunc(w.ends[before:], stays)
		}
	}
	if taken { // those that refuse it leave it for the one that does not
		w.ends = w.ends[:firstEnd+len(slices.DeleteFunc(w.ends[firstEnd:], stays))]
		return
	}
	if w.trail[rest].Pull, w.trail[rest].Fallback = nil, 0; !asked && !turnedAway {
		w.fail(defs.NotPulled)
	}
	if !asked && denial.Queue != nil {
		w.trail[rest].Denial = new(denial)
		w.fail(defs.NotAuthorized)
	}
}

func (w *Walker) pullBack(pull *Pull) {
	depth, address := len(w.trail), w.here().Address
	w.here().Pull, w.here().Fallback = pull, pull.Fallback
	for _, leg := range slices.Backward(pull.Legs[1:]) {
		w.trail = append(w.trail, Hop{
			At: leg.At, Table: w.Topology.QMgrs[leg.At].Table(), RelaysPull: true,
			Request: route.Request{Self: w.Name(leg.At), Address: address}, Candidate: route.Candidate{Action: route.Pass, Address: address},
		})
	}
	w.reach(pull.Puller(), route.Request{Address: address, Arrival: route.FromPull})
	w.trail = w.trail[:depth]
}
