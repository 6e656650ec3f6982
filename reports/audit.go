package reports

import (
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
)

const deedsShown = 20

// writeAudit gives a line for each [[admin]] table and outcome: who, what, when, and what came of it.
func (f figures) writeAudit() {
	type line struct {
		table   int
		outcome result.Outcome
	}
	var lines []line
	alike := map[line][]*result.Deed{}
	for _, run := range f.runs {
		for i := range run.Admin {
			key := line{run.Admin[i].Table, run.Admin[i].Outcome}
			if alike[key] == nil {
				lines = append(lines, key)
			}
			alike[key] = append(alike[key], &run.Admin[i])
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.table - b.table })
	for _, key := range lines[:min(len(lines), deedsShown)] {
		f.row("admin", f.describeDeeds(alike[key]))
	}
	if len(lines) > deedsShown {
		f.row("admin", "and others, which --json lists")
	}
}

func (f figures) describeDeeds(deeds []*result.Deed) string {
	first, targets := deeds[0], map[string]bool{}
	for _, d := range deeds {
		targets[d.QMgr] = true
	}
	text := fmt.Sprintf("%s on %s", first.Command, f.fleets.names(targets))
	if slices.ContainsFunc(deeds, func(d *result.Deed) bool { return d.From != d.QMgr }) {
		text += ", from " + first.From
	}
	text += ": " + string(first.Outcome)
	if taken := slices.DeleteFunc(slices.Clone(deeds), func(d *result.Deed) bool { return d.Taken == nil }); len(taken) > 0 {
		if first.Answered == nil {
			text += ", though taken"
		}
		text += " at " + spreadOf(taken, func(d *result.Deed) int64 { return int64(*d.Taken) }).times()
	}
	if purged := spreadOf(deeds, func(d *result.Deed) int64 { return d.Purged }); purged.most > 0 {
		text += ", " + purged.counts() + " purged"
	}
	details := first.Problem + admin.Facts(first.Answer).String()
	if slices.ContainsFunc(deeds, func(d *result.Deed) bool { return d.Problem+admin.Facts(d.Answer).String() != details }) {
		details = "first of " + units.FormatCount(int64(len(deeds))) + ": " + details
	}
	if details != "" {
		text += " (" + details + ")"
	}
	return text
}
