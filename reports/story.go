package reports

import (
	"fmt"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/story"
	"github.com/mqesim/mqesim/scenarios/trace"
)

// Story is one message's story, for people.
type Story struct{ *story.Story }

// Write writes its fate, its events, and where the time went.
func (s Story) Write(page *Page) {
	fate := Good("%s", s.Outcome())
	if !s.Fine() {
		fate = Bad("%s", s.Outcome())
	}
	page.Line(Plain("%s  ", s.Message), fate, Plain("  %s  seed %d", s.Scenario, s.Seed))
	if why := s.Why(); why != "" {
		page.Line(Plain("  %s", why))
	}
	page.Line()
	steps := s.Steps()
	width := len(steps[len(steps)-1].Time)
	for _, step := range steps {
		width = max(width, len(step.Time))
	}
	for _, step := range steps {
		word := Plain("%-12s", step.Word)
		if step.Trouble {
			word = Warning("%-12s", step.Word)
		}
		page.Line(Plain("  %*s  ", width, step.Time), word, Plain("  %s", step.Text))
	}
	if shares := s.Shares(); len(shares) > 0 {
		page.Line()
		page.Line(Plain("Where the time went"))
		for _, share := range shares {
			page.Line(Plain("  %7s  %4s  %s", share.Took, share.Part, share.Text))
		}
	}
	if failures := s.Failures(); len(failures) > 0 {
		page.Line()
		page.Line(Plain("Why the run failed"))
		writeFailures(page, failures, nil)
	}
}

// Fine reports whether the message arrived as it should.
func (s Story) Fine() bool { return s.Latency != nil && len(s.troubles()) == 0 }

func (s Story) troubles() []result.Check {
	return slices.DeleteFunc(slices.Clone(s.Counts), func(c result.Check) bool {
		return c == result.Sent || c == result.Accepted || c == result.Delivered || c == result.InDoubt && s.Latency != nil
	})
}

// Outcome is the message's fate in a few words.
func (s Story) Outcome() string {
	var words []string
	if s.Latency != nil {
		words = append(words, "delivered after "+units.FormatDuration(time.Duration(*s.Latency)))
	}
	for _, check := range s.troubles() {
		words = append(words, string(check))
	}
	if len(words) == 0 {
		return "withdrawn"
	}
	return list(words)
}

// Why says how the message was chosen, unless it was named.
func (s Story) Why() string {
	switch s.Chosen {
	case story.Failed:
		return "It is the first message that failed."
	case story.Slowest:
		return fmt.Sprintf("It is the slowest message of flow %q.", s.Flow)
	}
	return ""
}

// Failures are those of the run in which the message is counted.
func (s Story) Failures() []result.Failure {
	return slices.DeleteFunc(slices.Clone(s.Run.Failures), func(f result.Failure) bool {
		return f.Flow != s.Flow || !slices.Contains(s.troubles(), f.Check) && (s.Chosen != story.Slowest || !slices.Contains(result.TimeChecks, f.Check))
	})
}

// Share is a stage, in words.
type Share struct {
	Took, Part, Text string
	// Percent is its part of the latency, or of the time until the message was last seen.
	Percent int64
}

// Shares says where the time went.
func (s Story) Shares() (shares []Share) {
	var whole float64
	for _, stage := range s.Stages {
		if stage.Doing != story.Landed {
			whole += float64(stage.Took)
		}
	}
	crossed := slices.ContainsFunc(s.Events, func(e trace.Event) bool { return e.Kind == trace.Sent })
	for _, stage := range s.Stages {
		share := Share{Took: units.FormatDuration(time.Duration(stage.Took)), Part: "then", Text: placeText(stage.Place, crossed)}
		if stage.Doing != story.Landed {
			share.Percent = int64(100*float64(stage.Took)/whole + 0.5)
			share.Part = fmt.Sprintf("%d%%", share.Percent)
		}
		titles := make([]string, len(stage.Faults))
		for i, fault := range stage.Faults {
			titles[i] = fault.Title()
		}
		if len(titles) > 0 {
			share.Text += ", under " + list(titles)
		}
		shares = append(shares, share)
	}
	return shares
}

func placeText(p story.Place, crossed bool) string {
	queue := defs.Address{Queue: p.Queue, QMgr: p.QMgr}
	switch {
	case p.Doing == story.Unput:
		return fmt.Sprintf("at %s, until its put was taken", p.QMgr)
	case p.Doing == story.Crossing:
		return fmt.Sprintf("between %s and %s", p.QMgr, p.To)
	case p.Doing == story.Landed:
		return fmt.Sprintf("on %v, until a consumer had done with it", queue)
	case crossed:
		return fmt.Sprintf("waiting on %v", queue)
	}
	return fmt.Sprintf("on %v", queue)
}
