package spec

import (
	"errors"
	"slices"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/topologies"
)

// readLater reads a table that is given after the scenario was read.
func (s *Scenario) readLater(text []byte, at source.Position, read func(*reader, *tomlfile.Table)) error {
	var report source.Report
	if t := tomlfile.ParseAt(text, at, &report); t != nil {
		read(&reader{Scenario: *s, match: topologies.NewMatcher(s.Topology, &report)}, t)
	}
	return report.Err()
}

// ReadProgram reads the keys name and qmgr of a program.
func (s *Scenario) ReadProgram(text []byte, at source.Position) (Program, error) {
	p := Program{Flow: Flow{Confirm: true, Programmed: true, At: at}}
	err := s.readLater(text, at, func(r *reader, t *tomlfile.Table) {
		free := func(name string) bool {
			return !slices.ContainsFunc(slices.Concat(s.Flows, s.Outputs), func(f Flow) bool { return f.Name == name }) &&
				!slices.ContainsFunc(s.Programs, func(p Program) bool { return p.Name == name })
		}
		few := func(ids []topologies.ID) bool { return len(ids) <= MaxProcesses }
		tomlfile.Need(t, "name", &p.Name, tomlfile.Demand(tomlfile.Name[string], free, "is already the name of a flow or an application"))
		tomlfile.Need(t, "qmgr", &p.Sources, tomlfile.Demand(r.match.IDs, few, "matches more than the limit of 100,000 queue managers"))
	})
	return p, err
}

// ReadFault reads the keys of a single fault, to be added to a run that is under way.
func (s *Scenario) ReadFault(text []byte, at source.Position) (fault faults.Fault, err error) {
	err = s.readLater(text, at, func(r *reader, t *tomlfile.Table) {
		if fault = r.readFault(t); fault.Every > 0 {
			t.Reject("every", errors.New("is for a [[fault]] in the scenario; one that is injected strikes once"))
		}
	})
	return fault, err
}

// ReadAdmin reads the keys of an admin message, to be sent in a run that is under way.
func (s *Scenario) ReadAdmin(text []byte, at source.Position) (a Admin, err error) {
	err = s.readLater(text, at, func(r *reader, t *tomlfile.Table) { a = r.readAdmin(t) })
	return a, err
}
