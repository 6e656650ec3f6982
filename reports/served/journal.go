package served

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/reports"
)

// Journal is what a data folder holds.
type Journal struct {
	formatted
	QMgr     defs.Name             `json:"qmgr"`
	Sound    bool                  `json:"sound"`
	Segments map[string]units.Size `json:"segments"`
	Damage   []Damage              `json:"damage"`
	Torn     units.Size            `json:"torn_bytes"`
	Depths   map[string]int64      `json:"depths"`
	// These are only in a dump.
	Messages []Message `json:"messages,omitzero"`
	Audit    []Deed    `json:"audit,omitzero"`
}

// Damage is a stretch that had been synced, and cannot be read.
type Damage struct {
	File string `json:"file"`
	// Position counts from the journal's first byte ever.
	Position int64      `json:"position"`
	Bytes    units.Size `json:"bytes"`
}

// NewJournal is for the journal command.
func NewJournal(name defs.Name, found *host.Examination, dump bool) *Journal {
	j := &Journal{
		formatted: currentFormat, QMgr: name, Sound: len(found.Damage) == 0, Segments: found.Segments,
		Damage: []Damage{}, Torn: found.Torn, Depths: map[string]int64{},
	}
	for _, d := range found.Damage {
		j.Damage = append(j.Damage, Damage{d.File, int64(d.At), d.Size})
	}
	if dump {
		j.Messages, j.Audit = []Message{}, NewTrail(found.QMgr.Audit()).Audit
	}
	for c := range found.QMgr.Contents() {
		if c.Queue.Type != defs.Local {
			c.Reason = defs.OK // It is only that nothing is running.
		}
		if j.Depths[defs.Address{Queue: c.Queue.Name, QMgr: c.Queue.QMgr}.String()]++; dump {
			j.Messages = append(j.Messages, MessageOf(c))
		}
	}
	return j
}

// Complete is for Answer.
func (j *Journal) Complete() bool { return j.Sound }

// Write writes it as text.
func (j *Journal) Write(p *reports.Page) {
	verdict := reports.Good("SOUND")
	if !j.Sound {
		verdict = reports.Bad("DAMAGED")
	}
	p.Line(verdict, reports.Plain("  %s  %s", j.QMgr, units.Counted(int64(len(j.Segments)), "segment")))
	var rows [][]string
	for _, d := range j.Damage {
		rows = append(rows, []string{"  damage", fmt.Sprintf("%v from position %d, in %s", d.Bytes, d.Position, d.File)})
	}
	if j.Torn > 0 {
		rows = append(rows, []string{"  torn", fmt.Sprintf("%v at the end cannot be shown to have been synced, and will be cut", j.Torn)})
	}
	for _, queue := range slices.Sorted(maps.Keys(j.Depths)) {
		rows = append(rows, []string{"  queue", queue + ": " + units.Counted(j.Depths[queue], "message")})
	}
	for _, m := range j.Messages {
		body := fmt.Sprintf("(%v, not text)", units.Size(len(m.BodyBase64)))
		if m.Body != nil {
			body = fmt.Sprintf("%.60q", *m.Body)
		}
		rows = append(rows, []string{"  message", m.ID + " on " + m.Queue + ": " + body})
	}
	for _, d := range j.Audit {
		rows = append(rows, []string{"  admin", fmt.Sprintf("%s by %s at %s: %s", d.What, d.Who, d.When, d.outcome())})
	}
	if p.Columns(rows); !j.Sound {
		p.Line(reports.Plain("Messages that were written or removed there are lost or will be repeated. serve salvages the rest, and with an archive it rebuilds all."))
	}
}
