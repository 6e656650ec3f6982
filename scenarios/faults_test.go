package scenarios_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/scenarios/result"
)

// faultOf is a fault that acts on these queue managers or their links, and lasts so long if it can.
func faultOf(kind faults.Kind, qmgr, schedule, lasting string) string {
	keys := []string{fmt.Sprintf("kind = %q", kind), schedule, fmt.Sprintf("qmgr = %q", qmgr)}
	if kind.OnLinks() {
		keys[2] = fmt.Sprintf(`between = [%q, "*"]`, qmgr)
	}
	if !kind.Instant() && lasting != "" {
		keys = append(keys, fmt.Sprintf("for = %q", lasting))
	}
	if own := ownKeys[kind]; own != "" {
		keys = append(keys, own)
	}
	return "{ " + strings.Join(keys, ", ") + " }"
}

var ownKeys = map[faults.Kind]string{
	faults.Degrade: `loss = "30%", latency = "200ms"`, faults.DiskSlow: `sync_time = "300ms"`,
	faults.Restore: `backup_at = "3s"`, faults.Clock: `offset = "-1d"`,
}

func faultList(tables ...string) string { return "fault = [" + strings.Join(tables, ", ") + "]" }

var (
	destructive = []faults.Kind{faults.BitRot, faults.Wipe, faults.Restore}
	survivable  = []faults.Kind{
		faults.Partition, faults.Degrade, faults.Reset, faults.Crash, faults.PowerLoss, faults.Stop,
		faults.Pause, faults.DiskFull, faults.DiskSlow, faults.DiskError, faults.Clock,
	}
)

// careful is a minute of applications that leave nothing in doubt.
const careful = `flow = [{ name = "f", from = "A", to = "Q@B", count = 200, every = "300ms", size = "10..5000", confirm = true, retry = "1s" }]
consumer = [{ name = "c", queue = "Q@B", service_time = "0..200ms" }]
link = [{ name = "wire", between = ["*", "*"], latency = "100ms" }]`

var _ = Describe("disk storage", func() {
	const unharmed = `expect = [{ delivered = 200 }]`
	for _, kind := range survivable {
		It(fmt.Sprintf("loses and repeats nothing under %s, once or again and again", kind), func() {
			for i, network := range []string{chain, direct, pulled} {
				for _, schedule := range []string{`at = "10s..40s"`, `every = "8s"`} {
					runs := passSeeds(3, network, adapter(adapters[i]), careful, faultList(faultOf(kind, "*", schedule, "1ms..10s")), unharmed)
					Expect(runs).To(ContainElement(HaveField("Faults", ConsistOf(HaveField("Hits", BeNumerically(">", 0))))))
				}
			}
		})
	}

	It("survives them all at once", func() {
		var all []string
		for _, kind := range survivable {
			all = append(all, faultOf(kind, "*", `every = "30s"`, "0..5s"))
		}
		for _, name := range adapters {
			for _, network := range []string{chain, direct, pulled} {
				passSeeds(8, network, adapter(name), careful, faultList(all...), unharmed)
			}
		}
	})

	It("survives faults that strike while it recovers", func() {
		for _, kind := range []faults.Kind{faults.Crash, faults.PowerLoss, faults.Stop, faults.Pause, faults.DiskError, faults.DiskFull} {
			passSeeds(10, chain, careful, set("qmgr.*", "sync_time=50ms"), unharmed, faultList(
				faultOf(faults.Crash, "*", `at = "10s", every = "10s", arrivals = "fixed", until = "1m"`, "1s"),
				faultOf(kind, "*", `at = "11s..11100ms", every = "10s", arrivals = "fixed", until = "1m"`, "0..1s")))
		}
	})

	for _, kind := range destructive {
		It(fmt.Sprintf("delivers nothing damaged after %s, and new messages flow", kind), func() {
			for _, schedule := range []string{`at = "10s..40s"`, `at = "5s", every = "10s", until = "1m"`} {
				passSeeds(10, chain, strings.Replace(careful, "}]", `}, { name = "new", from = "A", to = "Q@B", count = 20, start = "3m" }]`, 1),
					faultList(faultOf(kind, "*", schedule, "0..5s"), faultOf(faults.Crash, "*", `at = "2m"`, "1s")),
					`expect = [{ flow = "f", lost = "any", duplicated = "any", reordered = "any", in_doubt = "any", stuck = "any" }, { flow = "new", delivered = 20 }]`)
			}
		})
	}
})

var _ = DescribeTable("what each storage loses or repeats",
	func(storage string, kind faults.Kind, expected ...result.Check) {
		var found []result.Check
		// The partition loses acknowledgements, so that messages are in doubt when the fault strikes.
		both := faultList(faultOf(kind, "Hub", `every = "8s"`, "1ms..3s"), `{ kind = "partition", between = ["Hub", "A"], one_way = true, every = "8s", for = "3s" }`)
		for _, r := range runSeeds(20, chain, adapter("udp"), careful, set("qmgr.Hub", "storage="+storage), both).Runs {
			found = append(found, failedChecks(&r)...)
		}
		slices.Sort(found)
		Expect(slices.Compact(found)).To(ConsistOf(expected))
	},
	func(storage string, kind faults.Kind, expected ...result.Check) string {
		return fmt.Sprintf("%s under %s: %v", storage, kind, expected)
	},
	Entry(nil, "reduced-disk", faults.Crash),
	Entry(nil, "reduced-disk", faults.Stop),
	Entry(nil, "reduced-disk", faults.DiskFull),
	Entry(nil, "reduced-disk", faults.DiskError),
	Entry(nil, "reduced-disk", faults.PowerLoss, result.Lost, result.Duplicated),
	Entry(nil, "memory", faults.Pause),
	Entry(nil, "memory", faults.Partition),
	Entry(nil, "memory", faults.Stop, result.Lost, result.Duplicated),
	Entry(nil, "memory", faults.Crash, result.Lost, result.Duplicated),
)

// strike is a fault named x.
func strike(keys string) string { return `fault = [{ name = "x", ` + keys + ` }]` }

var _ = DescribeTable("a fault", passes,
	Entry("partition drops packets both ways", pushed, ten, strike(`kind = "partition", between = ["B", "A"], at = "2500ms", for = "20s"`),
		`expect = [{ latency_max = "19s..50s" }, { fault = "x", fired = 1, hits = ">= 7" }]`),
	Entry("partition with one_way lets messages arrive unacknowledged", pushed, ten, strike(`kind = "partition", between = ["B", "A"], one_way = true, at = "8500ms"`),
		`expect = [{ delivered = 10 }, { queue = "Out@A", final_depth = 1 }]`),
	Entry("partition with one_way stops what the first side sends", pushed, ten, strike(`kind = "partition", between = ["A", "B"], one_way = true, at = "8500ms"`),
		`expect = [{ delivered = 9, stuck = 1, reason = "unreachable" }]`),
	Entry("degrade changes a link for a while", pushed, ten, strike(`kind = "degrade", between = ["A", "B"], latency = "80ms", at = "2500ms", for = "3s"`),
		`expect = [{ latency_max = "80ms..90ms", latency_p50 = "< 10ms" }]`),
	Entry("reset breaks the connection, which is dialled again", pushed, ten, strike(`kind = "reset", between = ["A", "B"], at = "2900ms"`),
		`expect = [{ latency_max = "900ms..2s" }, { fault = "x", hits = 1 }]`),
	Entry("crash is noticed by a peer at once", direct, ten, strike(`kind = "crash", qmgr = "B", at = "8500ms"`), `expect = [{ refused = 1 }]`),
	Entry("power-loss is not", direct, ten, strike(`kind = "power-loss", qmgr = "B", at = "8500ms"`), `expect = [{ in_doubt = 1 }]`),
	Entry("stop answers the put under way", alone, local, midPut, set("fault.x", "kind=stop"), `expect = [{ accepted = 10 }]`),
	Entry("pause freezes the applications, and forgets nothing", alone, local, midPut, set("fault.x", "kind=pause", "for=1m"), set("qmgr.A", "storage=memory"),
		`expect = [{ delivered = 10, latency_max = "59s..60s" }]`),
	Entry("disk-full refuses puts", alone, local, strike(`kind = "disk-full", qmgr = "A", at = "2500ms", for = "3s"`), `expect = [{ refused = 3, reason = "disk_full" }]`),
	Entry("disk-slow delays answers", pushed, ten, strike(`kind = "disk-slow", qmgr = "A", sync_time = "400ms", at = "2500ms", for = "1s"`),
		`expect = [{ latency_max = "400ms..810ms" }, { fault = "x", hits = "1..3" }]`),
	Entry("disk-error stops the engine, which is restarted until it stays up", alone, local, strike(`kind = "disk-error", qmgr = "A", at = "2500ms", for = "1m"`),
		`expect = [{ in_doubt = 1, accepted = 9, latency_max = "58s..61s" }, { fault = "x", hits = "5..8" }]`),
	Entry("wipe empties the disk", alone, local, strike(`kind = "wipe", qmgr = "A", at = "2500ms", for = "1s"`), `expect = [{ lost = 3, delivered = 7 }]`),
	Entry("wipe with no end keeps the queue manager down", alone, local, strike(`kind = "wipe", qmgr = "A", at = "2500ms"`), `expect = [{ lost = 3, unsent = 7 }]`),
	Entry("restore loses what came after the backup", alone, local, strike(`kind = "restore", qmgr = "A", backup_at = "2500ms", at = "6500ms", for = 0`),
		`expect = [{ lost = 4, delivered = 6 }]`),
	Entry("restore repeats what was got after it", alone, local, later, strike(`kind = "restore", qmgr = "A", backup_at = "2500ms", at = "2m", for = 0`),
		`expect = [{ delivered = 10, duplicated = 3 }]`),
	Entry("clock makes messages expire early, which is to lose them", alone, local, later, set("flow.f", "expiry=1h"), strike(`kind = "clock", qmgr = "A", offset = "2h", at = "4500ms"`),
		`expect = [{ lost = 5, delivered = 5 }]`),
	Entry("clock jumps back at its end", alone, local, later, set("flow.f", "expiry=1h"), strike(`kind = "clock", qmgr = "A", offset = "2h", at = "20s", for = "1s"`),
		`expect = [{ delivered = 10 }]`),
	Entry("holds a queue manager down until the last that overlaps it ends", alone, local, faultList(
		faultOf(faults.Crash, "A", `at = "500ms"`, "20s"), faultOf(faults.PowerLoss, "A", `at = "5s"`, "56s"), faultOf(faults.Stop, "A", `at = "6s"`, "1s")),
		`expect = [{ latency_max = "60s..60100ms" }]`),
	Entry("that overlaps itself hits each sync once, and lasts until its last strike ends", alone, local,
		strike(`kind = "disk-slow", qmgr = "A", sync_time = "100ms", at = "2500ms", every = "1s", arrivals = "fixed", until = "5s", for = "3s"`),
		`expect = [{ fault = "x", fired = 3, hits = 5 }]`),
	Entry("takes from reduced-disk only what is younger than write_back", alone, local, set("qmgr.A", "storage=reduced-disk", "write_back=400ms"),
		strike(`kind = "power-loss", qmgr = "A", at = "9500ms", for = "1s"`), `expect = [{ delivered = 10 }]`),
	Entry("repeats nothing from a memory queue whose queue manager has a disk", chain, careful, set("qmgr.Hub.queue.Out", "storage=memory"),
		faultList(faultOf(faults.PowerLoss, "Hub", `every = "2s"`, "1ms")), `expect = [{ lost = ">= 1" }]`),
	Entry("repeats no message that is not persistent", chain, careful, set("flow.f", "persistent=false"),
		faultList(faultOf(faults.PowerLoss, "*", `every = "2s"`, "1ms")), `expect = [{ lost = ">= 1" }]`),
	Entry("spares a queue whose own storage is disk", alone, local, downAWhile, set("qmgr.A", "storage=memory"), set("qmgr.A.queue.Q", "storage=disk"),
		`expect = [{ delivered = 10 }]`),
)

var _ = DescribeTable("a repeating fault begins",
	func(keys, fired string) {
		pass(alone, local, set("flow.f", "count=101"), strike(`kind = "clock", qmgr = "A", offset = "1s", for = "1s", `+keys), `expect = [{ fault = "x", fired = "`+fired+`" }]`)
	},
	Entry("after each gap, while flows are putting", `every = "30s", arrivals = "fixed"`, "3"),
	Entry("first at at", `every = "30s", arrivals = "fixed", at = "5s"`, "4"),
	Entry("only before until", `every = "30s", arrivals = "fixed", until = "60s"`, "1"),
	Entry("never, if the flows have ended", `every = "30s", at = "101s"`, "0"),
	Entry("at random by default, as often on average", `every = "100ms", at = "50s"`, "430..570"),
)

var _ = It("gives each match of a fault its own times, unless they are together", func() {
	lost := func(together string) []int64 {
		r := run(alone, set("qmgr.A", "count=2"), `flow = [{ from = "A1", to = "Q", count = 999 }, { from = "A2", to = "Q", count = 999 }]`,
			strike(`kind = "wipe", qmgr = "A*", at = "1s..900s", for = 0, together = `+together))
		Expect(r.Faults[0].Fired).To(BeEquivalentTo(2))
		return slices.Compact([]int64{r.Flows[0].Lost, r.Flows[1].Lost})
	}
	Expect(lost("false")).To(HaveLen(2))
	Expect(lost("true")).To(HaveLen(1))
})
