package study

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/scenarios/spec"
)

// Part is one shard's runs, with all that is needed to merge them.
type Part struct {
	Outline Outline   `json:"outline"`
	Samples []*Sample `json:"samples"`
}

// Part is the samples that the tally has kept.
func (t *Tally) Part() *Part {
	slices.SortFunc(t.samples, func(a, b *Sample) int { return cmp.Compare(a.Run, b.Run) })
	return &Part{*t.Outline, t.samples}
}

// Failed is how many of the part's runs failed.
func (p *Part) Failed() (count int64) {
	for _, sample := range p.Samples {
		if len(sample.Failed) > 0 {
			count++
		}
	}
	return count
}

// Merger joins the parts of one study. The zero Merger has none.
type Merger struct {
	// Keep has the samples kept for the result.
	Keep  bool
	tally *Tally
}

// Add takes a part. Its error completes a sentence that begins with the part's name.
func (m *Merger) Add(p *Part) error {
	if o := &p.Outline; m.tally == nil {
		if o.Seeds < 1 || o.Seeds > spec.MaxStudyRuns || o.Cells() < 1 || o.Cells() != int64(len(o.IfIdle)) || o.Runs() > spec.MaxStudyRuns {
			return errors.New("does not describe a study")
		}
		m.tally = NewTally(new(*o))
		m.tally.Keep = m.Keep
	}
	for _, sample := range p.Samples {
		if err := m.tally.Add(sample); err != nil {
			return fmt.Errorf("has %w", err)
		}
	}
	return nil
}

// Result is that of the whole study, once a part has been added.
func (m *Merger) Result() (*Result, error) {
	if t := m.tally; t.count != t.Runs() {
		return nil, fmt.Errorf("the parts have only %d of the study's %d runs", t.count, t.Runs())
	}
	return m.tally.Result(), nil
}
