package scenarios

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/live"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
)

// RunReal is like Run, with a real process for each queue manager, and on the real clock. The
// command must serve the scenario's topology. Only an ended context or an error cuts it short.
func RunReal(ctx context.Context, scenario *spec.Scenario, seed random.Seed, command live.Command) (*result.Run, error) {
	if err := live.Possible(scenario); err != nil {
		return nil, err
	}
	var network *live.Network
	r := newRun(scenario, seed, func(r *run) {
		r.agenda.Settle = scenario.RealSettle()
		network = live.New(r.world, command, func(id topologies.ID) live.Observer { return &r.watches[id] })
	})
	r.faults.Elsewhere = network.Strike
	defer network.Close()
	ending, err := r.playReal(ctx, network)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", scenario.File, err)
	}
	for id := range r.watches {
		if r.watches[id].elsewhere, err = network.Contents(ctx, topologies.ID(id)); err != nil {
			return nil, fmt.Errorf("%s: %w", scenario.File, err)
		}
	}
	for _, errand := range r.operators.Errands {
		if errand.Reply != nil {
			errand.Reply.When = network.Simulated(errand.Reply.When)
		}
	}
	judged, err := r.conclude(ending)
	if err == nil {
		judged.Real = true
	}
	return judged, err
}

func (r *run) playReal(ctx context.Context, network *live.Network) (result.Ending, error) {
	consumed := func(id topologies.ID) []defs.Name { return r.watches[id].consumed }
	err := network.Start(ctx)
	for err == nil && !r.stopped && r.apps.Err == nil {
		if err = network.Step(ctx); err == nil && r.agenda.Finished() && network.Drained(consumed) {
			return result.Drained, nil
		}
	}
	return result.Stalled, err
}

// Late is for a live.Network.
func (w *nodeWatch) Late(queue engine.QueueObserver, by time.Duration) { queue.(*queueWatch).late = by }

// contents is what lies on the queues at the end.
func (w *nodeWatch) contents() (iter.Seq[engine.Content], error) {
	if w.elsewhere != nil {
		return w.elsewhere, nil
	}
	qm, err := w.inspect()
	if err != nil {
		return nil, err
	}
	return qm.Contents(), nil
}
