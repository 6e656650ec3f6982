package html

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios/trace"
)

// sequence is a message's story as a sequence diagram. Its places across are percentages, so it fits any width.
type sequence struct {
	reports.Story
	Names    []defs.Name
	Lines    []int
	Rows     []sequenceRow
	Omitted  int64
	Abridged bool
	Command  string
}

type sequenceRow struct {
	reports.Step
	// Shape is what the template draws from From to Until, or at From.
	Shape       shape
	From, Until int
}

type shape string

const (
	nothing shape = ""
	dot     shape = "dot"
	square  shape = "square"
	cross   shape = "cross"
	arrow   shape = "arrow"
	reply   shape = "reply"
	bar     shape = "bar"
)

// Of a very long story, so many steps are drawn from each end.
const stepsAtEachEnd = 60

func sequenceOf(story reports.Story, abridged bool) *sequence {
	s, steps := &sequence{Story: story, Abridged: abridged}, story.Steps()
	if len(steps) > 2*stepsAtEachEnd {
		s.Omitted = int64(len(steps) - 2*stepsAtEachEnd)
		steps = slices.Concat(steps[:stepsAtEachEnd], []reports.Step{{Word: "..."}}, steps[len(steps)-stepsAtEachEnd:])
	}
	// The message's own steps come first, so that the names stand in the order of its way.
	for _, ofFaults := range []bool{false, true} {
		for _, step := range steps {
			for _, name := range []defs.Name{step.QMgr, step.To} {
				if (step.Fault != nil) == ofFaults && name != "" && !slices.Contains(s.Names, name) {
					s.Names = append(s.Names, name)
				}
			}
		}
	}
	for _, name := range s.Names {
		s.Lines = append(s.Lines, s.across(name))
	}
	holder := s.Names[0]
	for _, step := range steps {
		row := s.rowOf(step)
		if step.Kind == trace.Stored && abridged && step.QMgr != holder {
			row.Shape, row.From, row.Until, holder = arrow, s.across(holder), row.From, step.QMgr
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

func (s *sequence) across(name defs.Name) int {
	return (200*slices.Index(s.Names, name) + 100) / (2 * len(s.Names))
}

// rowOf draws a packet in two halves, since it may be dropped on the way.
func (s *sequence) rowOf(step reports.Step) sequenceRow {
	from, to := s.across(step.QMgr), s.across(step.To)
	switch middle := (from + to) / 2; step.Kind {
	case trace.Sent, trace.Resent:
		return sequenceRow{step, arrow, from, middle}
	case trace.Arrived, trace.Blocked:
		return sequenceRow{step, arrow, middle, to}
	case trace.Dropped, trace.CutOff:
		return sequenceRow{step, cross, middle, middle}
	case trace.Acknowledged:
		return sequenceRow{step, reply, from, to}
	case trace.Stored, trace.Recovered, trace.Found:
		return sequenceRow{step, square, from, from}
	case trace.Vanished, trace.Expired, trace.Refused:
		return sequenceRow{step, cross, from, from}
	}
	switch {
	case step.Fault != nil && step.To != "":
		return sequenceRow{step, bar, from, to}
	case step.Fault != nil:
		return sequenceRow{step, bar, from - 4, from + 4}
	case step.QMgr == "":
		return sequenceRow{step, nothing, 0, 0}
	}
	return sequenceRow{step, dot, from, from}
}
