package story

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/trace"
)

// Stage is the time that a message spent in one place.
type Stage struct {
	Place
	Took result.Milliseconds `json:"ms"`
	// Faults are those that touched it there.
	Faults []*trace.Fault `json:"faults"`
}

// Place is where a message is, and what it is doing.
type Place struct {
	Doing Doing     `json:"stage"`
	QMgr  defs.Name `json:"qmgr"`
	Queue defs.Name `json:"queue,omitempty"`
	To    defs.Name `json:"to,omitempty"`
}

// Doing is what a message is doing.
type Doing string

// What it can be doing.
const (
	Unput    Doing = "unput"    // its put is due, and has not been taken
	Waiting  Doing = "waiting"  // on a queue, to be sent
	Crossing Doing = "crossing" // from its first sending until the far end has it
	Landed   Doing = "landed"   // on its last queue, until a consumer has done with it
)

// spell is one stay in a place.
type spell struct {
	Place
	from, to time.Duration
	faults   []*trace.Fault
}

// spells follows the foremost copy of the message.
func (m *Material) spells() []spell {
	source := defs.Name(m.Fate.Source.QMgr)
	spells := []spell{{Place: Place{Doing: Unput, QMgr: source}, from: m.Fate.Due}}
	resting, end := spells[0].Place, m.lastSeen()
	landsAt := m.Fate.Due + m.Fate.Latency
	// behind is where each queue manager that has passed the message on was keeping it.
	behind := map[defs.Name]Place{}
	for i := range m.Events {
		e, now := &m.Events[i], &spells[len(spells)-1]
		next := now.Place
		switch {
		case now.Doing == Landed:
		case e.Kind == trace.Stored && m.Fate.Counts.Delivered > 0 && e.Time() == landsAt && !m.storedAgainAt(i):
			next, end = Place{Doing: Landed, QMgr: e.QMgr, Queue: e.Queue}, m.consumedAt(landsAt)
		case e.Kind == trace.Stored && m.Fate.Counts.DeadLettered > 0 && e.Reason != "":
			next, end = Place{Doing: Landed, QMgr: e.QMgr, Queue: e.Queue}, e.Time()
		case e.Kind == trace.Stored:
			behind[resting.QMgr] = resting
			resting = Place{Doing: Waiting, QMgr: e.QMgr, Queue: e.Queue}
			next = resting
		case e.Kind == trace.Sent && (e.QMgr == now.QMgr || e.QMgr == now.To || e.QMgr == resting.QMgr):
			next = Place{Doing: Crossing, QMgr: e.QMgr, To: e.To}
		case e.Kind == trace.Sent && m.vanishedBefore(i, resting.QMgr):
			resting, next = behind[e.QMgr], Place{Doing: Crossing, QMgr: e.QMgr, To: e.To}
		case e.Kind == trace.CutOff && e.QMgr == now.QMgr && now.Doing == Crossing, e.Kind == trace.Held && e.QMgr == resting.QMgr, e.Kind == trace.Refused:
			next = resting
		}
		if next != now.Place {
			now.to = e.Time()
			spells = append(spells, spell{Place: next, from: e.Time()})
		}
	}
	last := &spells[len(spells)-1]
	last.to = max(last.from, end)
	return spells
}

// storedAgainAt reports whether the message was stored once more in the same instant.
func (m *Material) storedAgainAt(place int) bool {
	return slices.ContainsFunc(m.Events[place+1:], func(e trace.Event) bool { return e.Kind == trace.Stored && e.At == m.Events[place].At })
}

func (m *Material) vanishedBefore(place int, from defs.Name) bool {
	return slices.ContainsFunc(m.Events[:place], func(e trace.Event) bool { return e.Kind == trace.Vanished && e.QMgr == from })
}

// consumedAt is when it landed, if no consumer had it.
func (m *Material) consumedAt(landsAt time.Duration) time.Duration {
	if place := slices.IndexFunc(m.Events, func(e trace.Event) bool { return e.Kind == trace.Handled }); place >= 0 {
		return m.Events[place].Time()
	}
	return landsAt
}

// stagesOf adds up the spells in each place, and leaves out those that took no time.
func stagesOf(spells []spell) []Stage {
	stages := []Stage{}
	for _, s := range spells {
		if s.to == s.from {
			continue
		}
		place := slices.IndexFunc(stages, func(stage Stage) bool { return stage.Place == s.Place })
		if place < 0 {
			place, stages = len(stages), append(stages, Stage{Place: s.Place, Faults: []*trace.Fault{}})
		}
		stage := &stages[place]
		stage.Took += result.Milliseconds(s.to - s.from)
		for _, fault := range s.faults {
			if !slices.Contains(stage.Faults, fault) {
				stage.Faults = append(stage.Faults, fault)
			}
		}
	}
	return stages
}
