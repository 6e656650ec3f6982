package served

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/reports"
)

// Status is a queue manager's queues and channels.
type Status struct {
	formatted
	calls.Report
}

// NewStatus is for admin status.
func NewStatus(report calls.Report) *Status { return &Status{currentFormat, report} }

// Write writes it as text.
func (s *Status) Write(p *reports.Page) {
	rows := [][]string{{"QUEUE", "TYPE", "DEPTH", "STORED", "REMOVED", "HELD UP"}}
	for _, q := range s.Queues {
		rows = append(rows, []string{q.Name.String(), q.Type, units.FormatCount(q.Depth), units.FormatCount(q.Stored), units.FormatCount(q.Removed), q.HeldUp})
	}
	p.Columns(rows)
	rows = [][]string{{"CHANNEL", "ADAPTER", "STATE"}}
	for _, c := range s.Channels {
		way := map[calls.Direction]string{calls.Outbound: "to ", calls.Inbound: "from "}[c.Direction]
		rows = append(rows, []string{way + string(c.Peer), c.Adapter, string(c.State)})
	}
	if len(s.Channels) > 0 {
		p.Line()
		p.Columns(rows)
	}
	if s.DamagedBytes > 0 {
		p.Line(reports.Bad("When it started, %v of its journal could not be read.", units.Size(s.DamagedBytes)))
	}
	if s.Twins > 0 {
		p.Line(reports.Bad("It has refused %s from a second queue manager with the same name; see its log.", units.Counted(s.Twins, "channel")))
	}
}

// Deed is a line of an audit trail.
type Deed struct {
	Serial  int64       `json:"serial"`
	When    string      `json:"when"`
	Who     defs.Name   `json:"who"`
	What    string      `json:"what"`
	Problem string      `json:"problem"`
	Purged  int64       `json:"purged"`
	Answer  admin.Facts `json:"answer,omitempty"`
}

func deedOf(d admin.Deed) Deed {
	return Deed{d.Serial, formatWall(d.When), d.Who, d.What, d.Problem, d.Purged, d.Facts}
}

func (d Deed) outcome() string {
	switch {
	case d.Problem != "":
		return "failed: " + d.Problem
	case d.Purged > 0:
		return "done, and purged " + units.Counted(d.Purged, "message")
	}
	return "done"
}

// Trail is an audit trail.
type Trail struct {
	formatted
	Audit []Deed `json:"audit"`
}

// NewTrail is for admin audit.
func NewTrail(deeds []admin.Deed) *Trail {
	t := &Trail{currentFormat, []Deed{}}
	for _, d := range deeds {
		t.Audit = append(t.Audit, deedOf(d))
	}
	return t
}

// Write writes it as text.
func (t *Trail) Write(p *reports.Page) {
	var rows [][]string
	for _, d := range t.Audit {
		rows = append(rows, []string{fmt.Sprint(d.Serial), d.When, string(d.Who), d.What, d.outcome()})
	}
	p.Columns(rows)
}

// Done is what came of one command.
type Done struct {
	formatted
	Deed
}

// NewDone is for admin's actions.
func NewDone(deed admin.Deed) *Done { return &Done{currentFormat, deedOf(deed)} }

// Complete is for Answer.
func (d *Done) Complete() bool { return d.Problem == "" }

// Write writes it as text.
func (d *Done) Write(p *reports.Page) {
	p.Line(reports.Plain("%s: %s", d.What, d.outcome()))
	var rows [][]string
	for _, key := range slices.Sorted(maps.Keys(d.Answer)) {
		rows = append(rows, []string{"  " + key, d.Answer[key]})
	}
	p.Columns(rows)
}

// Requeued is what came of moving dead letters back.
type Requeued struct {
	formatted
	Queue string `json:"queue"`
	engine.Requeued
}

// NewRequeued is for admin requeue.
func NewRequeued(queue string, done engine.Requeued) *Requeued {
	return &Requeued{currentFormat, queue, done}
}

// Complete is for Answer.
func (r *Requeued) Complete() bool { return len(r.Left) == 0 }

// Write writes it as text.
func (r *Requeued) Write(p *reports.Page) {
	p.Line(reports.Plain("Moved %s from %s.", units.Counted(r.Moved, "message"), r.Queue))
	for _, reason := range slices.Sorted(maps.Keys(r.Left)) {
		p.Line(reports.Warning("Left %s there: %s.", units.FormatCount(r.Left[reason]), reason))
	}
}
