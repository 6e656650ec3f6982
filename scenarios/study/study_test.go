package study_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"sync"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/shard"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/study"
)

func TestStudy(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "study")
}

// served never queues, so the mean time until a message is handled is that of its service.
const served = `qmgr = [{ name = "A", storage = "memory", queues = [{ name = "Q" }] }]
flow = [{ name = "f", from = "A", to = "Q", count = 3, every = "10s" }]
consumer = [{ name = "c", queue = "Q", service_time = "0s..1s" }]
`

// lossy fails in some seeds of some cells.
const lossy = `qmgr = [
  { name = "Van", count = 3, connections = [{ name = "B", adapter = "udp" }], queues = [{ name = "Q", type = "remote", qmgr = "B", mode = "async" }] },
  { name = "B", queues = [{ name = "Q" }] },
]
link = [{ name = "radio", between = ["Van*", "B"], latency = "50ms" }]
flow = [{ name = "f", from = "Van*", to = "Q@B", count = 10, arrivals = "poisson" }]
expect = [{ latency_max = "< 1500ms" }]
[study]
seeds = 12
vary = { "link.radio.loss" = ["0%", "20%"], "qmgr.Van.count" = [1, 2, 3] }
`

func filesOf(text string) fstest.MapFS { return fstest.MapFS{"s.toml": {Data: []byte(text)}} }

// fleeting has files that are empty once they have been opened, as a pipe is.
type fleeting fstest.MapFS

func (f fleeting) Open(path string) (fs.File, error) {
	defer func() { f[path] = &fstest.MapFile{} }()
	return fstest.MapFS(f).Open(path)
}

func load(text string, options study.Options) *study.Plan {
	GinkgoHelper()
	plan, err := study.Load(filesOf(text), "s.toml", options)
	Expect(err).NotTo(HaveOccurred())
	return plan
}

func tallied(plan *study.Plan, work study.Work) *study.Tally {
	GinkgoHelper()
	tally := study.NewTally(&plan.Outline)
	tally.Keep = true
	Expect(plan.Run(tally, work)).To(Succeed())
	return tally
}

func conduct(text string) *study.Result {
	GinkgoHelper()
	return tallied(load(text, study.Options{}), study.Work{}).Result()
}

func jsonOf(value any) string {
	GinkgoHelper()
	text, err := json.Marshal(value)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

var lossyResult = sync.OnceValue(func() *study.Result { return conduct(lossy) })

var _ = Describe("A study's intervals", func() {
	It("cover what theory gives about 95 times in 100", func() {
		const studies, seeds = 1000, 6
		// The greatest of three services that are even over a second is under 0.9 s with a chance of 0.9³.
		const mean, difference, failure = 500, 1000, 1 - 0.729
		plan := load(served+`expect = [{ handled_max = "< 900ms" }]
study = { vary = { "consumer.c.service_time" = ["0s..1s", "0s..3s"] } }`, study.Options{Seeds: studies * seeds})
		samples, outline := tallied(plan, study.Work{}).Part().Samples, plan.Outline
		outline.Seeds = seeds
		var means, differences, chances float64
		covers := func(count *float64, low, high, truth float64) {
			if low <= truth && truth <= high {
				*count += 100.0 / studies
			}
		}
		for some := range slices.Chunk(samples, 2*seeds) {
			tally := study.NewTally(&outline)
			for _, sample := range some {
				sample.Run %= 2 * seeds
				Expect(tally.Add(sample)).To(Succeed())
			}
			cells := tally.Result().Cells
			first, paired := cells[0].Flows[0].Metrics[result.HandledMean], cells[1].Flows[0].Differences[result.HandledMean]
			covers(&means, *first.Low, *first.High, mean)
			covers(&differences, *paired.Low, *paired.High, difference)
			covers(&chances, cells[0].FailureChance.Low, cells[0].FailureChance.High, failure)
		}
		AddReportEntry("covered, in 100", fmt.Sprintf("%.1f means, %.1f differences, %.1f chances", means, differences, chances))
		// Three standard errors of a thousand studies are 2 in 100. An exact interval errs on the safe side.
		Expect([]float64{means, differences}).To(HaveEach(BeNumerically("~", 95, 2)))
		Expect(chances).To(And(BeNumerically(">=", 95), BeNumerically("<", 100)))
	})

	It("are those of the textbook, over the runs that the run command would make", func() {
		cell := lossyResult().Cells[4]
		Expect(cell.Set).To(Equal(map[string]string{"link.radio.loss": "20%", "qmgr.Van.count": "2"}))
		latencies := func(sets ...string) (means []float64, failing []random.Seed) {
			scenario, err := spec.LoadSet(filesOf(lossy), "s.toml", sets)
			Expect(err).NotTo(HaveOccurred())
			all, err := scenarios.RunAll([]*spec.Scenario{scenario}, scenarios.Options{Seeds: 12})
			Expect(err).NotTo(HaveOccurred())
			for _, run := range all.Runs {
				if means = append(means, float64(run.Flows[0].Latency.Mean)/1e6); !run.Passed {
					failing = append(failing, random.Seed(run.Seed))
				}
			}
			return means, failing
		}
		agrees := func(e *study.Estimate, values []float64) {
			const t = 2.200985 // for 11 degrees of freedom
			mean, deviation := stat.MeanStdDev(values, nil)
			half := t * deviation / math.Sqrt(12)
			Expect([]float64{e.Mean, *e.Low, *e.High, e.Max}).To(HaveExactElements(
				BeNumerically("~", mean, 1e-6), BeNumerically("~", mean-half, 1e-3), BeNumerically("~", mean+half, 1e-3), BeNumerically("~", slices.Max(values), 1e-6)))
		}
		first, _ := latencies("link.radio.loss=0%", "qmgr.Van.count=1")
		own, failing := latencies("link.radio.loss=20%", "qmgr.Van.count=2")
		agrees(cell.Flows[0].Metrics[result.LatencyMean], own)
		for i := range own {
			own[i] -= first[i]
		}
		agrees(cell.Flows[0].Differences[result.LatencyMean], own)
		Expect(len(failing)).To(And(BeNumerically(">", 0), BeNumerically("<", 12)))
		Expect(cell.FailingSeeds).To(Equal(failing))
		Expect(cell.Passed).To(BeEquivalentTo(12 - len(failing)))
	})

	It("bound the chance of failure when nothing failed, and when all did", func() {
		cells := conduct(served + `expect = [{ delivered = 3 }]
study = { seeds = 20, vary = { "flow.f.count" = [3, 4] } }`).Cells
		edge := math.Pow(0.025, 1.0/20)
		Expect(cells[0].FailureChance).To(And(HaveField("Low", 0.0), HaveField("High", BeNumerically("~", 1-edge, 1e-6))))
		Expect(cells[1].FailureChance).To(And(HaveField("Low", BeNumerically("~", edge, 1e-6)), HaveField("High", 1.0)))
	})

	It("are absent for one seed, and so is a figure that no run had", func() {
		flow := tallied(load(lossy, study.Options{Seeds: 1}), study.Work{}).Result().Cells[0].Flows[0]
		Expect(flow.Metrics[result.LatencyMean]).To(And(HaveField("N", int64(1)), HaveField("Low", BeNil())))
		Expect(flow.Metrics).To(HaveKeyWithValue(result.HandledMean, BeNil()))
	})
})

var _ = Describe("A study", func() {
	It("fails if a fault never began in a cell", func() {
		r := conduct(served + `fault = [{ name = "x", kind = "pause", qmgr = "A", every = "1s", for = "1ms" }]
study = { seeds = 3, vary = { "fault.x.every" = ["1s", "900d"] } }`)
		Expect(r.Cells).To(HaveEach(HaveField("Passed", int64(3))))
		Expect(r.Cells[0].Failures).To(BeEmpty())
		Expect(r.Cells[1].Failures).To(ConsistOf(HaveField("Detail", `fault "x" never began, in 3 seeds`)))
		Expect(r.Passed).To(BeFalse())
	})

	It("is the same bytes in however many shards, merged in any order", func() {
		plan := load(lossy, study.Options{})
		property.Check(8, func(t *rapid.T, g Gomega) {
			count := rapid.Int64Range(1, 90).Draw(t, "shards")
			var parts []string
			for index := range count {
				parts = append(parts, jsonOf(tallied(plan, study.Work{Shard: shard.Shard{Index: index, Count: count}, Jobs: 3}).Part()))
			}
			var merger study.Merger
			for _, text := range rapid.Permutation(parts).Draw(t, "order") {
				var part study.Part
				g.Expect(json.Unmarshal([]byte(text), &part)).To(Succeed())
				g.Expect(merger.Add(&part)).To(Succeed())
			}
			g.Expect(merger.Result()).To(WithTransform(jsonOf, Equal(jsonOf(lossyResult()))))
		})
	})

	It("makes only the runs that it lacks", func() {
		plan := load(lossy, study.Options{})
		tally := study.NewTally(&plan.Outline)
		for _, sample := range lossyResult().Samples {
			if sample.Run%5 != 0 {
				Expect(tally.Add(sample)).To(Succeed())
			}
		}
		var made []int64
		Expect(plan.Run(tally, study.Work{Jobs: 1, Finished: func(s *study.Sample) error {
			made = append(made, s.Run%5)
			return nil
		}})).To(Succeed())
		Expect(made).To(Equal(make([]int64, 15)))
		Expect(jsonOf(tally.Result())).To(Equal(jsonOf(lossyResult())))
	})

	It("gives no result for parts that lack a run, or have one twice", func() {
		part := tallied(load(lossy, study.Options{Seeds: 2}), study.Work{}).Part()
		short := &study.Part{Outline: part.Outline, Samples: part.Samples[1:]}
		var merger study.Merger
		Expect(merger.Add(short)).To(Succeed())
		Expect(merger.Result()).Error().To(MatchError(ContainSubstring("only 11 of the study's 12 runs")))
		Expect(merger.Add(part)).To(MatchError(ContainSubstring("repeated")))
	})

	It("is another study if anything that decides its result differs", func() {
		identities := map[shard.Identity]bool{}
		for _, options := range []study.Options{
			{}, {Seeds: 13}, {Seed: new(random.Seed(2))}, {Sets: []string{"flow.f.count=9"}}, {Vary: []spec.Factor{{Key: "link.radio.loss", Values: []string{"0%", "21%"}}}},
		} {
			identities[load(lossy, options).Identity] = true
		}
		identities[load("settle = '2h'\n"+lossy, study.Options{}).Identity] = true
		Expect(identities).To(And(HaveLen(6), HaveKey(load(lossy, study.Options{Seeds: 12}).Identity)))
	})

	DescribeTable("is another study if a file changes that only its last cell reads",
		func(key, first, old, changed string) {
			identity := func(last string) shard.Identity {
				files := filesOf(`qmgr = [{ name = "A", queues = [{ name = "Q" }] }, { name = "B", mqsc = "b.mqsc" }]
flow = [{ name = "f", from = "A", to = "Q", count = 1 }]
study = { vary = { "` + key + `" = ["first", "last"] } }`)
				files["b.mqsc"], files["first"], files["last"] = &fstest.MapFile{Data: []byte("DEFINE QLOCAL(B)")}, &fstest.MapFile{Data: []byte(first)}, &fstest.MapFile{Data: []byte(last)}
				plan, err := study.Load(files, "s.toml", study.Options{})
				Expect(err).NotTo(HaveOccurred())
				return plan.Identity
			}
			Expect(identity(old)).To(And(Equal(identity(old)), Not(Equal(identity(changed)))))
		},
		Entry("a body", "flow.f.body_file", "a", "b", "c"),
		Entry("a script", "qmgr.B.mqsc", "DEFINE QLOCAL(X)", "DEFINE QLOCAL(X) MAXDEPTH(9)", "DEFINE QLOCAL(X) MAXDEPTH(1)"),
	)

	It("is of its file as that was first read", func() {
		plan, err := study.Load(fleeting(filesOf(lossy)), "s.toml", study.Options{})
		Expect(plan, err).To(HaveField("Identity", load(lossy, study.Options{}).Identity))
	})

	It("reads a key with dots alike, with quotation marks or without", func() {
		Expect(load(served+"[study.vary]\nflow.f.count = [1, 2]\n\"flow.f.confirm\" = true\n", study.Options{}).Vary).To(Equal([]study.Factor{
			{Key: "flow.f.count", Values: []string{"1", "2"}}, {Key: "flow.f.confirm", Values: []string{"true"}},
		}))
	})

	DescribeTable("refuses",
		func(line, complaint string) {
			Expect(study.Load(filesOf(served+"[study]\n"+line), "s.toml", study.Options{})).Error().To(MatchError(MatchRegexp(`^s\.toml:5: .*` + complaint + `[^\n]*$`)))
		},
		Entry("a misspelt key", "seds = 3", `did you mean "seeds"`),
		Entry("no seeds", "seeds = 0", "must be above 0"),
		Entry("a table that is not there", `vary = { "flow.g.count" = [1, 2] }`, `"flow.g" matches no table`),
		Entry("a key that is not there", `vary = { "flow.f.cont" = [1, 2] }`, `did you mean "count"`),
		Entry("a bad value in the last cell", `vary = { "flow.f.every" = ["1s", "2"] }`, "every"),
		Entry("no values", `vary = { "flow.f.count" = [] }`, "lacks a value"),
		Entry("a value twice", `vary = { "flow.f.count" = [1, 1] }`, "twice"),
		Entry("the seed", `vary = { seed = [1, 2] }`, "same seeds"),
		Entry("a list in place of the table", `vary = ["flow.f.count"]`, "is not a table"),
		Entry("too many cells", fmt.Sprintf(`vary = { "flow.f.count" = %[1]s, "flow.f.size" = %[1]s, "consumer.c.workers" = %[1]s }`, "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]"), "limit of 1,000"),
	)
})
