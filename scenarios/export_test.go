package scenarios

import (
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/sim"
)

// RecordUpTo is Record with another bound on the runs whose packets are followed.
var RecordUpTo = record

// RunTapped is Run, with the world shown to a test before anything is set going.
func RunTapped(scenario *spec.Scenario, seed random.Seed, tap func(*sim.World)) (*result.Run, error) {
	r := newRun(scenario, seed, func(r *run) { tap(r.world) })
	return r.conclude(r.play())
}
