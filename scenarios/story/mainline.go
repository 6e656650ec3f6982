package story

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/trace"
	"github.com/mqesim/mqesim/topologies"
)

// mainLine is the material without the messages that descend from this one, and for a publication
// without the copies other than its slowest. It says where the time went.
func (m *Material) mainLine() *Material {
	main, name := *m, trace.NameOf(m.Fate.Source, m.Fate.Number)
	main.Events = slices.DeleteFunc(slices.Clone(m.Events), func(e trace.Event) bool { return e.Message != name })
	last := -1
	for i, e := range main.Events {
		if e.Copy && e.Kind == trace.Stored && (last < 0 || e.Time() == m.Fate.Due+m.Fate.Latency) {
			last = i
		}
	}
	if last < 0 {
		return &main
	}
	landing := main.Events[last]
	way := []defs.Name{landing.QMgr}
	for _, e := range slices.Backward(main.Events[:last]) {
		if e.Kind == trace.Sent && e.To == way[len(way)-1] {
			way = append(way, e.QMgr)
		}
	}
	main.Events = slices.DeleteFunc(main.Events, func(e trace.Event) bool {
		aside := e.Copy && (e.QMgr != landing.QMgr || e.Queue != "" && e.Queue != landing.Queue)
		return aside || !slices.Contains(way, e.QMgr) || e.To != "" && !slices.Contains(way, e.To)
	})
	return &main
}

// addApplications adds the applications that a message depends on in a place, and their links as clients.
func (m *Material) addApplications(r *reach, place Place) {
	here := m.id(place.QMgr)
	add := func(name string, at *spec.Placement) {
		r.applications = append(r.applications, name)
		for _, client := range at.Clients {
			r.add(client, here)
		}
	}
	for i := range m.Scenario.Flows {
		if f := &m.Scenario.Flows[i]; place.Doing == Unput && f.Name == m.Fate.Source.Flow.Name {
			add(f.Name, &f.Placement)
		}
	}
	for i := range m.Scenario.Consumers {
		c := &m.Scenario.Consumers[i]
		if slices.Contains(c.Queues, spec.QueueRef{Owner: here, Name: place.Queue}) || place.Doing == Unput && c.Title == m.Fate.Source.Flow.Name {
			add(c.Title, &c.Placement)
		}
	}
}

// touchingOthers adds the strikes that touched what the main line leaves out, wherever that was seen.
func (m *Material) touchingOthers(main *Material, touched []faults.Strike) []faults.Strike {
	if len(m.Events) == len(main.Events) {
		return touched
	}
	var r reach
	for _, e := range m.Events {
		path := []topologies.ID{m.id(e.QMgr)}
		if e.To != "" {
			path = append(path, m.id(e.To))
		}
		r.add(path...)
		m.addApplications(&r, Place{QMgr: e.QMgr, Queue: e.Queue})
		r.nodes, r.links = slices.Compact(r.nodes), slices.Compact(r.links)
	}
	from, to, room := m.Events[0].Time(), m.lastSeen(), len(touched)+mostStrikes
	if moves := slices.DeleteFunc(slices.Clone(m.Events), isRest); m.Fate.Counts.Lost == 0 && len(moves) > 0 {
		to = moves[len(moves)-1].Time()
	}
	for _, s := range m.Strikes {
		if len(touched) < room && s.At <= to && trace.EndOf(s) >= from && r.feels(s) && !slices.Contains(touched, s) {
			touched = append(touched, s)
		}
	}
	return touched
}

func isRest(e trace.Event) bool { return e.Kind == trace.Found || e.Kind == trace.Recovered }
