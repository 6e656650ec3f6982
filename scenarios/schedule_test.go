package scenarios_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func schedule(terms string) string { return set("qmgr.A.queue.Out", "schedule="+terms) }

var _ = DescribeTable("a schedule", passes,
	Entry("holds messages until its hours", pushed, ten, schedule(`{ hours = "22:00..06:00" }`), set("flow.f", "start=12h"), expecting(`latency_max = "10h..10h1s"`)),
	Entry("lets them go within hours that run past midnight", pushed, ten, schedule(`{ hours = "22:00..06:00" }`), expecting(`latency_max = "< 1s"`)),
	Entry("takes the nearest of several hours", pushed, ten, schedule(`{ hours = ["9:00..9:30", "03:15..04:00"] }`), expecting(`latency_max = "3h15m..3h15m1s"`)),
	Entry("stops at the end of its hours", pushed, ten, schedule(`{ hours = "00:00..00:01" }`), set("flow.f", "start=55.5s"), expecting(`latency_p50 = "< 1s", latency_max = "> 23h"`)),
	Entry("follows the wall clock", pushed, ten, schedule(`{ hours = "12:00..13:00" }`), `fault = [{ kind = "clock", qmgr = "A", at = "1m", offset = "11h" }]`, expecting(`latency_max = "< 1h1s"`)),
	Entry("holds over a restart", pushed, ten, restarts, schedule(`{ hours = "02:00..03:00" }`), expecting(`latency_p50 = "> 1h59m"`)),
	Entry("holds what is pulled", pulled, ten, schedule(`{ hours = "01:00..02:00" }`), expecting(`latency_max = "1h..1h11s"`)),
	Entry("lets the urgent through, and no others", pushed, schedule(`{ priority = 7 }`),
		`flow = [{ name = "low", from = "A", to = "Q@B", count = 10, priority = 6 }, { name = "high", from = "A", to = "Q@B", count = 10, priority = 7 }]`,
		`expect = [{ flow = "low", stuck = 10, reason = "scheduled" }, { flow = "high", latency_max = "< 1s" }]`),
	Entry("sends in batches of its depth", pushed, ten, schedule(`{ depth = 4 }`), expecting(`delivered = 8, stuck = 2, latency_max = "3s..3.1s"`)),
	Entry("counts the depth over all addresses", pushed, schedule(`{ depth = 5 }`), set("flow.f", "to=*@B"), ten, expecting(`delivered = 10, latency_max = "4s..4.1s"`)),
	Entry("waits for a trigger", pushed, ten, schedule("trigger"), admins(`qmgr = "A", at = "5.5s", action = "trigger"`), expecting(`delivered = 6, stuck = 4`)),
	Entry("is triggered by name", pushed, ten, schedule("trigger"), admins(on("A", "1m", "trigger", `queue = "Out"`))),
	Entry("holds again once what a trigger let go has been dead-lettered", pushed, ten, schedule("trigger"), set("qmgr.A", "connections=[]", "undeliverable=dead-letter"),
		admins(`qmgr = "A", at = "5.5s", action = "trigger"`), expecting(`dead_lettered = 6, stuck = 4`)),
	Entry("holds again once what a trigger let go has been purged", pushed, schedule("trigger"),
		`flow = [{ name = "f", from = "A", to = "Q@B", count = 2, every = "10m" }]`, `fault = [{ kind = "crash", qmgr = "B", at = "1s", for = "1m" }]`,
		admins(`qmgr = "A", at = "2s", action = "trigger"`, on("A", "3s", "clear", `queue = "Out", purge = true`)), expecting(`lost = 1, stuck = 1`)),
	Entry("is lifted by an admin message", pushed, ten, schedule("trigger"), admins(on("A", "1m", "update", `queue = { name = "Out", schedule = "always" }`))),
	Entry("is set by one", pushed, late, admins(on("A", "1s", "update", `queue = { name = "Out", schedule = { hours = "20:00..21:00" } }`)), expecting(`latency_p50 = "> 19h"`)),
	Entry("does not hold up another queue behind a strict receiver", pushed, set("qmgr.B", "undeliverable=stop-channel"),
		set("qmgr.A", `queues=[`+out+`, { name = "R", type = "remote", qmgr = "B", mode = "async" }]`), schedule("trigger"),
		`flow = [{ name = "held", from = "A", to = "Q@B", count = 10 }, { name = "free", from = "A", to = "R@B", count = 10 }]`,
		admins(on("A", "3.5s", "trigger", `queue = "Out"`)), `expect = [{ flow = "held", stuck = 6 }]`),
)

var _ = DescribeTable("a home-server queue with no poll", passes,
	Entry("pulls on a trigger", pulled, ten, set("qmgr.B.queue.Out", "poll=0"), admins(`qmgr = "B", at = "1m", action = "trigger"`), expecting(`latency_max = "59s..61s"`)),
	Entry("does not pull because something else is changed", pulled, late, set("qmgr.B.queue.Out", "poll=0"),
		admins(on("B", "2m", "create", `queue = { name = "S" }`)), stuckAs("not_pulled")),
	Entry("pulls once it has been given a way", pulled, late, set("qmgr.B.queue.Out", "poll=0"), set("qmgr.B.connection.A", "host=Nobody"),
		admins(on("B", "2m", "update", `connection = { name = "A", host = "A" }`))),
	Entry("pulls when its queue manager sends", pulled, set("qmgr.B.queue.Out", "poll=0", "poll_on_send=true"),
		`flow = [{ name = "f", from = "A", to = "Q@B", start = "1s", count = 10 }, { from = "B", to = "SYSTEM.DEFAULT.LOCAL.QUEUE@A", start = "2m", count = 1 }]`,
		expecting(`flow = "f", latency_max = "119s..120s"`)),
)

var _ = Describe("messages that a schedule holds back", func() {
	It("are not called unreachable when their channel closes for being idle", func() {
		r := pass(pushed, schedule(`{ hours = ["00:00..00:01", "05:00..06:00"] }`), `flow = [{ from = "A", to = "Q@B", count = 2, every = "2m" }]`)
		Expect(slowest(r)).To(BeNumerically(">", 4*time.Hour))
		Expect(r.Flows[0].Reasons).To(BeEmpty())
	})

	It("are explained if they are left at the end", func() {
		Expect(run(pushed, ten, schedule("trigger")).Failures[0].Notes).To(ContainElement(ContainSubstring("schedule or rule holds them back")))
	})
})

var _ = It("a home-server queue keeps to its poll while something else is changed", func() {
	hourly := set("qmgr.B.queue.Out", "poll=1h")
	Expect(slowest(pass(pulled, late, hourly, admins(on("B", "2m", "create", `queue = { name = "S" }`))))).To(And(
		BeNumerically(">", 2*time.Minute), BeNumerically("~", slowest(pass(pulled, late, hourly)), time.Second)))
})
