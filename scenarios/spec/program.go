package spec

import (
	"errors"
	"slices"
	"time"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/topologies"
)

// MaxProcesses bounds the queue managers that one program is attached to. Each takes a goroutine.
const MaxProcesses = 100_000

// Program is a user's own code, which runs on each of its flow's sources.
type Program struct {
	Flow
	// Main is called at each start of the queue manager, until it has returned.
	Main func(Process) error
}

// Process is one life of a program on one queue manager. The root package documents its methods.
type Process interface {
	QMgr() string
	Now() time.Duration
	Sleep(d time.Duration)
	Remember(name, value string)
	Recall(name string) string
	Put(address string, m Message) error
	Get(queue string) (Message, error)
	Wait(queue string, limit time.Duration) (Message, error)
	Listen(queue string) (Message, error)
	Trigger()
	Browse(queue string) ([]Message, error)
	Act(key string)
	Confirm(key string) error
	Undo() error
}

// Message is what a program puts and gets.
type Message struct {
	Key  string
	Body []byte
}

// FlowAt is the flow with this place in a run's accounts.
func (s *Scenario) FlowAt(place int) *Flow {
	if place < len(s.Flows) {
		return &s.Flows[place]
	}
	if place -= len(s.Flows); place < len(s.Outputs) {
		return &s.Outputs[place]
	}
	return &s.Programs[place-len(s.Outputs)].Flow
}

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

// Runnable says why a scenario that LoadOpen read cannot be run, if it cannot.
func (s *Scenario) Runnable() error {
	var report source.Report
	if len(s.Flows)+len(s.Programs) == 0 {
		report.Add(source.Position{File: s.File}, "there is no [[flow]] and no application, so there is nothing to run")
	}
	for _, e := range s.Expects {
		if len(s.Flows)+len(s.Outputs)+len(e.Consumers)+len(e.Queues)+len(e.QMgrs)+len(e.Links)+len(e.Faults) == 0 {
			report.Add(e.At, "there is no [[flow]] for this [[expect]] to judge")
		}
	}
	return report.Err()
}
