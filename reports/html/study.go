package html

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/study"
)

// Study is the page for a study.
type Study struct{ reports.Study }

type studyPage struct {
	Title, Description, Summary string
	Passed                      bool
	Cells                       *table
	Replays                     []string
	Caveats                     string
	Chance                      *chart
	Sections                    []section
}

type section struct {
	Title   string
	Figures []figure
	// More counts the figures that were left out.
	More int64
}

type figure struct {
	Chart *chart
	Table *table
}

// So many of the queues, queue managers and links are drawn for each check, and so many figures in a section.
const subjectsDrawn, figuresDrawn = 4, 40

// Write writes the page.
func (s Study) Write(to io.Writer) error {
	p := &studyPage{
		Title: s.Scenario, Description: s.Outline.Description, Summary: "A study of " + s.Extent() + ".", Passed: s.Passed, Caveats: reports.Caveats(s.MQSC),
		Cells: s.newTable("cells", "Verdict", "Passed", "Chance of failure (95%)", "What failed", "Failing seeds"),
	}
	p.Cells.Names = len(p.Cells.Titles)
	chances := make([]*study.Estimate, len(s.Cells))
	for cell := range s.Cells {
		c, v := &s.Cells[cell], s.Verdict(cell)
		p.Cells.Rows = append(p.Cells.Rows, row{append(s.Outline.Values(cell), verdictWord(c.Sound()), v.Passed, v.Chance, v.Failed, v.Seeds), !c.Sound()})
		if v.Replay != "" && len(p.Replays) < mostRows {
			p.Replays = append(p.Replays, v.Replay)
		}
		chances[cell] = &study.Estimate{Mean: 100 * c.FailureChance.Mean, Low: new(100 * c.FailureChance.Low), High: new(100 * c.FailureChance.High)}
	}
	p.Chance = s.compare("Chance of failure", chances, func(high float64) axis { return percentAxis("of runs", high) })
	flowChecks := slices.DeleteFunc(slices.Concat(result.TimeChecks, result.CountChecks), func(c result.Check) bool { return c == result.Sent || c == result.Accepted })
	p.Sections = []section{
		s.section("Flows", study.Flow, flowChecks), s.section("Queues", study.Queue, study.Queue.Checks()),
		s.section("Queue managers", study.QMgr, study.QMgr.Checks()), s.section("Links", study.Link, study.Link.Checks()),
	}
	return render(to, "study.html", p)
}

func (s Study) newTable(id string, titles ...string) *table {
	t := &table{ID: id, Names: len(s.Vary)}
	for _, factor := range s.Vary {
		t.Titles = append(t.Titles, factor.Key)
	}
	t.Titles = append(t.Titles, titles...)
	return t
}

func (s Study) section(title string, kind study.Kind, checks []result.Check) section {
	all := s.Figures(kind, subjectsDrawn, checks...)
	part := section{Title: title, More: int64(max(len(all)-figuresDrawn, 0))}
	for _, f := range all[:min(len(all), figuresDrawn)] {
		t := s.newTable(fmt.Sprintf("%s:%s:%s", f.Kind, f.Name, f.Check), "Mean ± 95%", "Greatest", "Against the first")
		for cell := range s.Cells {
			r := f.Row(cell, s.Cells[cell].Seeds)
			t.add(false, append(s.Outline.Values(cell), r.Mean, r.Greatest, r.Difference)...)
		}
		yAxis := func(high float64) axis { return valueAxis(unitLabel(f), f.Unit(), high, 0) }
		part.Figures = append(part.Figures, figure{s.compare(f.Title(), f.Estimates, yAxis), t})
	}
	return part
}

func unitLabel(f reports.Figure) string {
	if f.Unit() == reports.InCounts && f.Check != result.PeakChannels {
		return "messages"
	}
	return strings.ReplaceAll(string(f.Check), "_", " ")
}
