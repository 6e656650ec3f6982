package live

import (
	"slices"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
)

// MaxQMgrs bounds the processes of a run.
const MaxQMgrs = 50

var possibleFaults = slices.Concat([]faults.Kind{faults.Partition, faults.Degrade, faults.Reset, faults.Crash}, signalledFaults)

// Possible names all that a scenario has and a real run cannot do, as source.Problems.
func Possible(s *spec.Scenario) error {
	var report source.Report
	refuse := func(when bool, at source.Position, what string) {
		if when {
			report.Add(at, "--real cannot do %s", what)
		}
	}
	const sessions = "an application with a session: units of work, replies, topics, triggers, clients or faults of its own"
	whole := source.Position{File: s.File}
	if len(s.Topology.QMgrs) > MaxQMgrs {
		report.Add(whole, "--real starts at most %d queue managers, and there are %d", MaxQMgrs, len(s.Topology.QMgrs))
	}
	refuse(len(s.Programs)+len(s.Rules) > 0, whole, "applications or rules in Go")
	for _, q := range s.Topology.Tables() {
		refuse(q.Disk != topologies.DefaultDisk, q.Defs.At, "sync_time, write_back or disk_size, since the disk is the real one")
		refuse(q.Defs.Server != nil, q.Defs.At, "a certificate server")
		refuse(len(q.Defs.Subscriptions) > 0, q.Defs.At, "subscriptions")
	}
	for _, f := range s.Flows {
		refuse(f.Sessions, f.At, sessions)
	}
	for _, c := range s.Consumers {
		refuse(c.Sessions, c.At, sessions)
		refuse(!c.Sessions && len(c.On) > 0, c.At, `a consumer with "on"`)
	}
	for _, f := range s.Faults {
		refuse(!slices.Contains(possibleFaults, f.Kind), f.At, "a fault of kind "+source.Quote(f.Kind.String()))
	}
	for _, e := range s.Expects {
		for _, limit := range e.Limits {
			refuse(limit.Check == result.PeakDisk, limit.At, string(result.PeakDisk))
		}
	}
	return report.Err()
}
