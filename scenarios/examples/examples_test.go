package examples_test

import (
	"io/fs"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/examples"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	topologies "github.com/mqesim/mqesim/topologies/examples"
)

func TestExamples(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Examples")
}

// run runs an example as init writes it, with some keys changed.
func run(name string, seeds int, sets ...string) *result.Result {
	GinkgoHelper()
	example, err := examples.Find(name)
	Expect(err).NotTo(HaveOccurred())
	folder := fstest.MapFS{}
	for _, file := range example.Files() {
		folder[file.Name] = &fstest.MapFile{Data: []byte(file.Text)}
	}
	overrides, err := tomlfile.ParseOverrides(sets)
	Expect(err).NotTo(HaveOccurred())
	scenario, err := spec.LoadFS(folder, example.ScenarioFile(), overrides)
	Expect(err).NotTo(HaveOccurred())
	Expect(overrides.Unmatched()).To(Succeed())
	all, err := scenarios.RunAll([]*spec.Scenario{scenario}, scenarios.Options{Seeds: seeds})
	Expect(err).NotTo(HaveOccurred())
	return all
}

func failures(all *result.Result) []result.Failure {
	found := all.Failures
	for _, run := range all.Runs {
		found = append(found, run.Failures...)
	}
	return found
}

var _ = Describe("A starter", func() {
	const receiver = "DEF QL(IN)\nDEF CHL(A.B) CHLTYPE(RCVR) "
	const sender = "DEF QL(B) USAGE(XMITQ)\nDEF CHL(A.B) CHLTYPE(SDR) XMITQ(B) CONNAME(B)\nDEF QR(LOST) RNAME(NONE) RQMNAME(B)\nDEF QR(OUT) RNAME(IN) RQMNAME(B)"

	DescribeTable("passes, with a flow",
		func(a, b, to string) {
			folder := fstest.MapFS{"net/A.mqsc": {Data: []byte(a)}, "net/B.mqsc": {Data: []byte(b)}}
			topology, err := spec.LoadTopologyFS(folder, "net", nil)
			Expect(err).NotTo(HaveOccurred())
			starter, err := examples.Starter(topology, "net", nil)
			Expect(err).NotTo(HaveOccurred())
			folder[starter.Name] = &fstest.MapFile{Data: []byte(starter.Text)}
			scenario, err := spec.LoadFS(folder, "net.toml", nil)
			Expect(err).NotTo(HaveOccurred())
			Expect(scenario.Flows).To(HaveExactElements(HaveField("Targets", HaveExactElements(HaveField("String()", to)))))
			Expect(scenarios.Run(scenario, 1)).To(HaveField("Passed", true))
		},
		Entry("over the remote queue that delivers", sender, receiver, "OUT"),
		Entry("to a local queue, if the channel is too narrow", sender, receiver+"MAXMSGL(500)", "IN"),
	)
})

var _ = Describe("A built-in example", func() {
	for _, example := range examples.All() {
		It(string(example)+" passes, and each of its faults hits something", func() {
			all := run(string(example), 3)
			Expect(failures(all)).To(BeEmpty())
			Expect(all.Runs[0].Faults).To(HaveEach(HaveField("Hits", BeNumerically(">", 0))))
		})

		It(string(example)+" loads where it lies, and describes itself", func() {
			Expect(spec.Load(example.ScenarioFile(), nil)).To(HaveField("Expects", Not(BeEmpty())))
			Expect(example.Description()).To(MatchRegexp(`^[A-Z].{20,70}[^.]$`))
		})
	}

	It("exists for each topology", func() {
		Expect(fs.Glob(topologies.Files, "*.toml")).To(HaveLen(len(examples.All())))
	})

	It("is found in any letter case, and a slip gets a hint", func() {
		Expect(examples.Find("VANS")).To(BeEquivalentTo("vans"))
		Expect(examples.Find("van")).Error().To(MatchError(`there is no example "van"; did you mean "vans"?`))
		Expect(examples.Find("15")).Error().To(HaveOccurred())
	})

	DescribeTable("fails as its comments say it would",
		func(name string, check result.Check, sets ...string) {
			Expect(failures(run(name, 1, sets...))).To(ContainElement(HaveField("Check", check)))
		},
		Entry("15-1 with no retry or confirm", "15-1", result.Refused, `flow=[{from="SourceQMgr", to="TargetQ@TargetQMgr", count=400}]`),
		Entry("15-6 with a quick poll", "15-6", result.LatencyP50, "qmgr.TargetQMgr.queue.SF1Q.poll=2s"),
		Entry("16-3 with no staging", "16-3", result.Stuck, "qmgr.ViaQMgr.queue.TargetQ.mode=sync"),
		Entry("failover with no fallback", "failover", result.LatencyMax, "qmgr.Branch.connection.Bank.via=North"),
		Entry("off-peak with a busy log", "off-peak", result.LatencyMax, "flow.log.every=30s"),
		Entry("certificates that are renewed", "certificates", result.Stuck, "qmgr.Meter.renew_before=10d"),
		Entry("work-pool with no confirm", "work-pool", result.Lost, "consumer.workers.confirm=false"),
		Entry("transfers outside a unit of work", "transfers", result.Duplicated, "consumer.posting.unit_of_work=false"),
		Entry("quotes to temporary queues", "quotes", result.Unreplied, "qmgr.Agent.queue.Replies.dynamic=temporary"),
		Entry("clients that do not confirm", "clients", result.Delivered, "flow.claims.confirm=false"),
		Entry("triggers by depth", "triggers", result.Stuck, "qmgr.Printer.queue.Jobs.trigger=depth", "qmgr.Printer.queue.Jobs.trigger_depth=10"),
		Entry("vans with a larger fleet", "vans", result.PeakDepth, "qmgr.Van.count=100"),
	)
})
