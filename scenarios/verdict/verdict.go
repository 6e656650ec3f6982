// Package verdict holds a run's figures against what its scenario expects, and explains each failure.
//
// flows.go, figures.go, admin.go, scripts.go, barred.go and idle.go decide. The other files only find the words, from explain.go on.
package verdict

import (
	"fmt"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/faults"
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

	consumers map[spec.QueueRef][]*spec.Consumer // nil until it is needed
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
	e.judgeScripts()
	for _, err := range e.Unreadable {
		e.fail(result.Failure{Check: result.Recovery, Detail: err.Error(), Notes: []string{"That is a fault in mqesim's engine, not in the network."}})
	}
	e.Run.Failures = append(e.Run.Failures, e.Programs...)
	e.judgeBarredGets()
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
