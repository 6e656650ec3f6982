package reports

import (
	"fmt"
	"io"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies/analysis"
	"github.com/mqesim/mqesim/topologies/analysis/diff"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

const (
	// changesShown is how many rows stand under one cause.
	changesShown = 5
	// markdownSize keeps a comment below GitHub's limit of 65,536 characters.
	markdownSize = 60_000
)

// Changes shows the routes that differ between two versions.
type Changes struct{ *diff.Result }

// Write writes each cause with its routes, and then the totals.
func (c Changes) Write(page *Page) {
	for _, cause := range c.Causes {
		writeCause(page, cause)
		page.Line()
	}
	page.Line(Plain("%s", c.totals()))
	writeCaveats(page, "", c.MQSC)
	writeUnfilled(page, c.MQSC.Unfilled())
}

func writeCause(page *Page, cause *diff.Cause) {
	page.Line(Plain("%s", headline(cause)))
	writeRows(page, cause)
}

func headline(cause *diff.Cause) string {
	return only(cause.File != "", cause.At().String()+": ") + cause.Summary()
}

// writeRows begins its lines as a patch does, which has Markdown colour them.
func writeRows(page *Page, cause *diff.Cause) {
	rest := cause.Count
	for _, row := range cause.Rows[:min(len(cause.Rows), changesShown)] {
		page.Line(Plain("  %s: %s to %v%s", row.Kind, row.Sources[0], row.First(), alike(row.Count())))
		writeFates(page, "-", row.Old)
		writeFates(page, "+", row.New)
		rest -= row.Count()
	}
	if rest > 0 {
		page.Line(Plain("  and %s, which --json lists", units.Counted(rest, "more route")))
	}
}

func writeFates(page *Page, sign string, fates []analysis.Fate) {
	if len(fates) == 0 {
		page.Line(Plain("%s   no such route", sign))
	}
	for _, fate := range fates[:min(len(fates), endsShown)] {
		page.Line(Plain("%s   ", sign), outcomeOf(fate), Plain(": %s", pathOf(fate, func(name defs.Name) string { return string(name) })))
	}
}

func (c Changes) totals() string {
	counts := map[diff.Kind]int64{}
	for _, cause := range c.Causes {
		for _, row := range cause.Rows {
			counts[row.Kind] += row.Count()
		}
	}
	var items []string
	for _, kind := range diff.Kinds {
		if counts[kind] > 0 {
			items = append(items, fmt.Sprintf("%s %s", units.FormatCount(counts[kind]), kind))
		}
	}
	return fmt.Sprintf("Examined %s: %s%s.", units.Counted(c.Examined, "route"), list(items), only(items == nil, "none changed"))
}

// WriteJSON lists each change.
func (c Changes) WriteJSON(to io.Writer) error {
	head := struct {
		Format   int           `json:"format"`
		Examined int64         `json:"examined"`
		MQSC     *mqsc.Account `json:"mqsc,omitempty"`
	}{analysis.Format, c.Examined, c.MQSC}
	return jsonList(to, head, "changes", c.Changes())
}

// WriteJUnit has a failing test for each cause, or else one that passes.
func (c Changes) WriteJUnit(to io.Writer) error {
	var cases []junitCase
	if unfilled := c.MQSC.Unfilled(); unfilled != nil {
		note := &junitNote{mqsc.NotAsDeployed, string(mqsc.UnfilledVariable), strings.Join(unfilled.Advice(), "\n")}
		cases = append(cases, junitCase{Name: "templates are filled in", Failure: note})
	} else if len(c.Causes) == 0 {
		cases = append(cases, junitCase{Name: "no route has changed"})
	}
	for _, cause := range c.Causes {
		note := &junitNote{units.Counted(cause.Count, "route") + " changed", string(cause.Rows[0].Kind), TextOf(func(page *Page) { writeCause(page, cause) })}
		cases = append(cases, junitCase{Name: cause.Summary(), Failure: note})
	}
	report := junitReport{Name: "mqesim diff"}
	report.add("diff", cases)
	report.add("diff scripts", caveatCases(c.MQSC))
	return report.write(to)
}

// WriteMarkdown writes a comment for a pull request. All that comes from the user's files stands
// in code, where nothing is markup and no address is taken for a mention.
func (c Changes) WriteMarkdown(to io.Writer) error {
	text := "### Routes\n\n" + c.totals() + "\n"
	if c.MQSC.Unfilled() != nil {
		text += "\n**Failed:** " + mqsc.NotAsDeployed + ". Give its variables values with `--define`.\n"
	}
	for i, cause := range c.Causes {
		part := TextOf(func(page *Page) {
			page.Line()
			page.Line(Plain("**%s:** ` %s `", units.Counted(cause.Count, "route"), strings.ReplaceAll(headline(cause), "`", "'")))
			page.Line()
			page.Line(Plain("```diff"))
			writeRows(page, cause)
			page.Line(Plain("```"))
		})
		if len(text)+len(part) > markdownSize {
			text += fmt.Sprintf("\nAnd %s, for which there is no room here.\n", units.Counted(int64(len(c.Causes)-i), "more definition"))
			break
		}
		text += part
	}
	caveats := TextOf(func(page *Page) { writeCaveats(page, " ", c.MQSC) })
	if caveats != "" && len(text)+len(caveats) <= markdownSize {
		text += "\n```\n" + caveats + "```\n"
	} else if caveats != "" {
		text += "\nParts of the scripts were dropped or are not modelled, which --json lists.\n"
	}
	_, err := io.WriteString(to, text)
	return err
}
