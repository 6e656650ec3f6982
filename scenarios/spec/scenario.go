// Package spec holds a scenario as plain data, and reads it from TOML. Every name and pattern in
// it has been matched against the topology, and every default is filled in.
package spec

import (
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

// Scenario is a network, the work given to it, and what is expected. Runs share it and never change it.
type Scenario struct {
	Name        string // the file's name, without its folder and extension
	File        string // as the user gave it
	Description string
	Topology    *topologies.Topology
	Seed        random.Seed
	// Settle is how long a run may go without progress before it ends as stalled.
	Settle time.Duration
	// SettleGiven says that it is the file's own, and no default.
	SettleGiven bool
	Tuning      engine.Tuning

	Flows     []Flow
	Consumers []Consumer
	Faults    []faults.Fault
	Expects   []Expect
	Admins    []Admin
	Study     Study
	// Outputs are the flows as which consumers' puts are judged, after those in Flows.
	Outputs []Flow

	// Programs are attached in Go. What each puts is judged as a flow, after the Outputs.
	Programs []Program
	// Rules are set in Go too.
	Rules []Rule
	// InGo says that no command could run it again, since Go code made it or took part in it.
	InGo bool
}

// Flow is an application thread on each of its sources.
type Flow struct {
	Name    string
	Sources []topologies.ID
	// Targets are sent to in turn.
	Targets []defs.Address

	Count   int64         // for each source; 0 is no count
	Until   time.Duration // 0 is no end
	Start   units.Range[time.Duration]
	Every   time.Duration
	Poisson bool

	Size units.Range[units.Size]
	Content
	Priority defs.Priority
	Expiry   time.Duration // 0 is none
	// With neither of these the queue decides, which in MQe means persistent.
	Persistent, NonPersistent bool

	Confirm bool
	Retry   time.Duration // 0 is none
	// Programmed marks the flow of a Program, which has only a name and sources.
	Programmed bool
	// Consumer is set for a consumer's output, to 1 more than its place.
	Consumer int
	Sending

	At source.Position
}

// Consumer gets messages from each of its queues.
type Consumer struct {
	Name   string // may be empty
	Queues []QueueRef
	// On are the queue managers that it runs on, if not on each queue's own.
	On          []topologies.ID
	Start       units.Range[time.Duration]
	ServiceTime units.Range[time.Duration]
	Workers     int
	Confirm     bool
	Handling

	At source.Position
}

// QueueRef is a queue, by its own name (never an alias) and its owner.
type QueueRef struct {
	Owner topologies.ID
	Name  defs.Name
}

// GetDisabled reports whether a queue is IBM MQ's, and has GET(DISABLED).
func (s *Scenario) GetDisabled(queue QueueRef) bool {
	owner := s.Topology.QMgrs[queue.Owner]
	if owner.Defs.IBM == nil {
		return false
	}
	def := owner.Table().Local(queue.Name)
	return def != nil && def.IBM != nil && def.IBM.GetDisabled
}
