package reports

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/study"
)

// manyChannels are enough for a hub's to be worth sizing.
const manyChannels = 10

// peaksShown is more than one, since a backlog that leaves a hub may pile up higher at the next stop.
const peaksShown = 3

// Study is a study's result, for people.
type Study struct{ *study.Result }

// Write gives the main figures, and ends with the passes and failures.
func (s Study) Write(page *Page) {
	troubles := slices.DeleteFunc(slices.Clone(result.CountChecks), func(c result.Check) bool {
		return c == result.Sent || c == result.Accepted || c == result.Delivered || c == result.InDoubt
	})
	figures := slices.Concat(
		s.Figures(study.Flow, 0, append([]result.Check{result.LatencyMean, result.LatencyP99}, troubles...)...),
		s.Figures(study.Queue, peaksShown, result.PeakDepth), s.Figures(study.QMgr, peaksShown, result.PeakDisk),
		slices.DeleteFunc(s.Figures(study.QMgr, peaksShown, result.PeakChannels), func(f Figure) bool { return f.greatest() < manyChannels }))
	for _, f := range figures {
		page.Line(Plain("%s", f.Title()))
		s.writeTable(page, []string{"mean ± 95%", "greatest", only(len(s.Cells) > 1, "against the first")}, func(cell int) []string {
			row := f.Row(cell, s.Cells[cell].Seeds)
			return []string{row.Mean, row.Greatest, row.Difference}
		})
		page.Line()
	}
	word := Bad("FAIL")
	if s.Passed {
		word = Good("PASS")
	}
	page.Line(word, Plain("  %s  %s", s.Scenario, s.Extent()))
	s.writeTable(page, []string{"passed", "chance of failure (95%)", only(!s.Passed, "what failed")}, func(cell int) []string {
		row := s.Verdict(cell)
		return []string{row.Passed, row.Chance, row.Failed}
	})
	s.writeReplays(page)
	writeCaveats(page, "  ", s.MQSC)
}

// Extent says how many cells and which seeds were run.
func (s Study) Extent() string {
	seeds := fmt.Sprintf("seed %d", s.Seed)
	if count := s.Outline.Seeds; count > 1 {
		seeds = fmt.Sprintf("seeds %d..%d", s.Seed, uint64(s.Seed)+uint64(count)-1)
	}
	return units.Counted(int64(len(s.Cells)), "cell") + ", " + seeds
}

// VerdictRow is a cell's passes and failures, in words.
type VerdictRow struct {
	Passed, Chance, Failed, Seeds string
	// Replay is the command that runs its first failing seed.
	Replay string
}

// Verdict tells of a cell.
func (s Study) Verdict(cell int) VerdictRow {
	c := &s.Cells[cell]
	percent := func(chance float64) string { return threeFigures(100*chance) + "%" }
	row := VerdictRow{
		Passed: units.FormatCount(c.Passed) + " of " + units.FormatCount(c.Seeds),
		Chance: fmt.Sprintf("%s (%s to %s)", percent(c.FailureChance.Mean), percent(c.FailureChance.Low), percent(c.FailureChance.High)),
	}
	var failed []string
	for _, check := range slices.Sorted(maps.Keys(c.FailedChecks)) {
		failed = append(failed, fmt.Sprintf("%s in %s", check, units.FormatCount(c.FailedChecks[check])))
	}
	for _, failure := range c.Failures {
		failed = append(failed, failure.Detail)
	}
	if row.Failed = list(failed); len(c.FailingSeeds) > 0 {
		row.Seeds, row.Replay = seedList(c.FailingSeeds), Running(s.Outline.File, uint64(c.FailingSeeds[0]), s.Outline.SetsOf(cell))
	}
	return row
}

func (s Study) writeReplays(page *Page) {
	const cellsShown = 10
	shown := 0
	for cell := range s.Cells {
		if row := s.Verdict(cell); row.Seeds != "" {
			if page.Line(); shown == cellsShown {
				page.Line(Plain("  --json lists the failing seeds of the other cells."))
				return
			}
			shown++
			page.Line(Plain("  Failing seeds%s: %s", only(len(s.Vary) > 0, " with "+list(s.Outline.Values(cell))), row.Seeds))
			page.Line(Plain("  %s", row.Replay))
		}
	}
}

// writeTable has a row for each cell, which begins with its values.
func (s Study) writeTable(page *Page, titles []string, rowOf func(cell int) []string) {
	var keys []string
	for _, factor := range s.Vary {
		keys = append(keys, factor.Key)
	}
	rows := [][]string{append(keys, titles...)}
	for cell := range s.Cells {
		rows = append(rows, append(s.Outline.Values(cell), rowOf(cell)...))
	}
	for _, row := range rows {
		row[0] = "  " + row[0]
	}
	page.Columns(rows)
}
