package spec

import (
	"time"

	"github.com/mqesim/mqesim/internal/source"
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
