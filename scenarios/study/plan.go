// Package study runs every combination of some values over the same seeds, and says how sure the
// figures are.
//
// A Plan numbers the runs (plan.go). Each gives a Sample (sample.go), and a Tally adds those up as
// whole numbers (tally.go). So the Result does not depend on their order, or on where they were made:
// now, before an interruption, or in a Part from another machine (part.go).
package study

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/shard"
	"github.com/mqesim/mqesim/internal/snapshot"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/verdict"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// DefaultSeeds is how many seeds a study runs unless it is told otherwise.
const DefaultSeeds = 30

// MaxCells is the most combinations that a study may have.
const MaxCells = 1000

// Options change what a scenario's [study] table says.
type Options struct {
	// Sets are the arguments of --set flags.
	Sets []string
	// Vary are added to the table's, or take the place of those with the same key.
	Vary []spec.Factor
	// Seed, if not nil, is the first.
	Seed  *random.Seed
	Seeds int
}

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

// Plan is a study that is ready to run.
type Plan struct {
	Outline
	Identity shard.Identity
	cells    []*spec.Scenario
}

// Load reads a scenario, and reads it again for each cell, so that no mistake waits to be found.
func Load(files fs.FS, path string, options Options) (*Plan, error) {
	files = snapshot.Of(files)
	base, err := spec.LoadSet(files, path, options.Sets)
	if err != nil {
		return nil, err
	}
	p := &Plan{Outline: Outline{
		Scenario: base.Name, Description: base.Description, File: base.File, Sets: options.Sets, Vary: []Factor{},
		Seed: *cmp.Or(options.Seed, &base.Seed), Seeds: cmp.Or(int64(options.Seeds), base.Study.Seeds, DefaultSeeds),
	}}
	if err := p.Seed.CheckRun(p.Seeds); err != nil {
		return nil, err
	}
	factors := combine(base.Study.Vary, options.Vary)
	if err := p.adopt(factors); err != nil {
		return nil, err
	}
	if err := p.loadCells(files, factors); err != nil {
		return nil, err
	}
	return p, p.identify(files)
}

// identify goes through every cell, since a varied value may name a file that no other reads.
func (p *Plan) identify(files fs.FS) (err error) {
	cells := make([]shard.Identity, p.Cells())
	for cell := range cells {
		if cells[cell], err = spec.Identify(files, p.File, p.SetsOf(cell)); err != nil {
			return err
		}
	}
	p.Identity = shard.Identify(shard.Study, cells, p.Seed, p.Seeds, p.Vary)
	return nil
}

func combine(factors, more []spec.Factor) []spec.Factor {
	factors = slices.Clone(factors)
	for _, factor := range more {
		if place := slices.IndexFunc(factors, func(f spec.Factor) bool { return f.Key == factor.Key }); place >= 0 {
			factors[place] = factor
		} else {
			factors = append(factors, factor)
		}
	}
	return factors
}

func (p *Plan) adopt(factors []spec.Factor) error {
	var report source.Report
	for _, factor := range factors {
		for _, set := range p.Sets {
			if key, value, _ := strings.Cut(set, "="); strings.TrimSpace(key) == factor.Key {
				report.Add(source.Position{File: tomlfile.Flag(set)}, "that key is varied (%v); to fix it at one value, write --vary %s=%s", factor.At, factor.Key, value)
			}
		}
		if p.Vary = append(p.Vary, Factor{factor.Key, factor.Values}); p.Cells() > MaxCells {
			report.Add(factor.At, "%s makes more combinations than the limit of %s", source.Quote(factor.Key), units.FormatCount(MaxCells))
			return report.Err()
		}
	}
	if p.Runs() > spec.MaxStudyRuns {
		report.Add(source.Position{File: p.File}, "%s of %s each are past the limit of %s",
			units.Counted(p.Cells(), "cell"), units.Counted(p.Seeds, "seed"), units.Counted(spec.MaxStudyRuns, "run"))
	}
	return report.Err()
}

func (p *Plan) loadCells(files fs.FS, factors []spec.Factor) error {
	var report source.Report
	for cell := range int(p.Cells()) {
		scenario, err := spec.LoadSet(files, p.File, p.SetsOf(cell))
		if err != nil {
			p.blame(&report, err, cell, factors)
			continue
		}
		p.cells, p.MQSC = append(p.cells, scenario), mqsc.Merge(p.MQSC, scenario.Account())
		p.IfIdle = append(p.IfIdle, verdict.IfIdle(scenario, p.Seeds))
	}
	return report.Err()
}

// blame reports a mistake in a varied key or value at the line that varies it.
func (p *Plan) blame(report *source.Report, err error, cell int, factors []spec.Factor) {
	sets := p.SetsOf(cell)[len(p.Sets):]
	problems, _ := errors.AsType[source.Problems](err)
	for _, problem := range problems {
		if place := slices.IndexFunc(sets, func(set string) bool { return tomlfile.Flag(set) == problem.File }); place >= 0 {
			report.Add(factors[place].At, "%s: %s", factors[place].Key, problem.Message)
		} else {
			report.Add(problem.Position, "%s (with %s)", problem.Message, strings.Join(sets, ", "))
		}
	}
}

// AddFactor adds to Vary the argument of a --vary flag: KEY=VALUE,VALUE.
func (o *Options) AddFactor(text string) error {
	factor, err := parseFactor(text)
	if err == nil && slices.ContainsFunc(o.Vary, func(f spec.Factor) bool { return f.Key == factor.Key }) {
		err = fmt.Errorf("%s is varied twice; give all its values at once, with commas", source.Quote(factor.Key))
	}
	o.Vary = append(o.Vary, factor)
	return err
}

func parseFactor(text string) (spec.Factor, error) {
	key, values, found := strings.Cut(text, "=")
	factor := spec.Factor{Key: strings.TrimSpace(key), At: source.Position{File: "--vary " + text}}
	if !found {
		return factor, errors.New("write TABLE.NAME.KEY=VALUE,VALUE, as in link.radio.loss=0%,2%,10%")
	}
	for value := range strings.SplitSeq(values, ",") {
		factor.Values = append(factor.Values, strings.TrimSpace(value))
	}
	if err := factor.Check(); err != nil {
		return factor, fmt.Errorf("%s %w", source.Quote(factor.Key), err)
	}
	return factor, nil
}
