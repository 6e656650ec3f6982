package spec_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
)

func between[T ~int64](low, high T) units.Range[T] { return units.Range[T]{Low: low, High: high} }

var _ = Describe("a flow", func() {
	It("has defaults", func() {
		s := onNetwork(`flow = [{ from = "Hub", to = "Q", count = 1 }]`).load()
		Expect(s.Flows).To(Equal([]spec.Flow{{
			Name: "flow1", Sources: []topologies.ID{3}, Targets: []defs.Address{{Queue: "Q"}},
			Count: 1, Every: time.Second, Size: units.Exactly[units.Size](256), At: at(1),
		}}))
		Expect(s).To(And(HaveField("Name", "s"), HaveField("Seed", BeEquivalentTo(1)), HaveField("Settle", time.Hour)))
	})

	It("reads every key", func() {
		Expect(onNetwork(`flow = [{ name = "f", from = ["Hub", "Van2"], to = "Q@Nowhere", until = "1h", start = "1s..2s", every = 0,` +
			`arrivals = "poisson", size = "0..1KiB", priority = 9, expiry = "1m", persistent = false, confirm = true, retry = "3s" }]`).load().Flows).
			To(Equal([]spec.Flow{{
				Name: "f", Sources: []topologies.ID{1, 3}, Targets: []defs.Address{{Queue: "Q", QMgr: "Nowhere"}},
				Until: time.Hour, Start: between(time.Second, 2*time.Second), Poisson: true, Size: between(0, units.KiB),
				Priority: defs.PriorityOf(9), Expiry: time.Minute, NonPersistent: true, Confirm: true, Retry: 3 * time.Second, At: at(1),
			}}))
	})

	DescribeTable("expands the patterns of its address",
		func(to string, want ...string) {
			var targets []string
			for _, target := range onNetwork().load("flow.readings.to=" + to).Flows[0].Targets {
				targets = append(targets, target.String())
			}
			Expect(targets).To(Equal(want))
		},
		Entry("over queue managers", "Any@Van*", "Any@Van1", "Any@Van2", "Any@Van3"),
		Entry("over local queues that are not built in", "*@Office", "Readings@Office", "QL.ORDERS@Office"),
		Entry("keeping an alias as it is written", "QL.*@HQ", "QL.ORDERS@HQ"),
		Entry("over both", "J*@*2", "Jobs@Van2"),
		Entry("over its sources' queues if it names no queue manager", "*", "Jobs"),
	)
})

var _ = DescribeTable("settle is three times the longest wait",
	func(set string, want time.Duration) { Expect(onNetwork().load(set).Settle).To(Equal(want)) },
	Entry("for a poll", "qmgr.Van.queue.ToVans.poll=1h", 3*time.Hour),
	Entry("for a retry", "flow.readings.retry=2h", 6*time.Hour),
	Entry("for a back-off", "qmgr.Van.connection.Hub.reconnect=1s..3h", 9*time.Hour),
	Entry("unless it is given", "settle=1m", time.Minute),
)

var _ = Describe("a consumer", func() {
	It("reads every key", func() {
		queues := []spec.QueueRef{{Owner: 0, Name: "Jobs"}}
		consumers := onNetwork(`consumer = [{ queue = "Jobs@Van1" },`,
			`{ name = "c", queue = "Jobs@Van1", start = "1s", service_time = "1ms..2ms", workers = 4, confirm = false }]`).load().Consumers
		Expect(consumers).To(HaveEach(HaveField("Sessions", false)))
		consumers[0].Handling, consumers[1].Handling = spec.Handling{}, spec.Handling{}
		Expect(consumers).To(Equal([]spec.Consumer{
			{Queues: queues, Workers: 1, Confirm: true, At: at(1)},
			{Name: "c", Queues: queues, Start: units.Exactly(time.Second), ServiceTime: between(time.Millisecond, 2*time.Millisecond), Workers: 4, At: at(2)},
		}))
	})

	DescribeTable("matches local queues",
		func(queue string, want ...spec.QueueRef) {
			Expect(onNetwork(`consumer = [{ queue = "` + queue + `" }]`).load().Consumers[0].Queues).To(Equal(want))
		},
		Entry("by alias", "Old@Office", spec.QueueRef{Owner: 4, Name: "Readings"}),
		Entry("wherever they are", "Readings", spec.QueueRef{Owner: 4, Name: "Readings"}),
		Entry("once each, and not the built-in ones", "*@Office", spec.QueueRef{Owner: 4, Name: "Readings"}, spec.QueueRef{Owner: 4, Name: "QL.ORDERS"}),
		Entry("and a built-in one by its name", "DeadLetterQ@Hub", spec.QueueRef{Owner: 3, Name: "DeadLetterQ"}),
		Entry("of any name on an external queue manager", "Any@Bank", spec.QueueRef{Owner: 5, Name: "Any"}),
	)
})

var _ = DescribeTable("a fault is read",
	func(keys string, want faults.Fault) {
		want.At = at(1)
		Expect(onNetwork("fault = [{ " + keys + " }]").load().Faults).To(Equal([]faults.Fault{want}))
	},
	Entry("with the linked pairs of its sides", `name = "cut", kind = "partition", between = [["Office", "Van2"], "*"], at = 0, for = "1s..2s"`,
		faults.Fault{Name: "cut", Pairs: []topologies.Pair{{1, 3}, {4, 3}}, Start: new(units.Exactly[time.Duration](0)), For: new(between(time.Second, 2*time.Second))}),
	Entry("with each pair once", `kind = "reset", between = [["Hub", "Office"], ["Hub", "Office"]], every = "1s"`,
		faults.Fault{Kind: faults.Reset, Pairs: []topologies.Pair{{3, 4}}, Every: time.Second, Poisson: true}),
	Entry("or in both orders if it is one way", `kind = "partition", between = [["Hub", "Office"], ["Hub", "Office"]], one_way = true, every = "1s", arrivals = "fixed"`,
		faults.Fault{Pairs: []topologies.Pair{{3, 4}, {4, 3}}, OneWay: true, Every: time.Second}),
	Entry("with a link's keys", `kind = "degrade", between = ["Hub", "Van1"], every = "1s", loss = "50%"`,
		faults.Fault{
			Kind: faults.Degrade, Pairs: []topologies.Pair{{3, 0}}, Every: time.Second, Poisson: true,
			Change: topologies.LinkChange{Keys: topologies.LossKey, Values: topologies.Quality{Loss: units.Certain / 2}},
		}),
	Entry("with an offset", `kind = "clock", qmgr = "Van*", every = "1s", until = "9s", together = true, offset = "-1h"`,
		faults.Fault{Kind: faults.Clock, QMgrs: []topologies.ID{0, 1, 2}, Every: time.Second, Poisson: true, Until: 9 * time.Second, Together: true, Offset: -time.Hour}),
	Entry("with a sync time", `kind = "disk-slow", qmgr = "Hub", at = "1s", sync_time = "2s"`,
		faults.Fault{Kind: faults.DiskSlow, QMgrs: []topologies.ID{3}, Start: new(units.Exactly(time.Second)), SyncTime: 2 * time.Second}),
	Entry("with a backup", `kind = "restore", qmgr = "Hub", at = "1s", backup_at = "1s"`,
		faults.Fault{Kind: faults.Restore, QMgrs: []topologies.ID{3}, Start: new(units.Exactly(time.Second)), BackupAt: time.Second}),
)

func limit(check result.Check, text string, low, high int64) spec.Limit {
	return spec.Limit{Check: check, Bound: units.Bound{Range: between(low, high), Text: text}, At: at(1)}
}

var _ = DescribeTable("an expectation is read",
	func(keys string, want spec.Expect) {
		want.At = at(1)
		Expect(onNetwork("expect = [{ "+keys+" }]", `fault = [{ kind = "stop", qmgr = "Hub", at = 0 }, { name = "x", kind = "stop", qmgr = "Hub", at = 0 }]`).
			load().Expects).To(Equal([]spec.Expect{want}))
	},
	Entry("for all flows, with its limits in file order", `latency_p99 = "< 1us", delivered = 1_000`,
		spec.Expect{Flows: []int{0}, Limits: []spec.Limit{limit(result.LatencyP99, "< 1us", 0, 999), limit(result.Delivered, "1000", 1000, 1000)}}),
	Entry("for where a flow goes", `flow = "r*", route = ["Van*", "Hub", "Office"], delivered_to = "Readings", reason = "Loop"`,
		spec.Expect{Flows: []int{0}, Route: []pattern.Pattern{"Van*", "Hub", "Office"}, DeliveredTo: "Readings@*", Reason: defs.Loop}),
	Entry("for queues of any type", `queue = "*s@*1", peak_depth = "1..2"`,
		spec.Expect{Queues: []spec.QueueRef{{Name: "Jobs"}, {Name: "Readings"}, {Name: "ToVans"}}, Limits: []spec.Limit{limit(result.PeakDepth, "1..2", 1, 2)}}),
	Entry("for a queue manager", `qmgr = "Hub", peak_disk = "<= 1kB"`,
		spec.Expect{QMgrs: []topologies.ID{3}, Limits: []spec.Limit{limit(result.PeakDisk, "<= 1kB", 0, 1000)}}),
	Entry("for links, named or not", `link = "*", bytes = 0`,
		spec.Expect{Links: []topologies.Pair{{0, 3}, {1, 3}, {2, 3}, {3, 4}}, Limits: []spec.Limit{limit(result.Bytes, "0", 0, 0)}}),
	Entry("for a fault", `fault = "x*", fired = 0`,
		spec.Expect{Faults: []int{1}, Limits: []spec.Limit{limit(result.Fired, "0", 0, 0)}}),
)

var _ = DescribeTable("a real run's settle",
	func(line string, settle time.Duration) { Expect(onNetwork(line).load().RealSettle()).To(Equal(settle)) },
	Entry("is short by default", "", 3*time.Minute),
	Entry("is as given, even if that is a simulation's default", "settle = '1h'", time.Hour),
)
