package reports

import (
	"fmt"
	"unicode/utf8"

	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies/analysis"
)

const endsShown = 10

func (r Reach) writeTraces(page *Page) {
	for i, row := range r.Rows {
		ends := r.Walker.TraceFrom(row.Sources[0], row.First())
		for place, entry := range r.Walker.Entries(ends[:min(len(ends), endsShown)]) {
			if i > 0 || place > 0 {
				page.Line()
			}
			title := fmt.Sprintf("%s to %s%s", entry.From, entry.To, alike(row.Count()))
			if entry.Fallback > 0 {
				title = "Or, after a failover"
			} else if place > 0 {
				title = "Or, as timing has it"
			}
			writeTrace(page, title, entry)
		}
		if len(ends) > endsShown {
			page.Line(Plain("It can end in %s, which --json lists.", units.Counted(int64(len(ends)-endsShown), "more way")))
		}
	}
}

func writeTrace(page *Page, title string, entry analysis.Entry) {
	where := ""
	if entry.Outcome != analysis.Refused {
		where = " on " + entry.Queue.String()
	}
	page.Line(Plain("%s: ", title), outcomeOf(entry.Fate), Plain("%s", where))
	width := 0
	for _, step := range entry.Steps {
		width = max(width, utf8.RuneCountInString(string(step.QMgr)))
	}
	for _, step := range entry.Steps {
		writeStep(page, step, width)
	}
	if entry.Problem != "" {
		page.Line(Plain("  Why: %s.", entry.Problem))
	}
}

func writeStep(page *Page, step analysis.Step, width int) {
	qmgr := step.QMgr
	line := func(rule, text string) {
		page.Line(Plain("  %-*s  %-6s  %s", width, qmgr, rule, text))
		qmgr = ""
	}
	for _, rewrite := range step.Rewrites {
		line(ruleName(rewrite.Rule), "rewrites the address to "+rewrite.To.String())
	}
	line(ruleName(step.Rule), deedText(step.Deed))
	for _, cited := range step.Definitions {
		if cited.Kind != analysis.ObstacleKind {
			line("", fmt.Sprintf("  %v: %s", cited.At(), definitionText(cited, step)))
		}
	}
}

func ruleName(rule route.Rule) string {
	if rule == route.InTransit {
		return "relay"
	}
	return fmt.Sprint("rule ", uint8(rule))
}

func deedText(d analysis.Deed) string {
	queue := storeName(d.Queue, d.Storage)
	switch {
	case d.Action == analysis.Refuse:
		return "refuses it"
	case d.Action == analysis.DeadLetter:
		return "can take it no further, and puts it on " + queue
	case d.Action == analysis.Deliver:
		return "puts it on " + queue
	case d.Leaves == analysis.Pushed:
		return fmt.Sprintf("stores it on %s, and pushes it to %s", queue, d.Next)
	case d.Leaves == analysis.Pulled:
		return fmt.Sprintf("stores it on %s, until it is pulled to %s", queue, d.Next)
	case d.Leaves == analysis.Passed:
		return fmt.Sprintf("passes it on to %s, storing nothing", d.Next)
	case d.Action == analysis.Keep:
		return "stores it on " + queue
	}
	return "cannot pass it on"
}

func definitionText(d analysis.Definition, step analysis.Step) string {
	text := fmt.Sprintf("%s %s", d.Kind, d.Object)
	if d.QMgr != step.QMgr && d.Kind != analysis.QMgrKind {
		text += " on " + string(d.QMgr)
	}
	if d.Says != "" {
		text += " (" + d.Says + ")"
	}
	return text
}
