package analysis

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/topologies"
)

// maxVersions is how many topologies a survey can examine side by side.
const maxVersions = 2

// absent stands for the ID of a queue manager in a version that lacks it.
const absent topologies.ID = -1

// member is a queue manager's name, and its ID in each version.
type member struct {
	name defs.Name
	ids  [maxVersions]topologies.ID
}

// twins are queue managers that could change places without anything else changing: they are of
// one fleet, nothing names them, and no pattern tells them apart. Most have no twin, and stand alone.
type twins struct {
	names []defs.Name
	ids   [maxVersions]topologies.ID // of the first
}

// roll is the queue managers of all versions, in file order, while it is found which are twins.
type roll struct {
	members []member
	index   pattern.Index[int]
	// marks are equal for members that nothing has told apart.
	marks     []int
	lastMark  int
	separated map[pattern.Pattern]bool
	steps     int64
}

// findTwins also keeps apart what the given patterns do. It reports false if that is too much work.
func findTwins(versions []*Walker, patterns ...pattern.Pattern) ([]*twins, bool) {
	r := roll{members: membersOf(versions), separated: map[pattern.Pattern]bool{}}
	r.marks = make([]int, len(r.members))
	r.index = pattern.NewIndex(len(r.members), func(i int) string { return string(r.members[i].name) })
	r.separate(patterns...)
	if slices.ContainsFunc(versions, (*Walker).hasFleet) {
		for _, w := range versions {
			r.separateAll(w.Topology)
		}
	}
	return r.group(versions), r.steps <= topologies.MaxSteps
}

func (w *Walker) hasFleet() bool {
	return slices.ContainsFunc(w.Topology.QMgrs, func(q topologies.QMgr) bool { return q.Fleet != "" })
}

func membersOf(versions []*Walker) []member {
	members := make([]member, 0, len(versions[0].Topology.QMgrs))
	for version, w := range versions {
		for id, qmgr := range w.Topology.QMgrs {
			place := len(members)
			if version > 0 {
				if first, found := versions[0].Topology.Find(qmgr.Name); found {
					place = int(first)
				}
			}
			if place == len(members) {
				members = append(members, member{qmgr.Name, [maxVersions]topologies.ID{absent, absent}})
			}
			members[place].ids[version] = topologies.ID(id)
		}
	}
	return members
}

func (r *roll) separateAll(t *topologies.Topology) {
	for i := range t.Links {
		r.separate(slices.Concat(t.Links[i].Between[0], t.Links[i].Between[1], topologies.Side{t.Links[i].OpenedBy})...)
	}
	for _, qmgr := range t.Tables() {
		r.single(qmgr.Defs.Aliases...)
		r.separateIBM(qmgr.Defs.IBM)
		for i := range qmgr.Defs.Subscriptions {
			r.single(qmgr.Defs.Subscriptions[i].To.QMgr)
		}
		if server := qmgr.Defs.Server; server != nil {
			for _, pin := range server.PINs {
				r.separate(pin.QMgr)
			}
		}
		for i := range qmgr.Defs.Connections {
			connection := &qmgr.Defs.Connections[i]
			r.single(connection.Name, connection.Via, connection.Host)
			r.single(connection.Aliases...)
			r.single(connection.Fallbacks...)
		}
		for i := range qmgr.Defs.Queues {
			r.single(qmgr.Defs.Queues[i].QMgr, qmgr.Defs.Queues[i].ForwardTo)
			r.separate(qmgr.Defs.Queues[i].Destinations...)
			r.separate(qmgr.Defs.Queues[i].Allow...)
		}
	}
}

func (r *roll) single(names ...defs.Name) {
	for _, name := range names {
		r.separate(pattern.Pattern(name))
	}
}

// separate tells those that each pattern matches apart from those that it does not.
func (r *roll) separate(patterns ...pattern.Pattern) {
	for _, p := range patterns {
		if p == "" || r.separated[p] || r.steps > topologies.MaxSteps {
			continue
		}
		r.separated[p], r.steps = true, r.steps+r.index.Cost(p)
		fresh := map[int]int{}
		for _, i := range r.index.Select(p) {
			if fresh[r.marks[i]] == 0 {
				r.lastMark++
				fresh[r.marks[i]] = r.lastMark
			}
			r.marks[i] = fresh[r.marks[i]]
		}
	}
}

func (r *roll) group(versions []*Walker) (all []*twins) {
	type likeness struct {
		models [maxVersions]*topologies.Model
		mark   int
	}
	alike := map[likeness]*twins{}
	for i, m := range r.members {
		key, shared := likeness{mark: r.marks[i]}, true
		for version, w := range versions {
			if id := m.ids[version]; id != absent {
				key.models[version] = w.Topology.QMgrs[id].Model
				// Of those that share an alias, it is the first that is dialled by it.
				shared = shared && key.models[version].Fleet != "" && len(key.models[version].Defs.Aliases) == 0
			}
		}
		t := alike[key]
		if t == nil {
			t = &twins{ids: m.ids}
			if all = append(all, t); shared {
				alike[key] = t
			}
		}
		t.names = append(t.names, m.name)
	}
	return all
}
