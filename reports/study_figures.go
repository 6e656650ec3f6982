package reports

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/study"
)

// Figure is one figure of a study, in every cell. Where it does not exist it is nil.
type Figure struct {
	study.Subject
	Check                  result.Check
	Estimates, Differences []*study.Estimate
}

// Title names the figure as an [[expect]] table would.
func (f Figure) Title() string { return string(f.Check) + " of " + string(f.Kind) + " " + f.Name }

func (f Figure) greatest() (most float64) {
	for _, e := range f.Estimates {
		if e != nil {
			most = max(most, e.Max)
		}
	}
	return most
}

// Unit is what a figure is counted in.
type Unit uint8

// The units.
const (
	InCounts Unit = iota
	InMilliseconds
	InBytes
)

// Unit is that of the figure's values.
func (f Figure) Unit() Unit {
	switch {
	case study.IsTime(f.Check):
		return InMilliseconds
	case f.Check == result.PeakDisk || f.Check == result.Bytes:
		return InBytes
	}
	return InCounts
}

// Format gives a value to about three figures, with its unit.
func (u Unit) Format(value float64) string {
	switch {
	case u == InMilliseconds:
		return units.FormatDuration(time.Duration(math.Round(value * float64(time.Millisecond))))
	case u == InBytes:
		return units.Size(math.Round(value)).String()
	case math.Abs(value) >= 100:
		return units.FormatCount(int64(math.Round(value)))
	}
	return threeFigures(value)
}

func threeFigures(value float64) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// FigureRow is a figure in one cell, in words. Each is empty if there is no such thing.
type FigureRow struct{ Mean, Greatest, Difference string }

// Row tells of the figure in a cell of so many seeds.
func (f Figure) Row(cell int, seeds int64) (row FigureRow) {
	e, unit := f.Estimates[cell], f.Unit()
	if e == nil {
		return FigureRow{Mean: "none"}
	}
	row.Mean, row.Greatest = unit.interval(e), unit.Format(e.Max)
	if e.N < seeds {
		row.Mean += " (" + units.Counted(e.N, "seed") + ")"
	}
	if d := f.Differences[cell]; d != nil {
		row.Difference = only(d.Mean > 0, "+") + unit.interval(d)
	}
	return row
}

func (u Unit) interval(e *study.Estimate) string {
	if e.High == nil || e.Min == e.Max {
		return u.Format(e.Mean)
	}
	return u.Format(e.Mean) + " ± " + u.Format(*e.High-e.Mean)
}

// subjects are those of any cell.
func (s Study) subjects(kind study.Kind) (subjects []study.Subject) {
	seen := map[string]bool{}
	for i := range s.Cells {
		for _, m := range *s.Cells[i].Of(kind) {
			if !seen[m.Name] {
				seen[m.Name], subjects = true, append(subjects, study.Subject{Kind: kind, Name: m.Name})
			}
		}
	}
	return subjects
}

// Figures are some of each subject's, less those that are 0 or absent throughout. Of queues, queue
// managers and links, only so many are taken for each check, the greatest first.
func (s Study) Figures(kind study.Kind, most int, checks ...result.Check) (figures []Figure) {
	measures := make([]map[string]study.Measures, len(s.Cells))
	for cell := range s.Cells {
		measures[cell] = map[string]study.Measures{}
		for _, m := range *s.Cells[cell].Of(kind) {
			measures[cell][m.Name] = m
		}
	}
	for _, subject := range s.subjects(kind) {
		for _, check := range checks {
			f := Figure{Subject: subject, Check: check}
			for _, of := range measures {
				f.Estimates, f.Differences = append(f.Estimates, of[subject.Name].Metrics[check]), append(f.Differences, of[subject.Name].Differences[check])
			}
			if f.greatest() > 0 {
				figures = append(figures, f)
			}
		}
	}
	if kind == study.Flow {
		return figures
	}
	slices.SortStableFunc(figures, func(a, b Figure) int {
		return cmp.Or(cmp.Compare(slices.Index(checks, a.Check), slices.Index(checks, b.Check)), cmp.Compare(b.greatest(), a.greatest()))
	})
	taken := map[result.Check]int{}
	return slices.DeleteFunc(figures, func(f Figure) bool {
		taken[f.Check]++
		return taken[f.Check] > most
	})
}
