// Package story makes one message's story of its events: what happened, which faults touched it,
// and where the time went.
package story

import (
	"cmp"
	"slices"
	"time"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/trace"
)

// Story is in the shape of its JSON.
type Story struct {
	Format   int        `json:"format"`
	Scenario string     `json:"scenario"`
	Seed     uint64     `json:"seed"`
	Passed   bool       `json:"passed"`
	Message  trace.Name `json:"message"`
	Chosen   Choice     `json:"chosen"`
	// Counts are those of its flow in which it is counted.
	Counts  []result.Check       `json:"counts"`
	Due     result.Milliseconds  `json:"due_ms"`
	Latency *result.Milliseconds `json:"latency_ms"`
	// Events include the faults that touched it.
	Events []trace.Event `json:"events"`
	// Stages add up to its latency, or else to the time until it was last seen. After those comes its wait for a consumer.
	Stages []Stage `json:"stages"`

	Flow string      `json:"-"`
	Run  *result.Run `json:"-"`
}

// Material is what a story is made from.
type Material struct {
	Scenario *spec.Scenario
	Run      *result.Run
	Strikes  []faults.Strike
	// End is when the run ended.
	End    time.Duration
	Fate   ledger.Fate
	Chosen Choice
	// Events are the message's own. Those of its packets may be left out.
	Events []trace.Event
}

// Tell makes the story.
func (m *Material) Tell() *Story {
	s := &Story{
		Format: result.Format, Scenario: m.Run.Scenario, Seed: m.Run.Seed, Passed: m.Run.Passed, Run: m.Run, Flow: m.Fate.Source.Flow.Name,
		Message: trace.NameOf(m.Fate.Source, m.Fate.Number), Chosen: m.Chosen, Counts: []result.Check{}, Due: result.Milliseconds(m.Fate.Due),
	}
	for _, check := range result.CountChecks {
		if *m.Fate.Counts.Of(check) > 0 {
			s.Counts = append(s.Counts, check)
		}
	}
	if m.Fate.Counts.Delivered > 0 {
		s.Latency = new(result.Milliseconds(m.Fate.Latency))
	}
	main := m.mainLine()
	spells := main.spells()
	s.Events = m.withFaults(m.touchingOthers(main, main.touching(spells)))
	s.Stages = stagesOf(spells)
	return s
}

// withFaults leaves out an end that came after the message's last event.
func (m *Material) withFaults(strikes []faults.Strike) []trace.Event {
	events := []trace.Event{}
	for _, strike := range strikes {
		events = append(events, trace.EventsOf(strike, m.Scenario.Topology)...)
	}
	events = slices.DeleteFunc(events, func(e trace.Event) bool { return e.Kind == trace.FaultEnded && e.Time() > m.lastSeen() })
	events = append(events, m.Events...)
	slices.SortStableFunc(events, func(a, b trace.Event) int { return cmp.Compare(a.At, b.At) })
	return events
}

// lastSeen is the end of the run for a message that vanished unseen.
func (m *Material) lastSeen() time.Duration {
	seen := slices.ContainsFunc(m.Events, func(e trace.Event) bool { return e.Kind == trace.Vanished })
	if len(m.Events) == 0 || m.Fate.Counts.Lost > 0 && !seen {
		return m.End
	}
	return m.Events[len(m.Events)-1].Time()
}
