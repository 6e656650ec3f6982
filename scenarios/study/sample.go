package study

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/verdict"
)

// Sample is what a study keeps of one run.
type Sample struct {
	Run int64 `json:"run"`
	// Failed are the checks that did not hold. The run passed if there are none.
	Failed []result.Check `json:"failed"`
	// Active says of each part of the scenario whether it did anything.
	Active   []bool    `json:"active"`
	Readings []Reading `json:"readings"`
}

// Subject is what figures are about. A fleet's members are one subject, with the greatest figure of any.
type Subject struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

// Kind is a kind of subject, as an [[expect]] table selects it.
type Kind string

// The kinds.
const (
	Flow  Kind = "flow"
	Queue Kind = "queue"
	QMgr  Kind = "qmgr"
	Link  Kind = "link"
)

var checks = map[Kind][]result.Check{
	Flow:  slices.Concat(result.CountChecks, result.TimeChecks),
	Queue: {result.PeakDepth, result.FinalDepth, result.DrainTime},
	QMgr:  {result.PeakDisk, result.PeakChannels},
	Link:  {result.Bytes},
}

// Checks are the figures that such a subject has.
func (k Kind) Checks() []result.Check { return checks[k] }

// IsTime reports whether a figure is a time. Only those may be absent.
func IsTime(check result.Check) bool {
	return check == result.DrainTime || slices.Contains(result.TimeChecks, check)
}

// Reading is a subject's figures, in the order of its kind's Checks, with times in nanoseconds.
type Reading struct {
	Subject
	Figures []int64 `json:"figures"`
}

// Absent stands for a figure that does not exist.
const Absent = -1

// Unused is the reading of a subject that a run never used.
func Unused(subject Subject) Reading {
	r := Reading{subject, make([]int64, len(subject.Kind.Checks()))}
	for i, check := range subject.Kind.Checks() {
		if IsTime(check) {
			r.Figures[i] = Absent
		}
	}
	return r
}

// ReadFlow gives a flow's figures.
func ReadFlow(flow *result.Flow) Reading {
	r := Reading{Subject{Flow, flow.Name}, make([]int64, len(Flow.Checks()))}
	for i, check := range Flow.Checks() {
		if count := flow.Of(check); count != nil {
			r.Figures[i] = *count
		} else {
			r.Figures[i] = timeFigure(flow.Time(check))
		}
	}
	return r
}

func timeFigure(time *result.Milliseconds) int64 {
	if time == nil {
		return Absent
	}
	return int64(*time)
}

func sampleOf(number int64, run *result.Run, scenario *spec.Scenario) *Sample {
	t := scenario.Topology
	s := sampler{Sample: &Sample{Run: number, Active: verdict.Active(scenario, run)}, places: map[Subject]int{}}
	for _, failure := range run.Failures {
		if !slices.Contains(s.Failed, failure.Check) {
			s.Failed = append(s.Failed, failure.Check)
		}
	}
	for i := range run.Flows {
		s.Readings = append(s.Readings, ReadFlow(&run.Flows[i]))
	}
	folded := func(name string) string {
		id, _ := t.Find(defs.Name(name))
		return t.QMgrs[id].Folded()
	}
	for _, queue := range run.Queues {
		name, owner, _ := strings.Cut(queue.Queue, "@")
		s.take(Subject{Queue, name + "@" + folded(owner)}, queue.PeakDepth, queue.FinalDepth, timeFigure(queue.DrainTime))
	}
	for _, qmgr := range run.QMgrs {
		s.take(Subject{QMgr, folded(qmgr.Name)}, qmgr.PeakDisk, qmgr.PeakChannels)
	}
	for _, link := range run.Links {
		s.take(Subject{Link, cmp.Or(link.Name, folded(link.Between[0])+" and "+folded(link.Between[1]))}, link.Bytes)
	}
	return s.Sample
}

type sampler struct {
	*Sample
	places map[Subject]int
}

// take keeps the greatest figures. A fleet's queue has drained only once every member's has.
func (s *sampler) take(subject Subject, figures ...int64) {
	place, known := s.places[subject]
	if !known {
		s.places[subject], s.Readings = len(s.Readings), append(s.Readings, Reading{subject, slices.Clone(figures)})
		return
	}
	for i, kept := range s.Readings[place].Figures {
		if kept != Absent && (figures[i] > kept || figures[i] == Absent) {
			s.Readings[place].Figures[i] = figures[i]
		}
	}
}
