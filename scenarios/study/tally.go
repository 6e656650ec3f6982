package study

import (
	"errors"
	"math/big"
	"slices"

	"github.com/mqesim/mqesim/scenarios/result"
)

// Tally adds up samples, in any order. It keeps one bit for each run, and the seeds that failed.
type Tally struct {
	*Outline
	// Keep has the samples themselves kept too.
	Keep bool

	samples []*Sample
	had     []uint64
	count   int64
	cells   []cellTally
	// unpaired are the samples of each seed that still lacks some cell.
	unpaired map[int64][]*Sample
	scratch  big.Int
}

type cellTally struct {
	failing []int64 // runs
	failed  map[result.Check]int64
	active  []bool
	flows   []Subject
	// figures are the cell's own, and differences are from the first cell's with the same seed.
	figures, differences map[Subject][]moments
}

// NewTally has no samples yet.
func NewTally(o *Outline) *Tally {
	t := &Tally{Outline: o, had: make([]uint64, o.Runs()/64+1), cells: make([]cellTally, o.Cells()), unpaired: map[int64][]*Sample{}}
	for cell := range t.cells {
		t.cells[cell] = cellTally{
			failed: map[result.Check]int64{}, active: make([]bool, len(o.IfIdle[cell])),
			figures: map[Subject][]moments{}, differences: map[Subject][]moments{},
		}
	}
	return t
}

// Has reports whether a run's sample has been added.
func (t *Tally) Has(run int64) bool { return t.had[run/64]>>(run%64)&1 != 0 }

// Count is how many samples have been added.
func (t *Tally) Count() int64 { return t.count }

var errStranger = errors.New("a run that is repeated, or is not of this study")

func (t *Tally) fits(s *Sample) bool {
	return s != nil && 0 <= s.Run && s.Run < t.Runs() && !t.Has(s.Run) && len(s.Active) == len(t.IfIdle[t.CellOf(s.Run)]) &&
		len(s.Readings) > 0 && !slices.ContainsFunc(s.Readings, func(r Reading) bool { return len(r.Figures) != len(r.Kind.Checks()) || r.Figures == nil })
}

// Add refuses a sample that it has had, or that cannot be of this study.
func (t *Tally) Add(s *Sample) error {
	if !t.fits(s) {
		return errStranger
	}
	t.had[s.Run/64] |= 1 << (s.Run % 64)
	if t.count++; t.Keep {
		t.samples = append(t.samples, s)
	}
	c := &t.cells[t.CellOf(s.Run)]
	if len(s.Failed) > 0 {
		c.failing = append(c.failing, s.Run)
	}
	for _, check := range s.Failed {
		c.failed[check]++
	}
	for place, active := range s.Active {
		c.active[place] = c.active[place] || active
	}
	for _, r := range s.Readings {
		if r.Kind == Flow && c.figures[r.Subject] == nil {
			c.flows = append(c.flows, r.Subject)
		}
		t.accumulate(c.figures, r, nil)
	}
	t.pair(s)
	return nil
}

// accumulate adds a reading's figures, less those of a baseline if there is one.
func (t *Tally) accumulate(sums map[Subject][]moments, r Reading, baseline []int64) {
	if sums[r.Subject] == nil {
		sums[r.Subject] = make([]moments, len(r.Figures))
	}
	all := sums[r.Subject]
	for i, figure := range r.Figures {
		switch {
		case figure == Absent:
		case baseline == nil:
			all[i].add(figure, &t.scratch)
		case baseline[i] != Absent:
			all[i].add(figure-baseline[i], &t.scratch)
		}
	}
}

func (t *Tally) pair(s *Sample) {
	seed := s.Run / t.Cells()
	t.unpaired[seed] = append(t.unpaired[seed], s)
	group := t.unpaired[seed]
	if len(group) < len(t.cells) {
		return
	}
	delete(t.unpaired, seed)
	first := group[slices.IndexFunc(group, func(s *Sample) bool { return t.CellOf(s.Run) == 0 })]
	for _, other := range group {
		if other != first {
			t.compare(first, other)
		}
	}
}

func (t *Tally) compare(first, other *Sample) {
	sums, baselines := t.cells[t.CellOf(other.Run)].differences, make(map[Subject][]int64, len(first.Readings))
	for _, r := range first.Readings {
		baselines[r.Subject] = r.Figures
	}
	for _, r := range other.Readings {
		if baselines[r.Subject] == nil {
			baselines[r.Subject] = Unused(r.Subject).Figures
		}
		t.accumulate(sums, r, baselines[r.Subject])
		delete(baselines, r.Subject)
	}
	for subject, baseline := range baselines {
		t.accumulate(sums, Unused(subject), baseline)
	}
}
