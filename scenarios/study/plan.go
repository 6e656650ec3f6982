// Package study runs every combination of some values over the same seeds, and says how sure the
// figures are.
//
// A Plan numbers the runs (plan.go, outline.go). Each gives a Sample (sample.go), and a Tally adds those up as
// whole numbers (tally.go). So the Result does not depend on their order, or on where they were made:
// now, before an interruption, or in a Part from another machine (part.go).
package study

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/shard"
	"github.com/mqesim/mqesim/internal/snapshot"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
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
	if err := p.MQSC.Unfilled().Err(); err != nil {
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
		scenario, err := p.loadCell(files, cell)
		if err != nil {
			p.blame(&report, err, cell, factors)
			continue
		}
		p.cells, p.MQSC = append(p.cells, scenario), mqsc.Merge(p.MQSC, scenario.Account())
		p.IfIdle = append(p.IfIdle, verdict.IfIdle(scenario, p.Seeds))
	}
	return report.Err()
}

// loadCell refuses a varied key that another hides, since its cells would not be what they are called.
func (p *Plan) loadCell(files fs.FS, cell int) (*spec.Scenario, error) {
	sets := p.SetsOf(cell)
	return tomlfile.WithOverrides(sets, func(overrides *tomlfile.Overrides) (*spec.Scenario, error) {
		scenario, err := spec.LoadFS(files, p.File, overrides)
		var report source.Report
		for _, set := range sets[len(p.Sets):] {
			if by, replaced := overrides.Replaced(set); replaced {
				key, _, _ := strings.Cut(strings.TrimPrefix(by.File, tomlfile.Flag("")), "=")
				report.Add(source.Position{File: tomlfile.Flag(set)}, "it has no effect, because %s is varied after it", key)
			}
		}
		return scenario, cmp.Or(err, report.Err())
	})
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
