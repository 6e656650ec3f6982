package reports

import (
	"fmt"
	"strings"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// How much of an account of MQSC the text has.
const droppedShown, qmgrsShown = 10, 12

// writeCaveats says what a result leaves out of the scripts, if there were any.
func writeCaveats(page *Page, indent string, a *mqsc.Account) {
	if a == nil {
		return
	}
	writeNotes(page, indent, "dropped", a.Dropped)
	writeNotes(page, indent, "doubt", a.Doubts)
	// A feature is named once, however many queue managers use it, so that each is sure to be named.
	var features []mqsc.Note
	users := map[string]int64{}
	for _, n := range a.NotModelled {
		if users[n.Object]++; users[n.Object] == 1 {
			features = append(features, n)
		}
	}
	for _, n := range features {
		others := only(users[n.Object] > 1, " Likewise on "+units.Counted(users[n.Object]-1, "more queue manager")+".")
		page.Line(Plain("%s", indent), Warning("%-10s", "left out"), Plain(" %v: %s%s", n.At(), n.Detail, others))
	}
}

func writeNotes(page *Page, indent, label string, notes []mqsc.Note) {
	for _, n := range notes[:min(len(notes), droppedShown)] {
		page.Line(Plain("%s", indent), Warning("%-10s", label), Plain(" %v: %s", n.At(), n.Detail))
	}
	if more := len(notes) - droppedShown; more > 0 {
		page.Line(Plain("%s%-10s and %s more, which --json lists", indent, "", units.FormatCount(int64(more))))
	}
}

// writeUnfilled says why a result is a failure, whatever it found, if some commands are unfilled.
func writeUnfilled(page *Page, unfilled mqsc.Unfilled) {
	if unfilled != nil {
		page.Line(Bad("FAIL"), Plain("  %s", mqsc.NotAsDeployed))
	}
	for _, line := range unfilled.Advice() {
		page.Line(Plain("      %s", line))
	}
}

// caveatCases has a skipped test for each thing that a result leaves out of the scripts.
func caveatCases(a *mqsc.Account) (cases []junitCase) {
	for _, n := range a.Notes() {
		cases = append(cases, junitCase{Name: fmt.Sprintf("%s %s on %s at %v", n.Code, n.Object, n.QMgr, n.At()), Skipped: n.Detail})
	}
	return cases
}

// writeReading says which queue managers the scripts were taken to be for.
func writeReading(page *Page, a *mqsc.Account) {
	if a == nil {
		return
	}
	var commands, skipped int64
	var names []string
	for _, r := range a.QMgrs {
		commands, skipped = commands+r.Commands, skipped+r.Skipped
		if len(names) < qmgrsShown {
			names = append(names, string(r.Name)+only(len(r.Files) > 1, " ("+units.Counted(int64(len(r.Files)), "file")+")"))
		}
	}
	if more := len(a.QMgrs) - len(names); more > 0 {
		names = append(names, "and "+units.FormatCount(int64(more))+" more")
	}
	page.Line(Plain("Read %s for %s%s.", units.Counted(commands, "MQSC command"), strings.Join(names, ", "),
		only(skipped > 0, "; skipped "+units.FormatCount(skipped)+" that the model has no use for")))
}

// Caveats is the text of what a result leaves out of IBM MQ's scripts.
func Caveats(a *mqsc.Account) string { return TextOf(func(page *Page) { writeCaveats(page, "", a) }) }
