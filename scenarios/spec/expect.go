package spec

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/topologies"
)

// Expect is one [[expect]] table. Exactly one of the six selections is not empty.
type Expect struct {
	Flows  []int // places in Scenario.Flows
	Queues []QueueRef
	QMgrs  []topologies.ID
	Links  []topologies.Pair // every pair that a selected table matches, once
	Faults []int             // places in Scenario.Faults

	Consumers []int // places in Scenario.Consumers

	// Limits are in file order.
	Limits []Limit

	// The rest is for flows, and is empty when not given.

	Route       []pattern.Pattern
	DeliveredTo pattern.Pattern // matches "Name@Owner"
	Reason      defs.Reason

	At source.Position
}

// Limit bounds one figure.
type Limit struct {
	Check result.Check
	Bound units.Bound
	At    source.Position
}
