package scenarios_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/faults"
)

var _ = DescribeTable("a queue manager restarts and drains", passes,
	Entry("a local queue, though its disk stays full", alone, local, later, set("flow.f", "count=2000", "every=10ms"),
		`fault = [{ kind = "disk-full", qmgr = "A", at = "30s" }, { kind = "crash", qmgr = "A", at = "40s", for = "1s" }]`,
		`expect = [{ handled_max = "< 2m" }, { queue = "Q@A", final_depth = 0 }]`),
	Entry("what it has to send, though its disk stays full", pushed, ten, set("flow.f", "count=2000", "every=10ms"),
		`fault = [{ kind = "stop", qmgr = "B", at = 0, for = "1m" }, { kind = "disk-full", qmgr = "A", at = "30s" }, { kind = "power-loss", qmgr = "A", at = "40s", for = "1s" }]`,
		`expect = [{ delivered = 2000 }, { queue = "Out@A", drain_time = "< 65s" }]`),
	Entry("although it is restarted again and again on a full disk", alone, local, set("flow.f", "count=600"), `consumer = [{ queue = "Q", start = "10m" }]`,
		`fault = [{ kind = "disk-full", qmgr = "A", at = "30s" }, { kind = "crash", qmgr = "A", at = "40500ms", every = "1s", arrivals = "fixed", for = "100ms" }]`,
		`expect = [{ refused = 570, delivered = 30 }, { queue = "Q@A", final_depth = 0 }]`),
	Entry("although every queue is full", chain, careful, set("qmgr.*.queue.*", "max_depth=3"), set("consumer.c", "start=5m"),
		faultList(faultOf(faults.Crash, "*", `at = "2m"`, "1s")), `expect = [{ delivered = 200, handled_max = "< 8m" }, { queue = "*", peak_depth = "<= 3" }]`),
)

var _ = DescribeTable("a queue manager carries many times what its small disk holds",
	func(size string) {
		for _, confirm := range []string{"confirm=true", "confirm=false"} {
			passSeeds(5, chain, careful, set("qmgr.*", "disk_size="+size), set("flow.f", "count=1000", "every=0", confirm),
				faultList(faultOf(faults.PowerLoss, "*", `at = "5s..20s"`, "1s")), `expect = [{ reason = "disk_full" }, { qmgr = "*", peak_disk = "<= `+size+`" }]`)
		}
	},
	Entry(nil, "32kB"), Entry(nil, "64kB"), Entry(nil, "512kB"),
)

var _ = It("a put to a protected queue gets through, though the discovery of that protection was tampered with", func() {
	passSeeds(250, `qmgr = [
		{ name = "A", connections = [{ name = "B" }, { name = "C", via = "B" }] },
		{ name = "B", connections = [{ name = "C" }] },
		{ name = "C", queues = [{ name = "Q", cryptor = "aes" }] }]`,
		`flow = [{ from = "A", to = "Q@C", count = 2, confirm = true, retry = "1s" }]`,
		`fault = [{ kind = "tamper", between = ["B", "C"], chance = "50%", at = 0, for = "20s" }]`)
})

var _ = Describe("once a hop in the clear is no longer tampered with, nothing waits for ever", func() {
	const tampering = `fault = [{ kind = "tamper", between = ["B", "C"], chance = "30%", at = 0, for = "20s" }]`
	network := func(adapter, queueOfA, queueOfB, queueOfC string) string {
		return fmt.Sprintf(`qmgr = [
			{ name = "A", connections = [{ name = "B" }, { name = "C", via = "B" }], queues = [%s] },
			{ name = "B", connections = [{ name = "C", adapter = %[4]q }], queues = [%[2]s] },
			{ name = "C", connections = [{ name = "B", adapter = %[4]q }], queues = [{ name = "Q" }, %[3]s] }]`, queueOfA, queueOfB, queueOfC, adapter)
	}
	drains := func(parts ...string) {
		for _, r := range runSeeds(450, append(parts, tampering)...).Runs {
			Expect(r.Ended).To(BeEquivalentTo("drained"), "seed %d", r.Seed)
			Expect(r.Flows[0].Stuck+r.Flows[0].Unsent).To(BeZero(), "seed %d", r.Seed)
		}
	}
	for _, adapter := range []string{"tcp", "udp"} {
		DescribeTable("over "+adapter, drains,
			Entry("a synchronous put", network(adapter, "", "", ""), `flow = [{ from = "A", to = "Q@C", count = 3, confirm = true, retry = "1s" }]`),
			Entry("a message in parts", network(adapter, `{ name = "Q", type = "remote", qmgr = "C", mode = "async" }`, "", ""),
				`flow = [{ from = "A", to = "Q@C", count = 3, size = "20KiB" }]`),
			Entry("a pull", network(adapter, "", `{ name = "K", type = "store-and-forward", destinations = "C" }`, `{ name = "K", type = "home-server", qmgr = "B", poll = "2s" }`),
				`flow = [{ from = "A", to = "Q@C", count = 3, retry = "1s" }]`),
		)

		It("for a remote get over "+adapter+", which leaves no message locked and gets none twice", func() {
			for _, r := range runSeeds(450, network(adapter, "", "", ""), `flow = [{ from = "C", to = "Q", count = 3 }]`,
				`consumer = [{ queue = "Q@C", on = "A" }]`, tampering).Runs {
				Expect(r.Ended).To(BeEquivalentTo("drained"), "seed %d", r.Seed)
				Expect(r.Flows[0].Stuck+r.Flows[0].Duplicated).To(BeZero(), "seed %d", r.Seed)
			}
		})
	}

	It("on an IBM MQ channel", func() {
		drains(`qmgr = [
			{ name = "B", script = "DEFINE QLOCAL(C) USAGE(XMITQ)\nDEFINE CHANNEL(B.C) CHLTYPE(SDR) CONNAME('C') XMITQ(C)" },
			{ name = "C", script = "DEFINE QLOCAL(Q) DEFPSIST(YES)\nDEFINE CHANNEL(B.C) CHLTYPE(RCVR)" }]`, `flow = [{ from = "B", to = "Q@C", count = 3 }]`)
	})
})

var _ = Describe("a channel", func() {
	for _, name := range adapters {
		It("is known to be dead after heartbeat and timeout, on "+name, func() {
			r := pass(direct, adapter(name), ten, set("flow.f", "count=2"), set("qmgr.A.connection.B", "heartbeat=5s", "timeout=3s"),
				strike(`kind = "partition", between = ["A", "B"], at = "500ms"`), `expect = [{ in_doubt = 1 }]`)
			// The put is given up once one more dial has timed out.
			Expect(r.SimSeconds).To(BeNumerically("~", 5+3+3, 0.1))
		})

		It("that is dead gives up its place at a listener, on "+name, func() {
			pass(fleet, adapter(name), set("qmgr.B", `listeners=[{ max_channels = 1 }]`), set("qmgr.A.connection.B", "idle_close=1d", "reconnect=1s"),
				`flow = [{ from = "A1", to = "Q@B", count = 1 }, { name = "next", from = "A2", to = "Q@B", count = 1, start = "1s" }]`,
				strike(`kind = "power-loss", qmgr = "A1", at = "1s"`), `expect = [{ flow = "next", latency_max = "58s..62s" }]`)
		})

		for _, slow := range []string{"bandwidth=300bit/s", "latency=20s"} {
			It(fmt.Sprintf("with %s is not taken for dead, on %s", slow, name), func() {
				for _, network := range []string{pushed, pulled} {
					r := pass(network, adapter(name), ten, set("flow.f", "size=5kB"), wire, set("link.wire", slow), `expect = [{ link = "wire", bytes = "< 100kB" }]`)
					Expect(slowest(r)).To(BeNumerically("<", 45*time.Minute))
				}
			})
		}
	}
})

var _ = Describe("a large message", func() {
	const largeThenSmall = `flow = [{ name = "large", from = "A", to = "Q@B", count = 1, size = "2MB" }, { name = "small", from = "A", to = "R@B", count = 10, start = "5s" }]`

	DescribeTable("is not sent again and again, nor starves others, when it is refused as",
		func(reason string, parts ...string) {
			pass(append(parts, pushed, wire, largeThenSmall,
				`expect = [{ flow = "large", stuck = 1, reason = "`+reason+`" }, { flow = "small", latency_max = "< 1s" }, { link = "wire", bytes = "< 10MB" }]`)...)
		},
		Entry("too_large", "too_large", set("qmgr.B.queue.Q", "max_message_size=1MB")),
		Entry("unknown_queue", "unknown_queue", set("flow.large", "to=Typo@B")),
		Entry("queue_full", "queue_full", set("qmgr.B.queue.Q", "max_depth=1"), set("flow.large", "count=2")),
		Entry("disk_full", "disk_full", set("qmgr.B", "disk_size=1MB")),
	)

	for _, name := range adapters {
		It("lets others by on a slow link, on "+name, func() {
			pass(pushed, adapter(name), wire, largeThenSmall, set("link.wire", "bandwidth=64kbit/s", "latency=100ms"),
				`expect = [{ flow = "large", latency_max = "> 4m" }, { flow = "small", latency_max = "< 6s" }]`)
		})

		It("gets across a link that keeps resetting, on "+name, func() {
			for _, network := range []string{pushed, pulled} {
				pass(network, adapter(name), wire, largeThenSmall, set("flow.small", "count=600"), set("link.wire", "bandwidth=256kbit/s", "latency=100ms"),
					strike(`kind = "reset", between = ["A", "B"], every = "10s", arrivals = "fixed"`),
					`expect = [{ flow = "large", latency_max = "< 3m" }, { link = "wire", bytes = "< 3500kB" }]`)
			}
		})
	}
})

var _ = Describe("timers", func() {
	It("take no notice of the wall clock", func() {
		latency := func(offset string) any {
			return pass(pulled, ten, set("flow.f", "count=300"), `fault = [{ kind = "partition", between = ["A", "B"], at = "20s", for = "2m" },
			  { kind = "clock", qmgr = "*", offset = "`+offset+`", every = "30s", for = "20s" }]`).Flows[0].Latency
		}
		Expect(latency("-300d")).To(Equal(latency("1ns")))
		Expect(latency("300d")).To(Equal(latency("1ns")))
	})

	DescribeTable("run for weeks", passes,
		Entry("between polls", pulled, ten, set("qmgr.B.queue.Out", "poll=8w"), set("flow.f", "count=30", "every=1w"), `expect = [{ latency_max = "7w..8w" }]`),
		Entry("until an expiry", alone, local, later, set("flow.f", "every=1w", "expiry=8w"), set("consumer.c", "start=10w1d"), `expect = [{ expired = 3, delivered = 7 }]`),
		Entry("through an outage", pushed, ten, strike(`kind = "partition", between = ["A", "B"], at = "5s", for = "8w"`), `expect = [{ queue = "Out@A", drain_time = "< 3m" }]`),
		Entry("through a pause", pushed, ten, strike(`kind = "pause", qmgr = "A", at = "5s", for = "8w"`), `expect = [{ latency_max = "8w..8w1m" }]`),
		Entry("in a back-off", pushed, ten, set("qmgr.A.connection.B", "reconnect=8w..9w"), strike(`kind = "crash", qmgr = "B", at = 0, for = "1s"`),
			`expect = [{ latency_max = "8w..9w1s" }]`),
		Entry("on an open channel", pushed, ten, set("flow.f", "every=8w"), set("qmgr.A.connection.B", "heartbeat=5w", "timeout=5w", "idle_close=100w"),
			`expect = [{ latency_p50 = "< 4ms" }]`),
	)
})

var _ = Describe("a fleet of 1,000", func() {
	for _, kind := range []faults.Kind{faults.Crash, faults.PowerLoss} {
		It(fmt.Sprintf("does not come back in step after its server's %s", kind), func() {
			r := pass(pushed, set("qmgr.A", "count=1000"), fleetTen, set("flow.f", "count=1", "every=0", "start=1s"), faultList(faultOf(kind, "B", `at = 0`, "10m")))
			perSecond := map[time.Duration]int{}
			for _, queue := range r.Queues {
				if queue.DrainTime != nil && queue.Queue != "Q@B" {
					perSecond[time.Duration(*queue.DrainTime).Truncate(time.Second)]++
				}
			}
			Expect(perSecond).To(HaveEach(BeNumerically("<", 60)))
		})
	}
})

var _ = Describe("a sound route drains promptly", func() {
	for _, kind := range survivable {
		It(fmt.Sprintf("after a long %s", kind), func() {
			for _, name := range adapters {
				for _, network := range []string{chain, pulled} {
					// The longest wait is a back-off of a minute, after a dial that timed out.
					passSeeds(2, network, adapter(name), careful, set("flow.f", "every=3s"), faultList(faultOf(kind, "B", `at = "1m..2m"`, "20m..30m")),
						`expect = [{ queue = "Out", drain_time = "< 95s" }]`)
				}
			}
		})
	}
})

var _ = DescribeTable("a stream that becomes very slow is not taken for dead", func(name string) {
	pass(direct, adapter(name), `flow = [{ from = "A", to = "Q@B", count = 2, size = "2MB", every = "20s" }]`,
		`link = [{ between = ["A", "B"], profile = "wan" }]`,
		`fault = [{ kind = "degrade", between = ["A", "B"], bandwidth = "2400bit/s", at = "10s" }]`, `expect = [{ accepted = 2, delivered = 2 }]`)
}, Entry(nil, "tcp"), Entry(nil, "http"))

var _ = It("sets aside a message that the receiver's disk can never hold, and sends the rest", func() {
	pass(pushed, set("qmgr.B", "disk_size=1MB"),
		`flow = [{ name = "huge", from = "A", to = "Q@B", count = 1, size = "2MB" }, { name = "small", from = "A", to = "Q@B", count = 5, start = "1s" }]`,
		`expect = [{ flow = "huge", stuck = 1, reason = "disk_full" }, { flow = "small", delivered = 5 }]`)
})

var _ = It("lets urgent messages past a backlog for many other addresses", func() {
	pass(pushed, set("qmgr.B", "external=true"), `link = [{ between = ["A", "B"], bandwidth = "64kbit/s" }]`,
		flowsTo(40, `from = "A", count = 100, every = 0, priority = 0`, `{ name = "alarm", from = "A", to = "Q@B", count = 20, every = 0, start = "30s", priority = 9 }`),
		`expect = [{ flow = "alarm", latency_max = "< 10s" }, { flow = "flow40", latency_max = "> 1m" }]`)
})

func flowsTo(addresses int, keys, last string) string {
	flows := []byte("flow = [")
	for i := range addresses {
		flows = fmt.Appendf(flows, `{ to = "P%d@B", %s }, `, i, keys)
	}
	return string(flows) + last + "]"
}
