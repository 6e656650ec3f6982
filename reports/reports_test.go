package reports_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
)

func TestReports(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Reports")
}

const network = `
qmgr = [
  { name = "Van", count = 3 }, { name = "Hub" }, { name = "Office" },
  { name = "Depot", count = 2 }, { name = "DepotOffice" },
]
flow = [{ name = "readings", from = "Van*", to = "Q@Office", count = 1 }]
`

// text shows made-up runs of the network, as if it lay in the file.
func text(file string, sets []string, runs ...result.Run) string {
	GinkgoHelper()
	scenario, err := spec.LoadFS(fstest.MapFS{file: {Data: []byte(network)}}, file, nil)
	Expect(err).NotTo(HaveOccurred())
	var out strings.Builder
	page := reports.NewPage(&out, false)
	reports.Runs{
		Result: &result.Result{Runs: runs}, Scenarios: []*spec.Scenario{scenario},
		SetsOf: func(*spec.Scenario) []string { return sets },
	}.Write(page)
	Expect(page.Flush()).To(Succeed())
	return out.String()
}

// passing has 10 messages on each of its paths.
func passing(seed uint64, paths ...string) result.Run {
	flow := result.Flow{Name: "readings"}
	for _, path := range paths {
		names := strings.Fields(path)
		flow.Routes = append(flow.Routes, result.Path{Path: names, Queue: "Q@" + names[len(names)-1], Count: 10})
		flow.Sent, flow.Accepted, flow.Delivered = flow.Sent+10, flow.Accepted+10, flow.Delivered+10
	}
	return result.Run{Seed: seed, Passed: true, Ended: result.Drained, SimSeconds: 130, Flows: []result.Flow{flow}}
}

func failing(seed uint64) result.Run {
	run := passing(seed)
	run.Passed = false
	run.Flows[0].Sent, run.Flows[0].Lost = 2, 2
	run.Flows[0].Examples = map[result.Check][]string{result.Lost: {"readings:Van1:1", "readings:Van2:1"}}
	run.Failures = []result.Failure{{Check: result.Lost, Flow: "readings", Detail: "2 of 2", Notes: []string{"Where.", "Why."}}}
	return run
}

var _ = Describe("The text of runs", func() {
	It("says what failed, where and why, and how to see it again", func() {
		Expect(text("fleet.toml", nil, failing(7))).To(Equal(`FAIL  fleet  seed 7
  lost  2 of 2
        Where.
        Why.
        For example: readings:Van1:1, readings:Van2:1
        mqesim run fleet.toml --seed 7
        mqesim explain fleet.toml --seed 7 --message readings:Van1:1

  flow       readings: 2 sent, 0 delivered, 2 lost
  ended      drained at 2m10s
`))
	})

	It("quotes the replay for a shell", func() {
		Expect(text("-it's $(x).toml", []string{"link.*.loss=2%", "seed=4"}, failing(1))).To(ContainSubstring(
			`mqesim run './-it'\''s $(x).toml' --seed 1 --set 'link.*.loss=2%' --set seed=4` + "\n"))
	})

	It("sums up passing seeds in ranges", func() {
		one, two := passing(1, "Van1 Office"), passing(2, "Van1 Office", "Hub Office")
		second := result.Milliseconds(time.Second)
		one.Flows[0].Latency = &result.Times{Mean: second, P50: second, P99: second, Max: second}
		two.Flows[0].Latency = &result.Times{Mean: 2 * second, P50: second, P99: 3 * second, Max: 4 * second}
		two.Flows[0].Reasons, two.Ended = result.Reasons{"queue_full": 4}, result.Stalled
		one.Queues = []result.Queue{{Queue: "Q@Van1", PeakDepth: 5}, {Queue: "Q@Van2", PeakDepth: 7}, {Queue: "Q@Hub"}}
		two.Queues = []result.Queue{{Queue: "Q@Van1", PeakDepth: 6}, {Queue: "Q@Office", PeakDepth: 2000}}
		Expect(text("fleet.toml", nil, one, two)).To(Equal(`PASS  fleet  seeds 1..2
  flow       readings: 10..20 sent, 10..20 delivered
    latency  mean 1s..2s, p50 1s, p99 1s..3s, max 1s..4s
    route    Van1 > Office: 10 to Q
    route    Hub > Office: 0..10 to Q
    reasons  queue_full for a while
  deepest    2,000 on Q@Office, 7 on Q@Van2
  ended      drained at 2m10s (1 seed), stalled at 2m10s (1 seed)

Scenarios: 1 passed. Runs: 2 passed.
`))
	})

	It("tells of the first few failing seeds, and lists the rest", func() {
		runs := []result.Run{failing(1), failing(2), failing(3), failing(4)}
		for seed := uint64(5); seed < 100; seed += 2 {
			runs = append(runs, passing(seed), failing(seed+1))
		}
		shown := text("fleet.toml", nil, runs...)
		Expect(shown).To(HavePrefix("PASS  fleet  48 of 100 seeds\n"))
		Expect(strings.Count(shown, "mqesim run")).To(Equal(3))
		Expect(shown).To(MatchRegexp(`FAIL  fleet  52 of 100 seeds: 1\.\.4, 6, 8, .*, 42, and 29 more\n`))
		Expect(shown).To(HaveSuffix("Scenarios: 0 passed, 1 failed. Runs: 48 passed, 52 failed.\n"))
	})

	It("points out a fault that hit nothing", func() {
		run := passing(1)
		run.Faults = []result.Fault{{Name: "outage", Kind: "partition", Fired: 1, Hits: 1200}, {Kind: "reset", At: "a.toml:9", Fired: 2}}
		Expect(text("fleet.toml", nil, run)).To(ContainSubstring(`
  fault      outage (partition): fired 1, hits 1,200
  fault      reset (a.toml:9): fired 2, but hit nothing
`))
	})

	DescribeTable("folds routes, and claims no more than is so",
		func(paths []string, routes ...string) {
			var shown []string
			for line := range strings.Lines(text("fleet.toml", nil, passing(1, paths...))) {
				if route, found := strings.CutPrefix(line, "    route"); found {
					shown = append(shown, strings.TrimSpace(route))
				}
			}
			Expect(shown).To(Equal(routes))
		},
		Entry("for a whole fleet", []string{"Van1 Hub Office", "Van2 Hub Office", "Van3 Hub Office"},
			"Van* > Hub > Office: 30 to Q"),
		Entry("where one member goes another way", []string{"Van1 Office", "Van2 Hub Office", "Van3 Hub Office"},
			"Van* (2 of 3) > Hub > Office: 20 to Q", "Van1 > Office: 10 to Q"),
		Entry("where the pattern would match an outsider", []string{"Hub Depot1", "Hub Depot2", "Hub DepotOffice"},
			"Hub > Depot1..Depot2: 20 to Q", "Hub > DepotOffice: 10 to Q"),
		Entry("where not every pair met", []string{"Van1 Hub Van2", "Van2 Hub Van3", "Van3 Hub Van1"},
			"Van* > Hub > Van*: 30 to Q, by 3 routes"),
	)

	It("cuts a long list of routes short", func() {
		var paths []string
		for i := range 50 {
			paths = append(paths, fmt.Sprintf("Shop%d Office", i))
		}
		shown := text("fleet.toml", nil, passing(1, paths...))
		Expect(strings.Count(shown, " > ")).To(Equal(6))
		Expect(shown).To(ContainSubstring("and others"))
	})
})

var _ = DescribeTable("A page passes on no control character but its own",
	func(colour bool, want string) {
		var out strings.Builder
		page := reports.NewPage(&out, colour)
		page.Line(reports.Bad("a%s", "\x1b[2J"), reports.Plain("%s", "\r\n\u009b\u202e\xffé"))
		Expect(page.Flush()).To(Succeed())
		Expect(strings.ReplaceAll(out.String(), "\ufffd", "?")).To(Equal(want))
	},
	Entry("in plain text", false, "a?[2J?????é\n"),
	Entry("in colour", true, "\x1b[1;31ma?[2J\x1b[0m?????é\n"),
)
