package spec

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/topologies"
)

// application is a flow or a consumer, as a fault sees it.
type application struct {
	name string
	*Placement
	qmgrs []topologies.ID
	// fetches says that it gets along a synchronous route.
	fetches bool
}

// victimIndex is made once, for the first fault that names an application.
type victimIndex struct {
	all   []application
	names *topologies.Names
}

func (s *Scenario) applications() (all []application) {
	for i := range s.Flows {
		all = append(all, application{s.Flows[i].Name, &s.Flows[i].Placement, s.Flows[i].Sources, false})
	}
	for i := range s.Consumers {
		all = append(all, application{s.Consumers[i].Title, &s.Consumers[i].Placement, outputsOf(&s.Consumers[i], i).Sources, len(s.Consumers[i].On) > 0})
	}
	return all
}

// readVictims reads which applications a fault strikes: all with those names, or those on the machines in qmgr.
func (r *reader) readVictims(t *tomlfile.Table, f *faults.Fault) {
	if t.Skip("application"); !t.Has("application") {
		return
	}
	if r.victims == nil {
		all := r.applications()
		r.victims = &victimIndex{all, r.match.NewNames("[[flow]] or [[consumer]]", r.flowsInDoubt, len(all), func(i int) string { return all[i].name })}
	}
	all, names, machines := r.victims.all, r.victims.names, f.QMgrs
	tomlfile.Read(t, "application", &f.Applications, tomlfile.Then(names.Places, func(places []int) (victims []string, err error) {
		f.QMgrs = nil
		for _, place := range places {
			a := all[place]
			switch {
			case a.fetches:
				return nil, fmt.Errorf("matches %q, which has on, and so stops only with its queue manager; give it client instead", a.name)
			case r.faults == nil && !a.Sessions:
				return nil, fmt.Errorf("matches %q, which can be struck alone only if a [[fault]] of the scenario names it too", a.name)
			case !a.Sessions:
				a.Sessions = true
			}
			on := a.qmgrs
			if len(a.Clients) > 0 {
				on = a.Clients
			}
			for _, id := range on {
				if _, named := slices.BinarySearch(machines, id); named || machines == nil {
					victims, f.QMgrs = append(victims, a.name), append(f.QMgrs, id)
				}
			}
		}
		if len(victims) == 0 && r.match.Sound() {
			err = errors.New("matches nothing that runs on the machines that qmgr names")
		}
		return victims, err
	}))
}
