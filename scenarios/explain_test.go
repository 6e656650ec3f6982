package scenarios_test

import (
	"cmp"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/story"
	"github.com/mqesim/mqesim/scenarios/trace"
)

func explain(name trace.Name, parts ...string) *story.Story {
	GinkgoHelper()
	told, err := scenarios.Explain(loadAs("s.toml", parts...), 1, name)
	Expect(err).NotTo(HaveOccurred())
	return told
}

func kindsOf(events []trace.Event) (kinds []trace.Kind) {
	for _, e := range events {
		kinds = append(kinds, e.Kind)
	}
	return kinds
}

func only(kind trace.Kind, events []trace.Event) []trace.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e trace.Event) bool { return e.Kind != kind })
}

// beforeLanding adds up the stages that count toward latency.
func beforeLanding(s *story.Story) (sum result.Milliseconds) {
	for _, stage := range s.Stages {
		if stage.Doing != story.Landed {
			sum += stage.Took
		}
	}
	return sum
}

func longestStage(s *story.Story) story.Stage {
	return slices.MaxFunc(s.Stages, func(a, b story.Stage) int { return cmp.Compare(a.Took, b.Took) })
}

func traced(scenario *spec.Scenario, seed random.Seed) (run *result.Run, events []trace.Event) {
	GinkgoHelper()
	run, err := scenarios.Trace(scenario, seed, func(e *trace.Event) { events = append(events, *e) })
	Expect(err).NotTo(HaveOccurred())
	return run, events
}

func stormy() *spec.Scenario {
	GinkgoHelper()
	scenario, err := spec.Load("../cmd/mqesim/testdata/stormy.toml", nil)
	Expect(err).NotTo(HaveOccurred())
	return scenario
}

const hubIsCutOff = `fault = [{ name = "outage", kind = "partition", between = ["Hub", "B"], at = "4500ms", for = "10m" }]`

var _ = Describe("A message's story", func() {
	for _, name := range adapters {
		It("has each step of a calm journey, on "+name, func() {
			told := explain("f:A:3", pushed, adapter(name), ten)
			Expect(kindsOf(told.Events)).To(HaveExactElements(
				trace.Put, trace.Stored, trace.Accepted, trace.Sent, trace.Arrived, trace.Stored, trace.Acknowledged, trace.Found))
			Expect(told.Events[0].Time()).To(Equal(2 * time.Second))
			Expect(told.Counts).To(ConsistOf(result.Sent, result.Accepted, result.Delivered))
		})

		It("says that a cut link dropped it, and that it was sent again, on "+name, func() {
			told := explain("f:A:5", pushed, adapter(name), ten, `fault = [{ name = "blip", kind = "partition", between = ["A", "B"], at = "3900ms", for = "200ms" }]`)
			Expect(only(trace.Dropped, told.Events)).To(And(Not(BeEmpty()), HaveEach(HaveField("Reason", "partition"))))
			Expect(only(trace.Resent, told.Events)).To(HaveLen(len(only(trace.Dropped, told.Events))))
			Expect(only(trace.FaultBegan, told.Events)).To(ConsistOf(HaveField("Fault.Name", "blip")))
			Expect(longestStage(told).Place).To(Equal(story.Place{Doing: story.Crossing, QMgr: "A", To: "B"}))
		})

		It("follows a large message over a lossy link and through a reset, on "+name, func() {
			told := explain("f:A:1", pushed, adapter(name), ten, wire, set("flow.f", "count=1", "size=300kB"), set("link.wire", "loss=5%", "bandwidth=1Mbit/s"),
				`fault = [{ kind = "reset", between = ["A", "B"], at = "1s" }]`)
			Expect(only(trace.Sent, told.Events)).To(HaveLen(2))
			Expect(only(trace.CutOff, told.Events)).To(HaveLen(1))
			Expect(only(trace.Dropped, told.Events)).To(ContainElement(HaveField("Reason", "loss")))
			Expect(only(trace.Arrived, told.Events)).To(ConsistOf(HaveField("At", *told.Latency)))
			Expect(only(trace.Acknowledged, told.Events)).To(HaveLen(1))
		})
	}

	It("is that of the slowest message, and blames the fault that it waited for though it never met it", func() {
		told := explain("", chain, ten, hubIsCutOff)
		Expect(told.Chosen).To(Equal(story.Slowest))
		Expect(*told.Latency).To(Equal(told.Run.Flows[0].Latency.Max))
		late := explain("f:A:200", chain, ten, set("flow.f", "count=200"), hubIsCutOff)
		Expect(only(trace.Dropped, late.Events)).To(BeEmpty())
		Expect(longestStage(late)).To(And(HaveField("Queue", defs.Name("Out")), HaveField("QMgr", defs.Name("Hub")), HaveField("Faults", ConsistOf(HaveField("Name", "outage")))))
	})

	It("leaves out a fault that struck elsewhere, or when the message had gone", func() {
		Expect(only(trace.FaultBegan, explain("f:A:1", chain, ten, hubIsCutOff).Events)).To(BeEmpty())
		behind := `fault = [{ kind = "partition", between = ["Hub", "B"], at = "4500ms", for = "10m" }, { kind = "crash", qmgr = "A", at = "5m", for = "1s" }]`
		Expect(only(trace.FaultBegan, explain("f:A:8", chain, ten, behind).Events)).To(ConsistOf(HaveField("Fault.Kind", "partition")))
	})

	It("names the fault further on that filled the queue which refused it", func() {
		told := explain("", chain, ten, set("flow.f", "count=60"), set("qmgr.*.queue.Out", "max_depth=5"), hubIsCutOff)
		Expect(told.Counts).To(ContainElement(result.Refused))
		Expect(only(trace.FaultBegan, told.Events)).To(ConsistOf(HaveField("Fault.Name", "outage")))
	})

	It("has it wait at the sender once its session is refused, though it was not the first", func() {
		told := explain("f:A:5", pushed, ten, set("flow.f", "count=6", "every=0"), set("qmgr.B.queue.Q", "max_depth=2"))
		Expect(only(trace.Sent, told.Events)).NotTo(BeEmpty())
		Expect(only(trace.Held, told.Events)).To(ConsistOf(HaveField("Reason", "queue_full")))
		Expect(longestStage(told).Place).To(Equal(story.Place{Doing: story.Waiting, QMgr: "A", Queue: "Out"}))
	})

	DescribeTable("says what a restart left of it",
		func(storage string, kind trace.Kind, counted result.Check) {
			told := explain("f:A:7", chain, ten, set("qmgr.Hub", "storage="+storage),
				`fault = [{ kind = "partition", between = ["Hub", "B"], at = "4500ms", for = "10m" }, { kind = "crash", qmgr = "Hub", at = "2m", for = "5s" }]`)
			Expect(only(kind, told.Events)).To(ConsistOf(HaveField("QMgr", defs.Name("Hub"))))
			Expect(told.Counts).To(ContainElement(counted))
		},
		Entry("on disk", "disk", trace.Recovered, result.Delivered),
		Entry("in memory", "memory", trace.Vanished, result.Lost),
	)

	It("is that of the first message that failed, and not of one that was allowed to", func() {
		flows := `flow = [{ name = "may", from = "A", to = "Nope@B", count = 2 }, { name = "must", from = "A", to = "Q@B", count = 9 }]`
		told := explain("", direct, flows, set("qmgr.B.queue.Q", "max_depth=4"), `expect = [{ flow = "may", refused = 2 }]`)
		Expect(told).To(And(HaveField("Message", trace.Name("must:A:5")), HaveField("Chosen", story.Failed), HaveField("Latency", BeNil())))
		Expect(only(trace.Refused, told.Events)).To(ConsistOf(HaveField("Reason", "queue_full")))
	})

	It("has stages that add up to its latency, whatever befalls it", func() {
		scenario := stormy()
		for _, name := range []trace.Name{"up:Tcp2:40", "up:Tcp1:120", "up:Udp1:77", "up:Udp3:150", "up:Http1:60", "up:Http2:199", "down:Hub:3", "down:Hub:190"} {
			told, err := scenarios.Explain(scenario, 1, name)
			Expect(err).NotTo(HaveOccurred())
			if told.Latency != nil {
				Expect(beforeLanding(told)).To(Equal(*told.Latency), string(name))
			} else {
				Expect(told.Counts).NotTo(ContainElement(result.Delivered))
			}
		}
	})

	DescribeTable("cannot be told of",
		func(name trace.Name, complaint string) {
			Expect(scenarios.Explain(loadAs("s.toml", pushed, ten), 1, name)).Error().To(MatchError(ContainSubstring(complaint)))
		},
		Entry("a message past the last", trace.Name("f:A:11"), `put 10 messages at A`),
		Entry("message 0", trace.Name("f:A:0"), "with N from 1"),
		Entry("half a name", trace.Name("f:A"), "write FLOW:SOURCE:N"),
		Entry("an unknown flow", trace.Name("g:A:1"), `there is no flow "g"`),
		Entry("an unknown source", trace.Name("f:a:1"), `did you mean "A"?`),
	)
})

var _ = Describe("A trace", func() {
	It("changes nothing in the run, is in order of time, and has each message arrive before it is stored", func() {
		scenario := stormy()
		run, events := traced(scenario, 1)
		Expect(scenarios.Run(scenario, 1)).To(Equal(run))
		Expect(slices.IsSortedFunc(events, func(a, b trace.Event) int { return cmp.Compare(a.At, b.At) })).To(BeTrue())
		type visit struct {
			message trace.Name
			qmgr    defs.Name
		}
		reached, put := map[visit]bool{}, map[trace.Name]bool{}
		var fired, unannounced int64
		for _, e := range events {
			switch e.Kind {
			case trace.Put:
				reached[visit{e.Message, e.QMgr}], put[e.Message] = true, true
			case trace.Arrived, trace.CutOff: // A packet may outlive its sender's socket.
				reached[visit{e.Message, e.To}] = true
			case trace.Stored:
				if !reached[visit{e.Message, e.QMgr}] {
					unannounced++
				}
			}
		}
		for _, fault := range run.Faults {
			fired += fault.Fired
		}
		Expect(unannounced).To(BeZero())
		Expect(put).To(HaveLen(int(run.Flows[0].Sent + run.Flows[1].Sent)))
		Expect(only(trace.FaultBegan, events)).To(HaveLen(int(fired)))
	})

	for _, name := range adapters {
		DescribeTable("sees, on "+name+" and through a relay, into what is",
			func(protection ...string) {
				relayed := `qmgr = [{ name = "A", connections = [{ name = "Hub" }, { name = "B", via = "Hub" }], queues = [{ name = "Q", type = "remote", qmgr = "B", mode = "async" }] }, ` +
					`{ name = "Hub", connections = [{ name = "B" }] }, ` + target + `]`
				scenario := loadAs("s.toml", relayed, ten, wire, set("qmgr.A.connection.Hub", "adapter="+name), set("qmgr.Hub.connection.B", "adapter="+name),
					set("link.wire", "loss=5%", "duplicate=5%"), set("flow.f", "count=60", "every=100ms", "size=10..9000"), set("qmgr.*.queue.Q", protection...))
				run, events := traced(scenario, 1)
				Expect(scenarios.Run(scenario, 1)).To(And(Equal(run), HaveField("Passed", true)))
				Expect(only(trace.Sent, events)).To(HaveLen(120))
				Expect(only(trace.Arrived, events)).To(HaveLen(120))
				Expect(only(trace.Acknowledged, events)).To(HaveLen(60))
				Expect(only(trace.Dropped, events)).NotTo(BeEmpty())
				arrived := map[trace.Name]bool{}
				for _, e := range events {
					arrived[e.Message] = arrived[e.Message] || e.Kind == trace.Arrived && e.To == "B"
					Expect(e.Kind != trace.Stored || e.QMgr != "B" || arrived[e.Message]).To(BeTrue(), string(e.Message))
				}
			},
			Entry("plain", "priority=4"), Entry("sealed", "cryptor=aes"), Entry("packed", "compressor=gzip"), Entry("both", "cryptor=aes", "compressor=gzip"),
		)
	}

	It("drops about as many packets as the link loses", func() {
		_, events := traced(loadAs("s.toml", pushed, adapter("udp"), ten, wire, set("flow.f", "count=4000"), set("link.wire", "loss=10%")), 1)
		tries := len(only(trace.Sent, events)) + len(only(trace.Resent, events))
		Expect(float64(len(only(trace.Dropped, events))) / float64(tries)).To(BeNumerically("~", 0.1, 0.015))
		Expect(only(trace.Acknowledged, events)).To(HaveLen(4000))
	})
})

var _ = Describe("A recording", func() {
	It("changes nothing in the run, and agrees with its figures", func() {
		scenario := loadAs("s.toml", chain, ten, set("flow.f", "count=900"), hubIsCutOff)
		made, err := scenarios.Record(scenario, 1)
		Expect(err).NotTo(HaveOccurred())
		Expect(scenarios.Run(scenario, 1)).To(Equal(made.Run))
		h := made.History
		Expect(h.Depths).To(HaveLen(len(made.Run.Queues)))
		for _, series := range h.Depths {
			Expect([]int64{series.Peak, slices.Max(series.Buckets)}).To(HaveEach(queueOf(made.Run, series.Name).PeakDepth))
		}
		for place, series := range h.Disks {
			Expect(series.Peak).To(Equal(made.Run.QMgrs[place].PeakDisk))
		}
		Expect(h.Channels).To(HaveExactElements(HaveField("Name", "A > Hub"), HaveField("Name", "Hub > B")))
		Expect(h.Channels).To(HaveEach(HaveField("Total", int64(900))))
		median := time.Duration(made.Run.Flows[0].Latency.P50)
		for within, count := range h.Latencies["f"].Cumulative() {
			if count >= 450 {
				Expect(within).To(And(BeNumerically(">=", median), BeNumerically("<", median+median/30)))
				break
			}
		}
	})

	It("tells of a large run's message without making the run again", func() {
		scenario := loadAs("s.toml", chain, ten, hubIsCutOff)
		whole, err := scenarios.Record(scenario, 1)
		Expect(err).NotTo(HaveOccurred())
		brief, err := scenarios.RecordUpTo(scenario, 1, 0)
		Expect(err).NotTo(HaveOccurred())
		Expect([]bool{whole.Abridged, brief.Abridged}).To(Equal([]bool{false, true}))
		Expect(brief.Story.Message).To(Equal(whole.Story.Message))
		for place, e := range only(trace.Stored, whole.Story.Events) {
			e.Depth = 0
			Expect(only(trace.Stored, brief.Story.Events)[place]).To(Equal(e))
		}
		Expect(beforeLanding(brief.Story)).To(Equal(*whole.Story.Latency))
		Expect(longestStage(brief.Story).Faults).To(ConsistOf(HaveField("Name", "outage")))
	})
})
