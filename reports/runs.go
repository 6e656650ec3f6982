package reports

import (
	"fmt"
	"io"
	"slices"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies/mqsc"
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
	uses := map[string]int{}
	for _, scenario := range r.Scenarios {
		uses[scenario.Name]++
	}
	var scenarios, runs score
	for _, s := range r.Standings() {
		p := part{Standing: s, page: page, setsOf: r.SetsOf, title: s.Scenario.Name}
		if uses[p.title] > 1 {
			p.title = s.Scenario.File
		}
		p.write(len(r.Result.Runs) > 1)
		scenarios.add(s.Passed())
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
	Standing
	page   *Page
	setsOf func(*spec.Scenario) []string
	title  string
}

func (p part) write(more bool) {
	blocks := p.blocks()
	for i, b := range blocks {
		if p.writeBlock(b); i == len(blocks)-1 {
			writeCaveats(p.page, "  ", p.Scenario.Account())
		}
		if more || i < len(blocks)-1 {
			p.page.Line()
		}
	}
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
func (p part) blocks() (blocks []block) {
	good, bad, overSeeds := p.passing, p.Failed, p.OverSeeds
	switch {
	case len(overSeeds) > 0 && len(p.Runs) == 1:
		return []block{{false, p.allSeeds(), slices.Concat(p.Runs[0].Failures, overSeeds), p.Runs, slices.Concat(good, bad)}}
	case len(overSeeds) > 0:
		blocks = append(blocks, block{false, p.allSeeds(), overSeeds, p.Runs, good})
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
	if len(bad) > 0 && len(p.Runs) > 1 {
		blocks = append(blocks, block{seeds: p.share(bad) + ": " + seedList(seedsOf(bad))})
	}
	return blocks
}

func (p part) writeBlock(b block) {
	word := Bad("FAIL")
	if b.passed {
		word = Good("PASS")
	}
	if p.Runs[0].Real {
		b.seeds += "  real"
	}
	p.page.Line(word, Plain("  %s  %s", p.title, b.seeds))
	if len(b.failures) > 0 {
		again := []string{fmt.Sprintf("To see it again, run the same Go code with seed %d.", b.replayed[0].Seed)}
		if p.Runs[0].Real {
			again = []string{"A real run never repeats exactly. Without --real, the same seed gives the same faults in the simulator."}
		} else if !p.Scenario.InGo {
			again = replays(p.Scenario.File, b.replayed, p.setsOf(p.Scenario))
		}
		writeFailures(p.page, b.failures, b.replayed[0].Flows, again...)
		if len(b.runs) > 0 {
			p.page.Line()
		}
	}
	if len(b.runs) > 0 {
		figures{p.page, newFleets(p.Scenario.Topology), b.runs}.write()
	}
}

func (p part) allSeeds() string {
	if len(p.Runs) == 1 {
		return fmt.Sprintf("seed %d", p.Runs[0].Seed)
	}
	return fmt.Sprintf("seeds %d..%d", p.Runs[0].Seed, p.Runs[len(p.Runs)-1].Seed)
}

func (p part) share(some []*result.Run) string {
	return units.FormatCount(int64(len(some))) + " of " + units.Counted(int64(len(p.Runs)), "seed")
}

func seedsOf(runs []*result.Run) []uint64 {
	seeds := make([]uint64, len(runs))
	for i, run := range runs {
		seeds[i] = run.Seed
	}
	return seeds
}

// WriteJSON writes the result, with what its runs leave out of IBM MQ's scripts if there were any.
func (r Runs) WriteJSON(to io.Writer) error {
	accounts := make([]*mqsc.Account, len(r.Scenarios))
	for i, scenario := range r.Scenarios {
		accounts[i] = scenario.Account()
	}
	account := mqsc.Merge(accounts...)
	if account == nil {
		return JSON(to, r.Result) // The encoder would study an account's types even for a nil.
	}
	return JSON(to, struct {
		*result.Result
		MQSC *mqsc.Account `json:"mqsc"`
	}{r.Result, account})
}
