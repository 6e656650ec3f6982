package spec

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/topic"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

// Placement says where and how an application runs.
type Placement struct {
	// Clients are the machines that it runs on, each for each of its queue managers. With none it runs on theirs.
	Clients []topologies.ID
	// Patterned says that it does more than plain gets and puts. It has Sessions then, or if a fault strikes it alone.
	Patterned, Sessions bool
}

// MachinesOf are the machines that the application runs on for one of its queue managers.
func (p *Placement) MachinesOf(qmgr topologies.ID) []topologies.ID {
	if len(p.Clients) > 0 {
		return p.Clients
	}
	return []topologies.ID{qmgr}
}

// Sending is what a flow may do beyond plain puts.
type Sending struct {
	Placement
	// Batch is how many puts are committed together, or 0.
	Batch int64
	// Fields are given to its messages in turn.
	Fields []message.Fields
	Kind   message.Kind
	// ReplyTo is where replies and reports are to go, as it was written.
	ReplyTo defs.Address
	Reports message.Reports
	// Topics are published on in turn, in place of Targets.
	Topics []topic.Topic
	// Text is the keys behind all this, as TOML.
	Text string
}

// FieldsAt is the fields with a place in Fields, if there are any.
func (s *Sending) FieldsAt(place int) message.Fields {
	if len(s.Fields) == 0 {
		return nil
	}
	return s.Fields[place]
}

// Turns is how many addresses or topics a flow sends to in turn.
func (f *Flow) Turns() int { return max(len(f.Targets), len(f.Topics)) }

// ReplyQueue is the local or model queue of a source on which its replies are awaited.
func (s *Sending) ReplyQueue(source topologies.QMgr) defs.Name {
	if source.Defs.IBM != nil {
		return source.Table().ReplyTo(s.ReplyTo).Queue
	}
	return s.ReplyTo.Queue
}

// Handling is what a consumer may do beyond plain gets.
type Handling struct {
	Placement
	// Title is its name, or else one by its place.
	Title  string
	Filter message.Fields
	// Batch is the most gets that are committed together.
	Batch int64

	// Routes are tried in order. Forward takes what fits none.
	Routes    []Route
	Forward   []defs.Address
	Reply     bool
	ReplySize units.Range[units.Size]
	// Outside keeps its puts out of the unit of work.
	Outside bool

	Fail, PoisonRate units.Chance
	Poison           message.Fields
	// Retry is the pause after a rollback.
	Retry time.Duration

	Triggered bool
	StartTime time.Duration

	Topic   topic.Pattern
	Durable bool
	// Code, if set, stands in for Routes, Forward and Reply.
	Code   func(*Delivery) error
	CodeAt source.Position
	// Text is the whole table, as TOML.
	Text string
}

// Route sends the messages that have some fields to some addresses.
type Route struct {
	When message.Fields
	To   []defs.Address
}

// Puts reports whether the consumer puts, and so is also judged as a flow.
func (h *Handling) Puts() bool { return h.Reply || h.Code != nil || len(h.Forward)+len(h.Routes) > 0 }

// Addresses are all that it may forward to.
func (h *Handling) Addresses() []defs.Address {
	all := slices.Clone(h.Forward)
	for _, route := range h.Routes {
		all = append(all, route.To...)
	}
	return all
}
