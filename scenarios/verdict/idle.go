package verdict

import (
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// A scenario's parts are its faults, then its flows, then its consumers. One seed may leave a part
// idle by chance, but one that is idle in all of them makes a pass mean nothing.

// OverSeeds judges what only all the runs of a scenario together can show: a part that was always idle.
func OverSeeds(scenario *spec.Scenario, runs []result.Run) []result.Failure {
	failures := IfIdle(scenario, int64(len(runs)))
	for i := range runs {
		for place, active := range Active(scenario, &runs[i]) {
			if active {
				failures[place] = nil
			}
		}
	}
	var idle []result.Failure
	for _, failure := range failures {
		if failure != nil {
			idle = append(idle, *failure)
		}
	}
	return idle
}

// Active says of each part whether it did anything in a run.
func Active(scenario *spec.Scenario, run *result.Run) (active []bool) {
	for place := range scenario.Faults {
		active = append(active, run.Faults[place].Fired > 0)
	}
	for _, flow := range run.Flows[:len(scenario.Flows)] {
		active = append(active, flow.Sent+flow.Unsent > 0) // what is unsent fails by itself
	}
	// What was owed and did not arrive is judged by its fate.
	var copyAstray, anyAstray bool
	for place, flow := range run.Flows {
		astray := flow.Lost+flow.Expired+flow.Stuck+flow.DeadLettered > 0
		copyAstray = copyAstray || astray && len(scenario.FlowAt(place).Topics) > 0
		anyAstray = anyAstray || astray || flow.Refused > 0
	}
	worked := map[string]bool{}
	for _, c := range run.Consumers {
		worked[c.Name] = worked[c.Name] || c.Commits+c.Rollbacks > 0
	}
	for i := range scenario.Consumers {
		c := &scenario.Consumers[i]
		active = append(active, worked[c.Title] || copyAstray || anyAstray && c.Topic == "")
	}
	return active
}

// IfIdle gives, for each part, the failure if it is idle in all of so many seeds. That is nil where
// an expectation says how much it is to do, and for a consumer that may well have nothing to do.
func IfIdle(scenario *spec.Scenario, seeds int64) []*result.Failure {
	var failures []*result.Failure
	add := func(check result.Check, flow, what string, notes ...string) {
		detail := fmt.Sprintf("%s, in %s", what, units.Counted(seeds, "seed"))
		failures = append(failures, &result.Failure{Check: check, Scenario: scenario.Name, Flow: flow, Detail: detail, Notes: notes})
	}
	for place := range scenario.Faults {
		fault := &scenario.Faults[place]
		add(result.Fired, "", faultName(scenario, fault)+" never began",
			fmt.Sprintf("A repeating fault (%s) begins only while flows are putting.", fault.At),
			"Make it more frequent, make the flows longer, or run more seeds.")
	}
	for i := range scenario.Flows {
		flow := &scenario.Flows[i]
		add(result.Sent, flow.Name, fmt.Sprintf("flow %q put nothing", flow.Name),
			fmt.Sprintf("No put fell due before its until (%s), or its sources were down all that time.", flow.At),
			"If that is meant, expect sent = 0.")
	}
	for i := range scenario.Consumers {
		switch consumer := &scenario.Consumers[i]; {
		case consumer.Topic != "":
			add(result.Commits, "", fmt.Sprintf("subscriber %q got nothing", consumer.Title),
				fmt.Sprintf("It is owed only what is published after its subscription (%s) has reached the publisher's broker.", consumer.At),
				"Start it before the publishers, or have them retain. If that is meant, expect commits = 0.")
		case consumer.Puts() && !standsBy(scenario, consumer):
			add(result.Commits, "", fmt.Sprintf("consumer %q got nothing, and so put nothing", consumer.Title),
				fmt.Sprintf("No message that it selects came to its queue (%s).", consumer.At), "If that is meant, expect commits = 0.")
		default:
			failures = append(failures, nil)
		}
	}
	for i := range scenario.Expects {
		excuse(failures, scenario, &scenario.Expects[i])
	}
	return failures
}

// standsBy reports whether a consumer is there only for what is set aside.
func standsBy(scenario *spec.Scenario, c *spec.Consumer) bool {
	return !slices.ContainsFunc(c.Queues, func(queue spec.QueueRef) bool {
		table := scenario.Topology.QMgrs[queue.Owner].Table()
		def := table.Local(queue.Name)
		return def == nil || !table.SetsAside(def)
	})
}

// excuse takes away the failures whose figure an expectation bounds.
func excuse(failures []*result.Failure, scenario *spec.Scenario, expect *spec.Expect) {
	faults, flows := len(scenario.Faults), len(scenario.Flows)
	among := func(parts []*result.Failure, places []int) {
		for _, place := range places {
			if place < len(parts) && parts[place] != nil && slices.ContainsFunc(expect.Limits, func(l spec.Limit) bool { return l.Check == parts[place].Check }) {
				parts[place] = nil
			}
		}
	}
	among(failures[:faults], expect.Faults)
	among(failures[faults:faults+flows], expect.Flows)
	among(failures[faults+flows:], expect.Consumers)
}
