package reports

import (
	"fmt"
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/verdict"
)

// How much is told of a scenario's failing seeds.
const (
	failedRunsShown  = 3
	failedSeedsShown = 20
)

// Runs is the text of what scenarios.RunAll found.
type Runs struct {
	Result *result.Result
	// Scenarios are those that were run, in order.
	Scenarios []*spec.Scenario
	// SetsOf gives the --set flags that a replay of a scenario needs.
	SetsOf func(*spec.Scenario) []string
}

// Write writes each scenario's part and, after several runs, the totals.
func (r Runs) Write(page *Page) {
	seeds := len(r.Result.Runs) / len(r.Scenarios)
	uses := map[string]int{}
	for _, scenario := range r.Scenarios {
		uses[scenario.Name]++
	}
	var scenarios, runs score
	for i, scenario := range r.Scenarios {
		p := part{page: page, scenario: scenario, setsOf: r.SetsOf, title: scenario.Name, runs: r.Result.Runs[i*seeds : (i+1)*seeds]}
		if uses[scenario.Name] > 1 {
			p.title = scenario.File
		}
		scenarios.add(p.write(len(r.Result.Runs) > 1))
	}
	for i := range r.Result.Runs {
		runs.add(r.Result.Runs[i].Passed)
	}
	if len(r.Result.Runs) > 1 {
		page.Line(Plain("Scenarios: "), scenarios.span(), Plain(". Runs: "), runs.span(), Plain("."))
	}
}

type score struct{ passed, failed int64 }

func (s *score) add(passed bool) {
	if passed {
		s.passed++
	} else {
		s.failed++
	}
}

func (s *score) span() Span {
	if s.failed == 0 {
		return Good("%s passed", units.FormatCount(s.passed))
	}
	return Bad("%s passed, %s failed", units.FormatCount(s.passed), units.FormatCount(s.failed))
}

// part tells of one scenario.
type part struct {
	page     *Page
	scenario *spec.Scenario
	setsOf   func(*spec.Scenario) []string
	title    string
	runs     []result.Run
}

func (p part) write(more bool) (passed bool) {
	var good, bad []*result.Run
	for i := range p.runs {
		if run := &p.runs[i]; run.Passed {
			good = append(good, run)
		} else {
			bad = append(bad, run)
		}
	}
	// The result names the scenario of such a failure, but two scenarios may have one name.
	overSeeds := verdict.OverSeeds(p.scenario, p.runs)
	blocks := p.blocks(good, bad, overSeeds)
	for i, b := range blocks {
		if p.writeBlock(b); i == len(blocks)-1 {
			writeCaveats(p.page, "  ", p.scenario.Account())
		}
		if more || i < len(blocks)-1 {
			p.page.Line()
		}
	}
	return len(bad) == 0 && len(overSeeds) == 0
}

// block is a verdict, and what stands under it.
type block struct {
	passed   bool
	seeds    string
	failures []result.Failure
	// replayed are the runs that show the failures.
	replayed []result.Run
	// runs are those whose figures are given.
	runs []*result.Run
}

// blocks puts what passed first, so that the failures are still on the screen at the end.
func (p part) blocks(good, bad []*result.Run, overSeeds []result.Failure) (blocks []block) {
	switch {
	case len(overSeeds) > 0 && len(p.runs) == 1:
		return []block{{false, p.allSeeds(), slices.Concat(p.runs[0].Failures, overSeeds), p.runs, slices.Concat(good, bad)}}
	case len(overSeeds) > 0:
		blocks = append(blocks, block{false, p.allSeeds(), overSeeds, p.runs, good})
	case len(bad) == 0:
		blocks = append(blocks, block{passed: true, seeds: p.allSeeds(), runs: good})
	case len(good) > 0:
		blocks = append(blocks, block{passed: true, seeds: p.share(good), runs: good})
	}
	for i, run := range bad[:min(len(bad), failedRunsShown)] {
		b := block{seeds: fmt.Sprintf("seed %d", run.Seed), failures: run.Failures, replayed: []result.Run{*run}}
		if i == 0 {
			b.runs = bad[:1]
		}
		blocks = append(blocks, b)
	}
	if len(bad) > 0 && len(p.runs) > 1 {
		blocks = append(blocks, block{seeds: p.share(bad) + ": " + seedList(seedsOf(bad))})
	}
	return blocks
}

func (p part) writeBlock(b block) {
	word := Bad("FAIL")
	if b.passed {
		word = Good("PASS")
	}
	if p.runs[0].Real {
		b.seeds += "  real"
	}
	p.page.Line(word, Plain("  %s  %s", p.title, b.seeds))
	if len(b.failures) > 0 {
		again := []string{fmt.Sprintf("To see it again, run the same Go code with seed %d.", b.replayed[0].Seed)}
		if p.runs[0].Real {
			again = []string{"A real run never repeats exactly. Without --real, the same seed gives the same faults in the simulator."}
		} else if !p.scenario.InGo {
			again = replays(p.scenario.File, b.replayed, p.setsOf(p.scenario))
		}
		writeFailures(p.page, b.failures, b.replayed[0].Flows, again...)
		if len(b.runs) > 0 {
			p.page.Line()
		}
	}
	if len(b.runs) > 0 {
		figures{p.page, newFleets(p.scenario.Topology), b.runs}.write()
	}
}

func (p part) allSeeds() string {
	if len(p.runs) == 1 {
		return fmt.Sprintf("seed %d", p.runs[0].Seed)
	}
	return fmt.Sprintf("seeds %d..%d", p.runs[0].Seed, p.runs[len(p.runs)-1].Seed)
}

func (p part) share(some []*result.Run) string {
	return units.FormatCount(int64(len(some))) + " of " + units.Counted(int64(len(p.runs)), "seed")
}

// seedList writes seeds that follow each other as a range.
func seedList[Seed ~uint64](seeds []Seed) string {
	var items []string
	for len(seeds) > 0 && len(items) < failedSeedsShown {
		length := 1
		for length < len(seeds) && seeds[length] == seeds[0]+Seed(length) {
			length++
		}
		item := fmt.Sprint(seeds[0])
		if length > 1 {
			item += fmt.Sprintf("..%d", seeds[length-1])
		}
		items, seeds = append(items, item), seeds[length:]
	}
	if len(seeds) > 0 {
		items = append(items, "and "+units.FormatCount(int64(len(seeds)))+" more")
	}
	return list(items)
}

func seedsOf(runs []*result.Run) []uint64 {
	seeds := make([]uint64, len(runs))
	for i, run := range runs {
		seeds[i] = run.Seed
	}
	return seeds
}

// Pace says how fast the runs went by the wall clock, which no result may depend on.
func Pace(all *result.Result, elapsed time.Duration) string {
	var messages int64
	for i := range all.Runs {
		for _, flow := range all.Runs[i].Flows {
			messages += flow.Sent
		}
	}
	rate := int64(float64(messages) / max(elapsed, time.Microsecond).Seconds())
	return fmt.Sprintf("Simulated %s in %s (%s a second).", units.Counted(messages, "message"), units.FormatDuration(elapsed), units.FormatCount(rate))
}
