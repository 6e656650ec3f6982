package study

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// Result is what a study found, in the shape of its JSON.
type Result struct {
	Format   int           `json:"format"`
	Scenario string        `json:"scenario"`
	Passed   bool          `json:"passed"`
	Seed     random.Seed   `json:"seed"`
	Vary     []Factor      `json:"vary"`
	Cells    []Cell        `json:"cells"`
	MQSC     *mqsc.Account `json:"mqsc,omitempty"`

	Outline *Outline `json:"-"`
	// Samples are by cell and then by seed, if they were kept.
	Samples []*Sample `json:"-"`
}

// Cell is one combination of values, over all the seeds.
type Cell struct {
	Set           map[string]string `json:"set"`
	Seeds         int64             `json:"seeds"`
	Passed        int64             `json:"passed"`
	FailureChance Chance            `json:"failure_chance"`
	FailingSeeds  []random.Seed     `json:"failing_seeds"`
	// FailedChecks counts the seeds in which each check did not hold.
	FailedChecks map[result.Check]int64 `json:"failed_checks"`
	// Failures are those of the cell as a whole.
	Failures []result.Failure `json:"failures"`
	Flows    []Measures       `json:"flows"`
	Queues   []Measures       `json:"queues"`
	QMgrs    []Measures       `json:"qmgrs"`
	Links    []Measures       `json:"links"`
}

// Measures are one subject's figures, with times in milliseconds.
type Measures struct {
	Name    string                     `json:"name"`
	Metrics map[result.Check]*Estimate `json:"metrics"`
	// Differences are from the first cell, seed by seed.
	Differences map[result.Check]*Estimate `json:"differences"`
}

// Sound reports whether nothing failed in the cell.
func (c *Cell) Sound() bool { return c.Passed == c.Seeds && len(c.Failures) == 0 }

// Of is the cell's subjects of one kind.
func (c *Cell) Of(kind Kind) *[]Measures {
	return map[Kind]*[]Measures{Flow: &c.Flows, Queue: &c.Queues, QMgr: &c.QMgrs, Link: &c.Links}[kind]
}

// Result needs the sample of every run.
func (t *Tally) Result() *Result {
	if t.count != t.Runs() {
		panic("study: a result of too few runs")
	}
	r := &Result{Format: result.Format, Scenario: t.Scenario, Passed: true, Seed: t.Seed, Vary: t.Vary, MQSC: t.MQSC, Outline: t.Outline, Samples: t.samples}
	for cell := range t.cells {
		r.Cells = append(r.Cells, t.cell(cell))
		r.Passed = r.Passed && r.Cells[cell].Sound()
	}
	slices.SortFunc(r.Samples, func(a, b *Sample) int {
		return cmp.Or(cmp.Compare(t.CellOf(a.Run), t.CellOf(b.Run)), cmp.Compare(a.Run, b.Run))
	})
	return r
}

func (t *Tally) cell(place int) Cell {
	tally := &t.cells[place]
	failing := int64(len(tally.failing))
	c := Cell{
		Set: map[string]string{}, Seeds: t.Seeds, Passed: t.Seeds - failing, FailureChance: chanceOf(failing, t.Seeds),
		FailingSeeds: []random.Seed{}, FailedChecks: tally.failed, Failures: []result.Failure{},
		Flows: []Measures{}, Queues: []Measures{}, QMgrs: []Measures{}, Links: []Measures{},
	}
	for i, value := range t.Values(place) {
		c.Set[t.Vary[i].Key] = value
	}
	for _, run := range slices.Sorted(slices.Values(tally.failing)) {
		c.FailingSeeds = append(c.FailingSeeds, t.SeedOf(run))
	}
	for part, failure := range t.IfIdle[place] {
		if failure != nil && !tally.active[part] {
			c.Failures = append(c.Failures, *failure)
		}
	}
	others := slices.SortedFunc(maps.Keys(tally.figures), func(a, b Subject) int { return cmp.Compare(a.Name, b.Name) })
	for _, subject := range slices.Concat(tally.flows, slices.DeleteFunc(others, func(s Subject) bool { return s.Kind == Flow })) {
		m := Measures{subject.Name, t.estimates(subject, tally.figures), map[result.Check]*Estimate{}}
		if place > 0 && (subject.Kind != Flow || t.cells[0].figures[subject] != nil) {
			m.Differences = t.estimates(subject, tally.differences)
		}
		list := c.Of(subject.Kind)
		*list = append(*list, m)
	}
	return c
}

func (t *Tally) estimates(subject Subject, sums map[Subject][]moments) map[result.Check]*Estimate {
	all := map[result.Check]*Estimate{}
	for i, check := range subject.Kind.Checks() {
		if m := &sums[subject][i]; IsTime(check) {
			all[check] = m.estimate(m.n, int64(time.Millisecond))
		} else {
			all[check] = m.estimate(t.Seeds, 1)
		}
	}
	return all
}
