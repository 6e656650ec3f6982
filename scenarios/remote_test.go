package scenarios_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/result"
)

var _ = Describe("a consumer on another queue manager than its queue's", func() {
	const (
		local   = `flow = [{ name = "f", from = "B", to = "Q", count = 100, confirm = true, size = "10..9000" }]`
		fetches = `consumer = [{ name = "c", queue = "Q@B", on = "A", service_time = "0s..100ms", workers = 2 }]`
		emptied = `expect = [{ queue = "Q@B", final_depth = 0 }]`
		storm   = `fault = [{ kind = "power-loss", qmgr = "*", every = "15s", for = "1ms..2s" }, { kind = "reset", between = ["*", "*"], every = "5s" }, ` +
			`{ kind = "pause", qmgr = "*", every = "40s", for = "1s..90s" }]`
		lossy = `link = [{ between = ["*", "*"], latency = "150ms", loss = "5%" }]`
	)

	It("pays for the round trip", func() {
		passes(direct, local, fetches, `link = [{ between = ["A", "B"], latency = "100ms" }]`, set("consumer.c", "service_time=0"), expecting(`handled_p50 = "100ms..400ms"`))
	})

	DescribeTable("takes each message once through faults",
		func(parts ...string) { passSeeds(20, append(parts, local, fetches, emptied, storm, lossy)...) },
		Entry("over tcp", direct), Entry("over udp", direct, adapter("udp")), Entry("through relays that fail over", twoWays("", "")),
	)

	It("loses some if it does not confirm, but none without a fault", func() {
		passes(direct, local, fetches, lossy, emptied, set("consumer.c", "confirm=false"))
		Expect(runSeeds(5, direct, local, fetches, storm, lossy, set("consumer.c", "confirm=false")).Runs).To(ContainElement(WithTransform(func(r result.Run) int64 { return r.Flows[0].Lost }, BeNumerically(">", 0))))
	})

	It("gets through a gateway from IBM MQ", func() {
		passes(bridged(scripts{}, ""), `flow = [{ from = "Van", to = "Q@M", count = 5 }]`, `consumer = [{ queue = "Q@M", on = "G" }]`, expecting(`queue = "Q@M", final_depth = 0`))
	})

	It("follows its queue when an admin message moves that address", func() {
		passes(`qmgr = [{ name = "A", connections = [{ name = "B" }, { name = "C" }] }, { name = "C", queues = [{ name = "Q" }] }, `+target+`]`,
			`flow = [{ name = "f", from = "A", to = "Q@B", count = 10 }, { name = "g", from = "A", to = "Q@B", start = "2m", count = 10 }]`, fetches,
			`admin = [{ at = "1m", qmgr = "A", action = "delete", connection = "B" }, { at = "1m", qmgr = "A", action = "create", alias = { name = "B", connection = "C" } }]`,
			`expect = [{ flow = "g", delivered_to = "Q@C" }, { flow = "g", handled_max = "< 1m" }]`)
	})

	It("is given time to get there, though the run has nothing else to do", func() {
		passes(direct, `flow = [{ from = "A", to = "AdminReplyQ", count = 1 }]`, fetches, `fault = [{ kind = "crash", qmgr = "B", at = 0, for = "1s" }]`)
	})

	DescribeTable("fails the run if it never gets there",
		func(reason, network string) {
			r := run(network, local, fetches)
			Expect(failedChecks(r)).To(HaveExactElements(result.Application))
			Expect(r.Failures[0].Detail).To(HaveSuffix("never reached Q@B: " + reason))
		},
		Entry("for a store at the start", "not_synchronous", pushed),
		Entry("for a store on the way", "not_synchronous", twoWays("", out)),
		Entry("for no route", "no_route", `qmgr = [{ name = "A" }, `+target+`]`),
		Entry("for a machine that never starts", "it had no answer", direct+"\n"+`fault = [{ kind = "crash", qmgr = "A", at = 0 }]`),
		Entry("for an alias that leads to another queue", "its gets went to another queue",
			`qmgr = [{ name = "A", connections = [{ name = "C", aliases = "B" }] }, { name = "C", queues = [{ name = "Q" }] }, `+target+`]`),
	)
})
