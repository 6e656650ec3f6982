package scenarios_test

import (
	"encoding/json"
	"fmt"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/result"
)

// outage keeps 50 of 200 messages on A until 200s, while B is down.
const outage = pushed + `
flow = [{ name = "f", from = "A", to = "Q@B", count = 200 }]
consumer = [{ name = "c", queue = "Q@B", service_time = "500ms" }]
link = [{ name = "wire", between = ["A", "B"], latency = "100ms" }]
fault = [{ name = "x", kind = "crash", qmgr = "B", at = "149800ms", for = "50200ms" }]
` + setFlag + "qmgr.A.connection.B.reconnect=1s"

var _ = DescribeTable("an expectation holds when it should, and fails when it should",
	func(selector string, check result.Check, right, wrong string) {
		expecting := func(value string) *result.Run {
			return run(outage, fmt.Sprintf("expect = [{ %s, %s = %s }]", selector, check, value))
		}
		Expect(expecting(right).Failures).To(BeEmpty())
		Expect(failedChecks(expecting(wrong))).To(Equal([]result.Check{check}))
	},
	EntryDescription("%s: %s = %s, and not %s"),
	Entry(nil, `flow = "f"`, result.Sent, `200`, `199`),
	Entry(nil, `flow = "f"`, result.Accepted, `">= 200"`, `"> 200"`),
	Entry(nil, `flow = "f"`, result.Delivered, `"200..300"`, `"100..199"`),
	Entry(nil, `flow = "f"`, result.Lost, `"any"`, `">= 1"`),
	Entry(nil, `flow = "f"`, result.LatencyMean, `"6s..7s"`, `"< 6s"`),
	Entry(nil, `flow = "f"`, result.LatencyP50, `"100ms..110ms"`, `"> 110ms"`),
	Entry(nil, `flow = "f"`, result.LatencyP99, `"48s..50s"`, `"> 50s"`),
	Entry(nil, `flow = "f"`, result.LatencyMax, `"50s..52s"`, `"< 50s"`),
	Entry(nil, `flow = "f"`, result.HandledMean, `"9s..11s"`, `"< 9s"`),
	Entry(nil, `flow = "f"`, result.HandledP50, `"600ms..610ms"`, `"< 600ms"`),
	Entry(nil, `flow = "f"`, result.HandledP99, `"50s..51500ms"`, `"< 50s"`),
	Entry(nil, `flow = "f"`, result.HandledMax, `"51s..53s"`, `"< 51s"`),
	Entry(nil, `flow = "f"`, result.Route, `["A", "B"]`, `["B", "A"]`),
	Entry(nil, `flow = "f"`, result.Route, `["*", "B"]`, `["A"]`),
	Entry(nil, `flow = "f"`, result.DeliveredTo, `"Q@B"`, `"R@B"`),
	Entry(nil, `flow = "f"`, result.Reason, `"unreachable"`, `"loop"`),
	Entry(nil, `queue = "Out@A"`, result.PeakDepth, `50`, `"< 50"`),
	Entry(nil, `queue = "Out@A"`, result.FinalDepth, `0`, `1`),
	Entry(nil, `queue = "Out@A"`, result.DrainTime, `"400ms..2s"`, `"< 400ms"`),
	Entry(nil, `queue = "R@B"`, result.DrainTime, `0`, `"> 0"`),
	Entry(nil, `queue = "*@B"`, result.PeakDepth, `"<= 50"`, `">= 1"`),
	Entry(nil, `qmgr = "A"`, result.PeakDisk, `"12800..100kB"`, `"< 12800"`),
	Entry(nil, `qmgr = "*"`, result.PeakChannels, `1`, `2`),
	Entry(nil, `link = "wire"`, result.Bytes, `"51200..120kB"`, `"< 51200"`),
	Entry(nil, `fault = "x"`, result.Fired, `1`, `0`),
	Entry(nil, `fault = "x"`, result.Hits, `1`, `0`),
)

var _ = It("any is no bound, so it holds for a figure that does not exist", func() {
	Expect(run(alone, ten, `expect = [{ refused = "any", latency_max = "any" }]`).Failures).To(BeEmpty())
})

var _ = DescribeTable("a bound on a figure that does not exist fails",
	func(check result.Check, expect string, parts ...string) {
		Expect(failedChecks(run(append(parts, `expect = [{ refused = "any" }, { `+expect+` }]`)...))).To(Equal([]result.Check{check}))
	},
	Entry("the latency of no messages", result.LatencyMax, `latency_max = "< 1d"`, alone, ten),
	Entry("the route of no messages", result.Route, `route = ["A"]`, alone, ten),
	Entry("the last queue of no messages", result.DeliveredTo, `delivered_to = "Q@A"`, alone, ten),
	Entry("the handling of no consumer", result.HandledMean, `handled_mean = "< 1d"`, alone, local),
	Entry("the drain time after no fault", result.DrainTime, `queue = "R@A", drain_time = "< 1d"`, alone, local),
	Entry("the drain time after a fault with no end", result.DrainTime, `queue = "R@A", drain_time = "< 1d"`, alone, local, strike(`kind = "crash", qmgr = "A", at = "1m"`)),
	Entry("the drain time of a queue that is never empty", result.DrainTime, `queue = "Q@A", drain_time = "< 1d"`, alone, local, downAWhile),
)

var _ = Describe("the verdict", func() {
	It("counts a drain time from the last fault to end", func() {
		pass(alone, local, later, `expect = [{ queue = "Q@A", drain_time = "20s..20100ms" }]`,
			`fault = [{ kind = "pause", qmgr = "A", at = "20s", for = "20s" }, { kind = "crash", qmgr = "A", at = "30s", for = "1s" }]`)
	})

	It("judges each pair of a link on its own", func() {
		r := run(fleet, fleetTen, set("flow.f", "from=A2"), `link = [{ name = "wire", between = ["A*", "B"] }]`, `expect = [{ link = "wire", bytes = "> 0" }]`)
		Expect(r.Failures).To(ConsistOf(HaveField("Detail", "0 bytes for the link between A1 and B, but > 0 is expected; 2 of the 3 that match fail")))
	})

	It("fails a scenario whose fault began in none of its seeds", func() {
		rare := strike(`kind = "crash", qmgr = "A", every = "1d", for = "1s"`)
		all := runSeeds(3, alone, local, rare)
		Expect(all.Passed).To(BeFalse())
		Expect(all.Failures).To(ConsistOf(And(HaveField("Check", result.Fired), HaveField("Detail", `fault "x" never began, in 3 seeds`))))
		Expect(runSeeds(3, alone, local, rare, `expect = [{ fault = "x", hits = 0 }]`).Passed).To(BeFalse())
		pass(alone, local, rare, `expect = [{ fault = "x", fired = "any" }]`)
	})

	It("passes one whose fault began in some", func() {
		runs := passSeeds(20, alone, local, strike(`kind = "crash", qmgr = "A", every = "20s", for = "1s"`))
		Expect(runs).To(ContainElement(HaveField("Faults", ConsistOf(HaveField("Fired", BeZero())))))
	})

	It("counts no hit for a fault that finds nothing to affect", func() {
		pass(direct, local, set("flow.f", "to=AdminQ"), strike(`kind = "partition", between = ["A", "B"], at = 0`), `expect = [{ fault = "x", fired = 1, hits = 0 }]`)
	})

	It("has null in its JSON only for a figure that does not exist", func() {
		text, err := json.Marshal(runSeeds(1, alone, ten, set("qmgr.A", "storage=memory")))
		Expect(err).NotTo(HaveOccurred())
		Expect(nulls.FindAllString(string(text), -1)).To(Equal([]string{`"latency_ms":null`, `"handled_ms":null`, `"round_trip_ms":null`}))
	})
})

var nulls = regexp.MustCompile(`"\w+":null`)
