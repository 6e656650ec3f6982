package study

import (
	"slices"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// Outline is all that must be known of a study to make a result of its samples.
type Outline struct {
	Scenario    string `json:"scenario"`
	Description string `json:"description"`
	// File and Sets are for the commands that replay a run.
	File  string        `json:"file"`
	Sets  []string      `json:"sets"`
	Seed  random.Seed   `json:"seed"`
	Seeds int64         `json:"seeds"`
	Vary  []Factor      `json:"vary"`
	MQSC  *mqsc.Account `json:"mqsc,omitempty"`
	// IfIdle has, for each cell and each part of its scenario, the failure if that is idle in every seed, or nil.
	IfIdle [][]*result.Failure `json:"if_idle"`
}

// Factor is a key, and the values that it takes.
type Factor struct {
	Key    string   `json:"key"`
	Values []string `json:"values"`
}

// Cells is how many combinations there are, or some number past MaxCells.
func (o *Outline) Cells() int64 {
	cells := int64(1)
	for _, factor := range o.Vary {
		cells = min(cells*int64(len(factor.Values)), MaxCells+1)
	}
	return cells
}

// Runs is how many runs there are. They are numbered seed by seed, so the cells advance together.
func (o *Outline) Runs() int64 { return o.Cells() * o.Seeds }

// CellOf is the cell of a run.
func (o *Outline) CellOf(run int64) int { return int(run % o.Cells()) }

// SeedOf is the seed of a run.
func (o *Outline) SeedOf(run int64) random.Seed { return o.Seed + random.Seed(run/o.Cells()) }

// Values are those of each factor in a cell. The last factor changes fastest.
func (o *Outline) Values(cell int) []string {
	values := make([]string, len(o.Vary))
	for i, factor := range slices.Backward(o.Vary) {
		values[i], cell = factor.Values[cell%len(factor.Values)], cell/len(factor.Values)
	}
	return values
}

// SetsOf are the arguments of the --set flags that give a cell.
func (o *Outline) SetsOf(cell int) []string {
	sets := slices.Clone(o.Sets)
	for i, value := range o.Values(cell) {
		sets = append(sets, o.Vary[i].Key+"="+value)
	}
	return sets
}
