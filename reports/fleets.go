package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

// fleets gives one name to the members of a fleet.
type fleets struct {
	topology *topologies.Topology
	byModel  map[*topologies.Model]fleet
}

// fleet is the queue managers of one [[qmgr]] table, which may be only one.
type fleet struct {
	first, last defs.Name
	size        int
}

func newFleets(topology *topologies.Topology) *fleets {
	f := &fleets{topology, map[*topologies.Model]fleet{}}
	for _, qmgr := range topology.QMgrs {
		members, known := f.byModel[qmgr.Model]
		if !known {
			members.first = qmgr.Name
		}
		f.byModel[qmgr.Model] = fleet{members.first, qmgr.Name, members.size + 1}
	}
	return f
}

func (f *fleets) of(name string) fleet {
	id, found := f.topology.Find(defs.Name(name))
	if !found {
		return fleet{defs.Name(name), defs.Name(name), 1}
	}
	return f.byModel[f.topology.QMgrs[id].Model]
}

// queueKey is the same for the like queues of a fleet's members.
func (f *fleets) queueKey(queue string) string {
	name, owner, _ := strings.Cut(queue, "@")
	return name + "@" + string(f.of(owner).first)
}

// name stands for some members of one fleet. It is a pattern only if that matches no outsider.
func (f *fleets) name(members map[string]bool) string {
	var one string
	for one = range members {
		break
	}
	if len(members) == 1 {
		return one
	}
	whole := f.of(one)
	name := strings.TrimSuffix(string(whole.first), "1") + "*"
	if len(f.topology.Select(topologies.Side{pattern.Pattern(name)})) != whole.size {
		name = fmt.Sprintf("%s..%s", whole.first, whole.last)
	}
	if len(members) < whole.size {
		name += fmt.Sprintf(" (%s of %s)", units.FormatCount(int64(len(members))), units.FormatCount(int64(whole.size)))
	}
	return name
}

// names stands for queue managers of any fleets.
func (f *fleets) names(all map[string]bool) string {
	byFleet := map[defs.Name]map[string]bool{}
	for name := range all {
		first := f.of(name).first
		if byFleet[first] == nil {
			byFleet[first] = map[string]bool{}
		}
		byFleet[first][name] = true
	}
	var names []string
	for _, first := range slices.Sorted(maps.Keys(byFleet)) {
		names = append(names, f.name(byFleet[first]))
	}
	return list(names)
}
