// Package verdict holds a run's figures against what its scenario expects, and explains each failure.
package verdict

import (
	"fmt"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
)

// Evidence is all that is known of a run that has ended.
type Evidence struct {
	Scenario *spec.Scenario
	// Run has every figure but its flows. Judge completes it.
	Run      *result.Run
	Accounts []*ledger.Account
	// Programs are the failures of programs, other than what became of messages.
	Programs []result.Failure
	// Unreadable has an error for each queue manager that could not recover from its disk.
	Unreadable []error
	// FaultEnded says that some fault has ended, so that queues have a drain time.
	FaultEnded bool

	// The rest only explains.

	Strikes     []faults.Strike
	Damage      []Damage
	Certificate func(topologies.ID) Certificate
	Definition  func(queue *ledger.Queue) *defs.Queue
}

// Damage is a part of a journal that recovery could not read.
type Damage struct {
	journal.Damage
	QMgr    topologies.ID
	FoundAt time.Duration
}

// Judge gives the run its flows, its failures and its verdict.
func (e *Evidence) Judge() {
	e.Run.Flows, e.Run.Failures = make([]result.Flow, len(e.Accounts)), []result.Failure{}
	for _, err := range e.Unreadable {
		e.fail(result.Failure{Check: result.Recovery, Detail: err.Error(), Notes: []string{"That is a fault in mqesim's engine, not in the network."}})
	}
	e.Run.Failures = append(e.Run.Failures, e.Programs...)
	expects := make([][]*spec.Expect, len(e.Accounts))
	for i := range e.Scenario.Expects {
		for _, flow := range e.Scenario.Expects[i].Flows {
			expects[flow] = append(expects[flow], &e.Scenario.Expects[i])
		}
	}
	calm := len(e.Scenario.Faults)+len(e.Strikes) == 0 && !e.Scenario.Topology.Lossy()
	for i, account := range e.Accounts {
		e.Run.Flows[i] = account.Flow
		flowCase{e, e.Scenario.FlowAt(i), account}.judge(expects[i], calm)
	}
	figures := figures{Evidence: e}
	for i := range e.Scenario.Expects {
		figures.judge(&e.Scenario.Expects[i])
	}
	e.Run.Passed = len(e.Run.Failures) == 0
}

func (e *Evidence) fail(failure result.Failure) { e.Run.Failures = append(e.Run.Failures, failure) }

// OverSeeds judges what only all the runs of a scenario together can show: a fault that never
// began, which would make a pass mean nothing.
func OverSeeds(scenario *spec.Scenario, runs []result.Run) (failures []result.Failure) {
	for place, failure := range IfUnfired(scenario, int64(len(runs))) {
		if failure != nil && !slices.ContainsFunc(runs, func(run result.Run) bool { return run.Faults[place].Fired > 0 }) {
			failures = append(failures, *failure)
		}
	}
	return failures
}

// IfUnfired gives, for each fault, the failure if it begins in none of so many seeds. That is nil
// where an expectation says how often it is to begin.
func IfUnfired(scenario *spec.Scenario, seeds int64) []*result.Failure {
	failures := make([]*result.Failure, len(scenario.Faults))
	for place := range scenario.Faults {
		fault := &scenario.Faults[place]
		failures[place] = &result.Failure{
			Check: result.Fired, Scenario: scenario.Name,
			Detail: fmt.Sprintf("%s never began, in %s", faultName(scenario, fault), units.Counted(seeds, "seed")),
			Notes: []string{
				fmt.Sprintf("A repeating fault (%s) begins only while flows are putting.", fault.At),
				"Make it more frequent, make the flows longer, or run more seeds.",
			},
		}
	}
	for _, expect := range scenario.Expects {
		for _, place := range expect.Faults {
			if slices.ContainsFunc(expect.Limits, func(l spec.Limit) bool { return l.Check == result.Fired }) {
				failures[place] = nil
			}
		}
	}
	return failures
}

// faultName is a fault's name, or else its place in the file.
func faultName(scenario *spec.Scenario, fault *faults.Fault) string {
	if fault.Name != "" {
		return fmt.Sprintf("fault %q", fault.Name)
	}
	place := 0
	for &scenario.Faults[place] != fault {
		place++
	}
	return fmt.Sprintf("fault %d (%s)", place+1, fault.Kind)
}
