package study

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/mqesim/mqesim/internal/parallel"
	"github.com/mqesim/mqesim/internal/shard"
	"github.com/mqesim/mqesim/scenarios"
)

// Work says which of a plan's runs to make, and how.
type Work struct {
	Shard shard.Shard
	// Jobs is how many runs go side by side; 0 is one for each core. It has no effect on the result.
	Jobs int
	// Finished, if set, is given each new sample, by several goroutines at once. An error ends the work.
	Finished func(*Sample) error
	// Progress, if set, is told how many of the runs that were left are done.
	Progress func(done, all int)
}

// Run makes those of the shard's runs that a tally lacks, and adds them to it. The tally must have no others.
func (p *Plan) Run(t *Tally, work Work) error {
	first, end := work.Shard.Block(p.Runs())
	had := &Tally{had: slices.Clone(t.had)}
	done, left := 0, int(end-first-t.count)
	defer scenarios.MakeRoom(p.cells[0].Topology, left)()
	var mutex sync.Mutex
	var failure error
	parallel.Do(int(end-first), work.Jobs, func(place int) bool {
		number := first + int64(place)
		if had.Has(number) {
			return true
		}
		sample, err := p.sample(number)
		if err == nil && work.Finished != nil {
			err = work.Finished(sample)
		}
		mutex.Lock()
		defer mutex.Unlock()
		if err == nil {
			err = t.Add(sample)
		}
		if done++; work.Progress != nil {
			work.Progress(done, left)
		}
		failure = cmp.Or(failure, err)
		return failure == nil
	})
	return failure
}

func (p *Plan) sample(number int64) (*Sample, error) {
	scenario, seed := p.cells[p.CellOf(number)], p.SeedOf(number)
	run, err := scenarios.Run(scenario, seed)
	if err != nil {
		return nil, fmt.Errorf("%s: cell %d, seed %d: %w", p.File, p.CellOf(number)+1, seed, err)
	}
	return sampleOf(number, run, scenario), nil
}
