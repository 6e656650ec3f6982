package reports

import (
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/study"
)

// formula is how a formula begins: at the start of a cell, or where a spreadsheet that is set to
// another separator would begin one.
var formula = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[;\t\r\n])([ "]*[-=+@－＝＋＠])`) })

// cellText keeps a user's text from being taken for a formula.
func cellText(text string) string { return formula().ReplaceAllString(text, "$1'$2") }

func appendTitles(row []string, kind study.Kind, suffix string) []string {
	for _, check := range kind.Checks() {
		row = append(row, string(check)+only(study.IsTime(check), "_ms")+suffix)
	}
	return row
}

func appendFigures(row []string, r study.Reading) []string {
	for i, check := range r.Kind.Checks() {
		var text []byte
		if figure := r.Figures[i]; !study.IsTime(check) {
			text = strconv.AppendInt(nil, figure, 10)
		} else if figure != study.Absent {
			text, _ = result.Milliseconds(figure).MarshalJSON() // It never fails.
		}
		row = append(row, string(text))
	}
	return row
}

// WriteCSV has a row for each scenario, seed and flow.
func (r Runs) WriteCSV(to io.Writer) error {
	out := csv.NewWriter(to) // Its Error is the first that any Write met.
	_ = out.Write(appendTitles([]string{"scenario", "seed", "passed", "flow"}, study.Flow, ""))
	for i := range r.Result.Runs {
		run := &r.Result.Runs[i]
		for place := range run.Flows {
			row := []string{cellText(run.Scenario), strconv.FormatUint(run.Seed, 10), strconv.FormatBool(run.Passed), cellText(run.Flows[place].Name)}
			_ = out.Write(appendFigures(row, study.ReadFlow(&run.Flows[place])))
		}
	}
	out.Flush()
	return out.Error()
}

// WriteCSV has a row for each cell, seed and flow. After the flow's figures come those of its run.
func (s Study) WriteCSV(to io.Writer) error {
	out, titles := csv.NewWriter(to), []string{"cell"}
	for _, factor := range s.Vary {
		titles = append(titles, cellText(factor.Key))
	}
	titles = appendTitles(append(titles, "seed", "passed", "flow"), study.Flow, "")
	subjects := slices.Concat(s.columns(study.Queue), s.columns(study.QMgr), s.columns(study.Link))
	for _, subject := range subjects {
		titles = appendTitles(titles, subject.Kind, ":"+subject.Name)
	}
	_ = out.Write(titles)
	for _, sample := range s.Samples {
		cell := s.Outline.CellOf(sample.Run)
		front := []string{strconv.Itoa(cell + 1)}
		for _, value := range s.Outline.Values(cell) {
			front = append(front, cellText(value))
		}
		front = append(front, strconv.FormatUint(uint64(s.Outline.SeedOf(sample.Run)), 10), strconv.FormatBool(len(sample.Failed) == 0))
		back := figuresOf(sample, subjects)
		for _, r := range sample.Readings {
			if r.Kind == study.Flow {
				_ = out.Write(slices.Concat(front, appendFigures([]string{cellText(r.Name)}, r), back))
			}
		}
	}
	out.Flush()
	return out.Error()
}

// mostColumns bounds the subjects of each kind. Every flow's row repeats them, so without it the
// file would grow with the square of the network.
const mostColumns = 50

// columns are all the subjects of a kind, or else those whose first figure is greatest.
func (s Study) columns(kind study.Kind) (subjects []study.Subject) {
	if all := s.subjects(kind); len(all) <= mostColumns {
		return all
	}
	for _, f := range s.Figures(kind, mostColumns, kind.Checks()[0]) {
		subjects = append(subjects, f.Subject)
	}
	return subjects
}

func figuresOf(sample *study.Sample, subjects []study.Subject) (row []string) {
	readings := make(map[study.Subject]study.Reading, len(sample.Readings))
	for _, r := range sample.Readings {
		readings[r.Subject] = r
	}
	for _, subject := range subjects {
		r, used := readings[subject]
		if !used {
			r = study.Unused(subject)
		}
		row = appendFigures(row, r)
	}
	return row
}
