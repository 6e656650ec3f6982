package scenarios_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/result"
)

const (
	alterSender   = "ALTER CHL(A.B) CHLTYPE(SDR) "
	alterReceiver = "ALTER CHL(A.B) CHLTYPE(RCVR) "
	untriggered   = "ALTER QL(B) NOTRIGGER"
)

// ended has a transmission queue on A, and channels of these types and attributes at each end.
func ended(near, far string) scripts {
	return scripts{
		"A": "DEF QL(B) USAGE(XMITQ); DEF CHL(A.B) CHLTYPE" + near + " XMITQ(B)",
		"B": "DEF QL(Q); DEF CHL(A.B) CHLTYPE" + far,
	}
}

func counts(r *result.Run) result.Counts { return r.Flows[0].Counts }

var _ = DescribeTable("an IBM MQ channel",
	func(network scripts, extra, want string) { goes(network.toml()+"\n"+extra, "A", "Q@B", want) },
	Entry("runs from a sender to a receiver", ended("(SDR) CONNAME(B)", "(RCVR)"), "", "delivered Q@B"),
	Entry("runs from a server with a CONNAME", ended("(SVR) CONNAME(B)", "(RCVR)"), "", "delivered Q@B"),
	Entry("runs from a server that a requester calls, against a firewall", ended("(SVR)", "(RQSTR) CONNAME(A)"),
		`link = [{ between = ["A", "B"], opened_by = "B" }]`, "delivered Q@B"),
	Entry("runs once when both ends call", ended("(SVR) CONNAME(B)", "(RQSTR) CONNAME(A)"), "", "delivered Q@B"),
	Entry("runs from an inactive sender that a requester has call back",
		ended("(SDR) CONNAME(B)", "(RQSTR) CONNAME(A)").with("A", "STOP CHL(A.B) STATUS(INACTIVE)"), "", "delivered Q@B"),
	Entry("does not run from a server that nobody calls", ended("(SVR)", "(RCVR)"), "", "stuck B@A channel_stopped"),
	Entry("does not run when it is stopped", pair.with("A", "STOP CHL(A.B)"), "", "stuck B@A channel_stopped"),
	Entry("runs when it is started again", pair.with("A", "STOP CHL(A.B); START CHL(A.B)"), "", "delivered Q@B"),
	Entry("does not run when its queue is get-disabled", pair.with("A", "ALTER QL(B) GET(DISABLED)"), "", "stuck B@A channel_stopped"),
	Entry("is triggered when it is inactive", pair.with("A", "STOP CHL(A.B) STATUS(INACTIVE)"), "", "delivered Q@B"),
	Entry("stays inactive with no trigger", pair.with("A", untriggered, "STOP CHL(A.B) STATUS(INACTIVE)"), "", "stuck B@A channel_stopped"),
	Entry("retries toward a stopped receiver", pair.with("B", "STOP CHL(A.B)"), "", "stuck B@A unreachable"),
	Entry("retries toward no receiver", pair.with("B", "DELETE CHL(A.B)"), "", "stuck B@A unreachable"),
	Entry("retries against a firewall", pair, `link = [{ between = ["A", "B"], opened_by = "B" }]`, "stuck B@A unreachable"),
	Entry("dead-letters what has no queue", pair.with("B", deadQ, "DELETE QL(Q)"), "", "dead_lettered DEAD@B unknown_queue 2085"),
	Entry("dead-letters what is put-disabled", pair.with("B", deadQ, "ALTER QL(Q) PUT(DISABLED)"), "", "dead_lettered DEAD@B put_disabled 2051"),
	Entry("ends with no DEADQ", pair.with("B", "DELETE QL(Q)"), "", "stuck B@A unknown_queue 2085"),
	Entry("ends with USEDLQ(NO)", pair.with("B", deadQ, "DELETE QL(Q)", alterReceiver+"USEDLQ(NO)"), "", "stuck B@A unknown_queue 2085"),
	Entry("ends with a DEADQ that is undefined", pair.with("B", "ALTER QMGR DEADQ(NONE); DELETE QL(Q)"), "", "stuck B@A unknown_queue 2085"),
	Entry("ends with a DEADQ that is put-disabled", pair.with("B", deadQ, "DELETE QL(Q); ALTER QL(DEAD) PUT(DISABLED)"), "", "stuck B@A unknown_queue 2085"),
)

var _ = Describe("an IBM MQ sender", func() {
	outage := func(length string) string {
		return `fault = [{ kind = "crash", qmgr = "B", at = "500ms", for = "` + length + `" }]`
	}
	two := flows(putting("A", "Q@B", 2, persistent))
	retries := pair.with("A", alterSender+"SHORTRTY(2) SHORTTMR(10) LONGRTY(2) LONGTMR(100)").toml()

	DescribeTable("tries again by its timers", func(length string, latency time.Duration) {
		Expect(slowest(pass(retries, two, outage(length)))).To(BeNumerically("~", latency, time.Second))
	},
		Entry("first the short one", "15s", 20*time.Second),
		Entry("then the long one", "25s", 120*time.Second),
		Entry("to the last try", "200s", 220*time.Second),
	)

	It("stops when its retries run out", func() {
		r := run(retries, two, outage("230s"))
		Expect(r.Flows[0].Reasons).To(Equal(result.Reasons{"channel_stopped": 1}))
		Expect(counts(r).Stuck).To(BeEquivalentTo(1))
	})

	It("connects again at once after a reset", func() {
		Expect(slowest(pass(pair.toml(), two, `fault = [{ kind = "reset", between = ["A", "B"], at = "500ms" }]`))).To(BeNumerically("<", time.Second))
	})

	It("stops at a reset if it has no retries", func() {
		r := run(pair.with("A", alterSender+"SHORTRTY(0) LONGRTY(0)").toml(), two, `fault = [{ kind = "reset", between = ["A", "B"], at = "500ms" }]`)
		Expect(r.Flows[0].Reasons).To(Equal(result.Reasons{"channel_stopped": 1}))
	})

	It("that has stopped is not started by a requester", func() {
		network := ended("(SDR) CONNAME(B) SHORTRTY(1) SHORTTMR(1) LONGRTY(0)", "(RQSTR) CONNAME(A)")
		r := run(network.toml(), two, `fault = [{ kind = "wipe", qmgr = "B", at = "500ms", for = "1m" }]`)
		Expect(counts(r).Stuck).To(BeEquivalentTo(1))
	})

	DescribeTable("goes inactive after DISCINT", func(commands string, delivered int) {
		network := pair.with("A", alterSender+"DISCINT(60)", commands).toml()
		r := run(network, flows(putting("A", "Q@B", 4, `every = "2m"`, "priority = 4")))
		Expect(counts(r).Delivered).To(BeEquivalentTo(delivered))
		Expect(counts(r).Stuck).To(BeEquivalentTo(4 - delivered))
	},
		Entry("and a trigger starts it", "", 4),
		Entry("and stays so without one", untriggered, 1),
		Entry("but not if that is 0", untriggered+";"+alterSender+"DISCINT(0)", 4),
		Entry("but not while it is in use", untriggered+";"+alterSender+"DISCINT(121)", 4),
		Entry("and a trigger for another channel does not start it", "ALTER QL(B) TRIGDATA(OTHER)", 1),
		Entry("nor does one with no initiation queue", "ALTER QL(B) INITQ(' ')", 1),
		Entry("nor does a message below TRIGMPRI", "ALTER QL(B) TRIGMPRI(5)", 1),
		Entry("and a depth trigger waits for enough", "ALTER QL(B) TRIGTYPE(DEPTH) TRIGDPTH(2)", 3),
	)

	DescribeTable("deals itself with a message that is too long for the channel", func(commands, keys string, fate result.Check) {
		network := pair.with("A", commands).with("B", alterReceiver+"MAXMSGL(1000)").toml()
		r := run(network, flows(putting("A", "Q@B", 1, "size = 573", keys), putting("A", "Q@B", 1, "size = 572", keys, `start = "1s"`)))
		Expect(*r.Flows[0].Of(fate)).To(BeEquivalentTo(1))
		Expect(r.Flows[0].Reasons).To(HaveKey("too_large"))
		Expect(r.Flows[1].Stuck).To(Equal(r.Flows[0].Stuck))
		Expect(r.Flows[1].Delivered + r.Flows[1].Stuck).To(BeEquivalentTo(1))
	},
		Entry("by its own DEADQ", deadQ, persistent, result.DeadLettered),
		Entry("by discarding a fast one", "", "persistent = false", result.Lost),
		Entry("or else by ending", "", persistent, result.Stuck),
	)
})

var _ = Describe("an IBM MQ receiver", func() {
	stray := func(keys ...string) string {
		return flows(putting("A", "NONE@B", 1, keys...), putting("A", "Q@B", 5, append(keys, `start = "1s"`)...))
	}

	It("holds up every address behind a message that it cannot deliver", func() {
		r := run(pair.toml(), stray(persistent))
		Expect(r.Flows).To(HaveExactElements(HaveField("Stuck", int64(1)), HaveField("Stuck", int64(5))))
		Expect(notesOf(r)).To(And(ContainSubstring("2085 MQRC_UNKNOWN_OBJECT_NAME"), ContainSubstring("channel A.B ends")))
	})

	It("discards it under IBM's defaults, which the verdict names", func() {
		r := run(pair.toml(), stray())
		Expect(r.Flows).To(HaveExactElements(HaveField("Lost", int64(1)), HaveField("Delivered", int64(5))))
		Expect(notesOf(r)).To(And(ContainSubstring("NPMSPEED(FAST)"), ContainSubstring("DEFPSIST(NO)"), ContainSubstring("DEADQ"), ContainSubstring("2085")))
	})

	DescribeTable("keeps it", func(network scripts) { Expect(counts(run(network.toml(), stray())).Stuck).To(BeEquivalentTo(1)) },
		Entry("if either end is not fast", pair.with("B", alterReceiver+"NPMSPEED(NORMAL)")),
		Entry("if the queue that was opened has DEFPSIST(YES)", pair.with("A", "ALTER QL(B) DEFPSIST(YES)")),
	)

	DescribeTable("pauses for a full queue, MRRTY times MRTMR", func(consumerStart string, deadLettered int) {
		network := pair.with("B", deadQ, "ALTER QL(Q) MAXDEPTH(1)", alterReceiver+"MRRTY(3) MRTMR(2000)").toml()
		r := run(network, flows(putting("A", "Q@B", 2, "every = 0")), `consumer = [{ queue = "Q@B", start = "`+consumerStart+`" }]`)
		Expect(counts(r).DeadLettered).To(BeEquivalentTo(deadLettered))
		Expect(counts(r).Delivered).To(BeEquivalentTo(2 - deadLettered))
	},
		Entry("and goes on if there is room by then", "5.9s", 0),
		Entry("and dead-letters if there is not", "6.1s", 1),
	)
})

var _ = Describe("IBM MQ's non-persistent messages", func() {
	DescribeTable("in flight when a channel breaks", func(network scripts, keys string, lost bool) {
		r := run(network.toml(), flows(putting("A", "Q@B", 100, `every = "20ms"`, keys)),
			`link = [{ between = ["A", "B"], latency = "100ms" }]`, `fault = [{ kind = "reset", between = ["A", "B"], at = "1500ms" }]`)
		Expect(counts(r).Lost + counts(r).Delivered).To(BeEquivalentTo(100))
		Expect(slices.Contains(failedChecks(r), result.Lost)).To(Equal(lost))
		Expect(r.Passed).To(Equal(!lost))
	},
		Entry("are lost on a fast one", pair, "persistent = false", true),
		Entry("are not on a normal one", pair.with("A", alterSender+"NPMSPEED(NORMAL)"), "persistent = false", false),
		Entry("unlike persistent ones", pair, persistent, false),
	)

	DescribeTable("at a restart", func(commands, kind string, lost int) {
		r := run(scripts{"A": "DEF QL(L); DEF QA(X) TARGET(L);" + commands}.toml(), flows(putting("A", "X", 3)),
			`fault = [{ kind = "`+kind+`", qmgr = "A", at = "10s", for = "1s" }]`)
		Expect(counts(r).Lost).To(BeEquivalentTo(lost))
		Expect(counts(r).Delivered).To(BeEquivalentTo(3 - lost))
	},
		Entry("are lost", "", "stop", 3),
		Entry("are what the first queue's DEFPSIST makes them", "ALTER QA(X) DEFPSIST(YES)", "crash", 0),
		Entry("whatever that of the last", "ALTER QL(L) DEFPSIST(YES)", "crash", 3),
		Entry("outlast an orderly one under NPMCLASS(HIGH)", "ALTER QL(L) NPMCLASS(HIGH)", "stop", 0),
		Entry("but not a crash", "ALTER QL(L) NPMCLASS(HIGH)", "crash", 3),
	)

	It("do not outlast a crash for having outlasted a stop", func() {
		r := run(scripts{"A": "DEF QL(L) NPMCLASS(HIGH)"}.toml(), flows(putting("A", "L", 3)),
			`fault = [{ kind = "stop", qmgr = "A", at = "10s", for = "1s" }, { kind = "crash", qmgr = "A", at = "20s", for = "1s" }]`)
		Expect(counts(r).Lost).To(BeEquivalentTo(3))
	})
})

var _ = DescribeTable("DEFPRTY of the first queue opened",
	func(commands string, overtakes bool) {
		network := pair.with("A", "DEF QR(SLOW) RNAME(Q) RQMNAME(B); DEF QR(QUICK) RNAME(Q) RQMNAME(B) DEFPRTY(7)", commands).toml()
		r := pass(network, flows(putting("A", "SLOW", 40, "every = 0", "size = 4000"), putting("A", "QUICK", 1, `start = "1s"`)),
			`link = [{ between = ["A", "B"], bandwidth = "64kbit/s" }]`)
		Expect(r.Flows[1].Latency.Max < r.Flows[0].Latency.Max/2).To(Equal(overtakes))
	},
	Entry("lets a message overtake", "", true),
	Entry("but not under MSGDLVSQ(FIFO)", "ALTER QL(B) MSGDLVSQ(FIFO)", false),
)

var _ = It("leaves messages on an IBM MQ queue with GET(DISABLED), which fails its consumer unless that is expected", func() {
	parts := []string{pair.with("B", "ALTER QL(Q) GET(DISABLED)").toml(), flows(putting("A", "Q@B", 3)), `consumer = [{ queue = "Q@B" }]`}
	r := run(parts...)
	Expect(failedChecks(r)).To(HaveExactElements(result.Application))
	Expect(r.Ended).To(Equal(result.Stalled))
	passes(append(parts, `expect = [{ queue = "Q@B", final_depth = 3 }]`)...)
})
