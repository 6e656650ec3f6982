package scenarios

import (
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/history"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/story"
)

// Recording is a run, with all that is needed to draw it.
type Recording struct {
	Scenario *spec.Scenario
	Run      *result.Run
	History  *history.History
	// Story is that of a failed or slow message, or nil if there was no message.
	Story *story.Story
	// Abridged says that the story leaves out the message's packets.
	Abridged bool
}

// Following a message's packets means making the run again. That is done up to so many events,
// which take a second or two.
const mostEventsReplayed = 2_000_000

// Record is Run, which also records how the run went.
func Record(scenario *spec.Scenario, seed random.Seed) (*Recording, error) {
	return record(scenario, seed, mostEventsReplayed)
}

func record(scenario *spec.Scenario, seed random.Seed, mostReplayed int64) (_ *Recording, err error) {
	defer MakeRoom(scenario.Topology, 1)()
	made := &Recording{Scenario: scenario}
	r := newRun(scenario, seed, func(r *run) {
		made.History = history.Attach(r.world, &r.ledger)
		r.watchDepth = made.History.WatchDepth
	})
	if made.Run, err = r.conclude(r.play()); err != nil {
		return nil, err
	}
	h := made.History
	h.Close(r.faults.Strikes)
	switch fate, why, found := h.Choose(made.Run); {
	case !found:
	case made.Run.Events <= mostReplayed:
		made.Story, err = follow(scenario, seed, messageOf(&fate), why)
	default:
		material := story.Material{Scenario: scenario, Run: made.Run, Strikes: h.Strikes, End: h.End, Fate: fate, Chosen: why, Events: h.Events(&fate)}
		made.Story, made.Abridged = material.Tell(), true
	}
	return made, err
}
