package story

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/trace"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// mostStrikes bounds what is told of one repeating fault.
const mostStrikes = 20

// reach is the queue managers and links that a message depends on for a while.
type reach struct {
	nodes        []topologies.ID
	links        []topologies.Pair
	applications []string
}

func (r *reach) add(path ...topologies.ID) {
	r.nodes = append(r.nodes, path...)
	for i, next := range path[1:] {
		r.links = append(r.links, topologies.Pair{path[i], next}.Sorted())
	}
}

func (r *reach) feels(s faults.Strike) bool {
	if s.Fault.Kind.OnLinks() {
		return slices.Contains(r.links, s.Fault.Pairs[s.Target].Sorted())
	}
	alone := s.Fault.Applications
	return slices.Contains(r.nodes, s.Fault.QMgrs[s.Target]) && (alone == nil || slices.Contains(r.applications, alone[s.Target]))
}

// touching gives each spell the faults that were then on its queue manager, or on its way to the
// next that would store it. It returns their strikes.
func (m *Material) touching(spells []spell) (touched []faults.Strike) {
	reaches, routes := make([]reach, len(spells)), m.routes()
	for i := range spells {
		reaches[i] = m.reachOf(spells[i:], routes)
		m.addBackPressure(&reaches[i], &spells[i], routes)
		m.addApplications(&reaches[i], spells[i].Place)
	}
	named, told := map[*faults.Fault]*trace.Fault{}, map[*faults.Fault]int{}
	for _, strike := range m.Strikes {
		felt := false
		for i := range spells {
			s := &spells[i]
			during := strike.At <= s.to && (trace.EndOf(strike) > s.from || strike.At >= s.from)
			if during && reaches[i].feels(strike) {
				if felt = true; named[strike.Fault] == nil {
					named[strike.Fault] = trace.FaultOf(strike.Fault)
				}
				if strike.At < s.to {
					s.faults = append(s.faults, named[strike.Fault])
				}
			}
			felt = felt || m.mayExplainCopies(strike) && reaches[i].feels(strike)
		}
		if felt && told[strike.Fault] < mostStrikes {
			told[strike.Fault]++
			touched = append(touched, strike)
		}
	}
	return touched
}

// mayExplainCopies takes in what befell a queue manager that the message had already left.
func (m *Material) mayExplainCopies(s faults.Strike) bool {
	counts := m.Fate.Counts
	return counts.Duplicated+counts.Reordered+counts.Lost > 0 && s.Fault.Kind.Harms(defs.Memory) && m.Fate.Due <= s.At && s.At <= m.lastSeen()
}

// reachOf is for the first of some spells. It goes by the rules where the message was not seen to go.
func (m *Material) reachOf(spells []spell, routes []analysis.Route) (r reach) {
	here := m.id(spells[0].QMgr)
	if r.add(here); spells[0].Doing == Landed || spells[0].Doing == Unput && len(spells) > 1 && spells[1].Doing != Crossing && spells[1].QMgr == spells[0].QMgr {
		return r
	}
	var next defs.Name
	for _, s := range spells {
		if s.Doing == Crossing {
			r.add(m.id(s.QMgr), m.id(s.To))
		} else if s.QMgr != spells[0].QMgr {
			next = s.QMgr
			break
		}
	}
	if len(r.links) > 0 && next != "" {
		return r
	}
	for _, route := range routes {
		if leg := legFrom(route, here); len(leg) > 0 && (next == "" || leg[len(leg)-1] == m.id(next)) {
			r.add(leg...)
		}
	}
	if len(r.links) == 0 && next != "" {
		r.add(here, m.id(next))
	}
	return r
}

// addBackPressure adds all the rest of the way for a message that found no room, since a fault
// anywhere ahead may be what filled the queue.
func (m *Material) addBackPressure(r *reach, s *spell, routes []analysis.Route) {
	noRoom := func(e trace.Event) bool {
		return (e.Reason == defs.QueueFull.String() || e.Reason == defs.DiskFull.String()) && e.QMgr == s.QMgr && s.from <= e.Time() && e.Time() <= s.to
	}
	if !slices.ContainsFunc(m.Events, noRoom) {
		return
	}
	for _, route := range routes {
		var ahead []topologies.ID
		for i := range route.Hops {
			if at := route.Hops[i].At; at == m.id(s.QMgr) || ahead != nil {
				ahead = append(ahead, at)
				r.add(ahead[max(len(ahead)-2, 0):]...)
			}
		}
	}
}

func (m *Material) id(name defs.Name) topologies.ID {
	id, _ := m.Scenario.Topology.Find(name)
	return id
}

// legFrom is a route from one queue manager to the next that stores.
func legFrom(route analysis.Route, start topologies.ID) (leg []topologies.ID) {
	for i := range route.Hops {
		if hop := &route.Hops[i]; hop.At == start || leg != nil {
			if leg = append(leg, hop.At); hop.At != start && hop.Stores() {
				break
			}
		}
	}
	return leg
}

// routes are those that the rules give the message, if it is from a flow that says where it sends.
func (m *Material) routes() []analysis.Route {
	source := m.Fate.Source
	place := slices.IndexFunc(m.Scenario.Flows, func(f spec.Flow) bool { return f.Name == source.Flow.Name && len(f.Targets) > 0 })
	if place < 0 {
		return nil
	}
	targets := m.Scenario.Flows[place].Targets
	return analysis.NewWalker(m.Scenario.Topology).Trace(m.id(defs.Name(source.QMgr)), targets[(m.Fate.Number-1)%int64(len(targets))])
}
