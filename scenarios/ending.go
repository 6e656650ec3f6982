package scenarios

import (
	"github.com/mqesim/mqesim/internal/collector"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/sim"
)

// This file decides when a run ends.

// eventsPerLook take about two milliseconds, in which a run makes little garbage.
const eventsPerLook = 1 << 12

// play steps the clock until the run ends.
func (r *run) play() result.Ending {
	for !r.stopped && r.apps.Err == nil && r.clock.Step() {
		if r.agenda.Finished() && r.drained() {
			return result.Drained
		}
		if r.clock.Events()%eventsPerLook == 0 {
			collector.RunIfDue()
		}
	}
	return result.Stalled
}

func (r *run) checkStall() {
	at := r.agenda.StallsAt()
	// Set for now, it would fire for ever while a real run's clock catches up.
	if r.stopped = r.stopped || at <= r.now(); !r.stopped {
		r.stallTimer.Set(at)
	}
}

// drained asks first whichever last said no, since a yes takes long.
func (r *run) drained() bool {
	if r.restless = r.restless && !r.atRest(); r.restless || !r.nodesDrained() {
		return false
	}
	r.restless = !r.atRest()
	return !r.restless
}

func (r *run) atRest() bool {
	return !r.lastSeeking.Any(len(r.fetchers), func(i int) bool { return r.fetchers[i].Seeking() }) && r.apps.AtRest()
}

func (r *run) nodesDrained() bool {
	return !r.lastBusy.Any(len(r.watches), func(i int) bool { return r.watches[i].hasWork() })
}

func (w *nodeWatch) hasWork() bool {
	qm, err := w.inspect()
	if err != nil || w.node.State() == sim.Stopping || qm.Busy() || w.hasYetToSubscribe() {
		return true
	}
	return w.lastBusy.Any(len(w.consumed), func(i int) bool { return qm.Reserve(w.consumed[i]).Depth() > 0 })
}

// hasYetToSubscribe is for a broker that is starting, and may never have told of its own subscriptions.
func (w *nodeWatch) hasYetToSubscribe() bool {
	return w.node.State() == sim.Down && w.node.Engine() != nil && len(w.node.Defs.Subscriptions) > 0
}
