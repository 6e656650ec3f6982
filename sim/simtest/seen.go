package simtest

import (
	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
)

// Seen is what an observer was told, through all restarts. Messages are given by their bodies.
type Seen struct {
	Starts int
	// Open is how many channels are open, and Opened how many ever were.
	Open, Opened int
	Advances     int
	Damage       []journal.Damage
	Stored       []string
	Expiries     []string
	// Relays passed on the last message that was stored.
	Relays []defs.Name
	// Reason is why a message was last held up.
	Reason defs.Reason
}

// Recovering is for the node.
func (s *Seen) Recovering() { s.Open = 0 }

// Recovered is for the node.
func (s *Seen) Recovered() { s.Starts++ }

// Watch is for the engine.
func (s *Seen) Watch(*defs.Queue) engine.QueueObserver { return s }

// Channels is for the engine.
func (s *Seen) Channels(open int) { s.Open, s.Opened = open, s.Opened+max(0, open-s.Open) }

// Advanced is for the engine.
func (s *Seen) Advanced() { s.Advances++ }

// Discarded is for the engine.
func (s *Seen) Discarded(_ *message.Message, reason defs.Reason) { s.Reason = reason }

// Damaged is for the engine.
func (s *Seen) Damaged(damage journal.Damage) { s.Damage = append(s.Damage, damage) }

// Depth is for the engine.
func (s *Seen) Depth(int64) {}

// Arrived is for the engine.
func (s *Seen) Arrived(arrival *engine.Arrival) {
	s.Stored, s.Relays = append(s.Stored, string(arrival.Message.Body)), nil
	for _, relay := range arrival.Relays {
		s.Relays = append(s.Relays, relay.Name)
	}
}

// Expired is for the engine.
func (s *Seen) Expired(m *message.Message) { s.Expiries = append(s.Expiries, string(m.Body)) }

// HeldUp is for the engine.
func (s *Seen) HeldUp(_ *message.Message, reason defs.Reason) { s.Reason = reason }

// Redefined is for the engine.
func (*Seen) Redefined(*route.Revision) {}
