package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/story"
	"github.com/mqesim/mqesim/scenarios/trace"
)

// Trace is Run, which also emits every event of every message, and every fault, in order of time.
func Trace(scenario *spec.Scenario, seed random.Seed, emit func(*trace.Event)) (*result.Run, error) {
	weaver := trace.Weaver{Topology: scenario.Topology, Emit: emit}
	r := newRun(scenario, seed, tracing(trace.Config{Follows: func(*ledger.Source, int64) bool { return true }, Emit: weaver.Weave}))
	weaver.Strikes = func() []faults.Strike { return r.faults.Strikes }
	defer func() { weaver.CatchUp(r.now()) }()
	return r.conclude(r.play())
}

func tracing(config trace.Config) func(*run) {
	return func(r *run) {
		config.World, config.Ledger, config.Depth = r.world, &r.ledger, r.depthOf
		trace.Attach(config)
	}
}

func (r *run) depthOf(queue *ledger.Queue) int64 {
	id, _ := r.scenario.Topology.Find(defs.Name(queue.Owner))
	return r.watches[id].gauges.Get(defs.Name(queue.Name)).depth
}

// ErrNoMessage is the error for a run that has no message to explain.
var ErrNoMessage = errors.New("no message was put in this run, so there is none to explain")

// Explain tells the story of one message. With no name it makes the run twice, first to choose one.
func Explain(scenario *spec.Scenario, seed random.Seed, name trace.Name) (*story.Story, error) {
	if name != "" {
		wanted, err := parseMessage(scenario, name)
		if err != nil {
			return nil, err
		}
		return follow(scenario, seed, wanted, story.Named)
	}
	var chooser story.Chooser
	r := newRun(scenario, seed, func(r *run) { r.ledger.Listener = &chooser })
	run, err := r.conclude(r.play())
	if err != nil {
		return nil, err
	}
	fate, why, found := chooser.Choose(run)
	if !found {
		return nil, ErrNoMessage
	}
	return follow(scenario, seed, messageOf(&fate), why)
}

// messageName is FLOW:SOURCE:N.
type messageName struct {
	flow, source string
	number       int64
}

func messageOf(fate *ledger.Fate) messageName {
	return messageName{fate.Source.Flow.Name, fate.Source.QMgr, fate.Number}
}

// parseMessage leaves to the run a flow that is none of the file's, since consumers may have their own.
func parseMessage(scenario *spec.Scenario, name trace.Name) (m messageName, err error) {
	parts := strings.Split(strings.TrimSpace(string(name)), ":")
	if len(parts) == 3 {
		m.flow, m.source = parts[0], parts[1]
		m.number, err = strconv.ParseInt(parts[2], 10, 64)
	}
	if err != nil || m.number < 1 {
		return m, fmt.Errorf("%s names no message; write FLOW:SOURCE:N, with N from 1", source.Quote(string(name)))
	}
	if _, found := scenario.Topology.Find(defs.Name(m.source)); !found {
		return m, fmt.Errorf("there is no queue manager %s%s", source.Quote(m.source), new(source.Report).Hint(m.source, scenario.Topology.Names()))
	}
	return m, nil
}

func follow(scenario *spec.Scenario, seed random.Seed, wanted messageName, why story.Choice) (*story.Story, error) {
	material := story.Material{Scenario: scenario, Chosen: why}
	var issued int64
	r := newRun(scenario, seed, tracing(trace.Config{
		Follows: func(s *ledger.Source, number int64) bool {
			if s.Flow.Name != wanted.flow || s.QMgr != wanted.source {
				return false
			}
			issued = number
			return number == wanted.number
		},
		Emit: func(e *trace.Event) { material.Events = append(material.Events, *e) },
		Judged: func(_ trace.Name, fate *ledger.Fate) {
			if messageOf(fate) == wanted {
				material.Fate = *fate
			}
		},
	}))
	run, err := r.conclude(r.play())
	switch {
	case err != nil:
		return nil, err
	case material.Fate.Source == nil:
		return nil, wanted.missing(run, issued)
	}
	material.Run, material.Strikes, material.End = run, r.faults.Strikes, r.now()
	return material.Tell(), nil
}

func (m messageName) missing(run *result.Run, issued int64) error {
	names := make([]string, len(run.Flows))
	for i := range run.Flows {
		names[i] = run.Flows[i].Name
	}
	if !slices.Contains(names, m.flow) {
		return fmt.Errorf("there is no flow %s%s", source.Quote(m.flow), new(source.Report).Hint(m.flow, slices.Values(names)))
	}
	return fmt.Errorf("there is no message %d: with seed %d, flow %s put %s at %s", m.number, run.Seed, source.Quote(m.flow), units.Counted(issued, "message"), m.source)
}
