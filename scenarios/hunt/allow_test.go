package hunt_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/hunt"
)

// pushing has A push Q to B, with more keys for the remote queue and for B.
func pushing(remote, b string) string {
	return `qmgr = [{ name = "A", connections = [{ name = "B" }], queues = [{ name = "W", backout_threshold = 3 }, { name = "R" },
		{ name = "Q", type = "remote", qmgr = "B", mode = "async", ` + remote + ` }] }, { name = "B", ` + b + ` }]`
}

func alone(queues string) string { return `qmgr = [{ name = "A", queues = [` + queues + `] }]` }

func toQ(keys string) string { return `flow = [{ from = "A", to = "Q@B", count = 9, ` + keys + ` }]` }

const (
	channel = `qmgr = [{ name = "A", script = "DEFINE QL(B) USAGE(XMITQ)\nDEFINE CHL(C) CHLTYPE(SDR) CONNAME(b) XMITQ(B) DISCINT(0)" },
		{ name = "B", script = "DEFINE QL(Q) MAXMSGL(100)\nDEFINE CHL(C) CHLTYPE(RCVR)" }]`
	local      = `flow = [{ from = "A", to = "Q", count = 50 }]`
	publishing = `flow = [{ from = "A", topic = "a", count = 50, start = "20m" }]`
	forwarding = `flow = [{ from = "A", to = "W", count = 9 }]` + "\n" + `consumer = [{ queue = "W", forward = "Q@B" }]`
	inMemory   = `queues = [{ name = "Q", storage = "memory" }]`
)

var _ = Describe("what a hunt allows", func() {
	hunted := func(parts []string) *hunt.Result {
		return huntIn(strings.Join(parts, "\n"), hunt.Options{Seed: 1, Seeds: 60})
	}

	DescribeTable("hides no flow that fails with no fault",
		func(harm string, parts ...string) {
			Expect(hunted(parts).Finding).To(HaveField("Flaw", ContainSubstring(harm+" with no fault at all")))
			Expect(huntIn(strings.Join(parts, "\n"), hunt.Options{Exhaustive: true}).Found).To(BeTrue())
		},
		Entry("for an expiry", "expire", pushing("", ""), toQ(`expiry = "5m"`)),
		Entry("for a schedule", "get stuck", pushing("schedule = { depth = 2 }", ""), toQ("")),
		Entry("for an admin message", "are dead-lettered", pushing("", `undeliverable = "dead-letter"`), toQ(""),
			`admin = [{ qmgr = "B", action = "create", queue = { name = "Other" } }]`),
		Entry("for a backout threshold", "are dead-lettered", pushing("", `undeliverable = "dead-letter"`), forwarding),
		Entry("for not being persistent", "are lost", channel, toQ("")),
		Entry("for a channel that ends before the flow's own start", "get stuck", strings.Replace(channel, "DISCINT(0)", "DISCINT(6000)", 1),
			toQ(`start = "2h", size = 8, persistent = true`)),
		Entry("for a topic that no flow has", "by their consumer", alone(`{ name = "Q" }`), publishing, `consumer = [{ queue = "Q", topic = "b" }]`),
		Entry("for a consumer's first machine", "by their consumer",
			`qmgr = [{ name = "B", connections = [{ name = "A" }] }, { name = "C" }, { name = "A", queues = [{ name = "Q" }] }]`,
			local, `consumer = [{ queue = "Q@A", on = ["B", "C"] }]`),
	)

	DescribeTable("leaves no way untested for a trial's being over too soon",
		func(parts ...string) {
			Expect(hunted(parts).Finding).To(HaveField("Flaw", ContainSubstring("are lost when")))
			Expect(huntIn(strings.Join(parts, "\n"), hunt.Options{Exhaustive: true}).Found).To(BeTrue())
		},
		Entry("for a subscriber", alone(`{ name = "Q", storage = "memory" }`), publishing, `consumer = [{ queue = "Q", topic = "a", start = "19m" }]`),
		Entry("for a schedule", pushing(`schedule = { hours = "22:00..23:00" }`, inMemory), toQ(`start = "22h", expiry = "1h"`)),
	)

	DescribeTable("holds also for",
		func(parts ...string) { Expect(hunted(parts).Finding).To(BeNil()) },
		Entry("a subscriber's queue that expires", alone(`{ name = "Q", expiry = "2s" }`), publishing, `consumer = [{ queue = "Q", topic = "a" }]`),
		Entry("replies that expire", `flow = [{ from = "A", to = "Q@B", count = 50, reply_to = "R" }]`, `consumer = [{ queue = "Q@B", reply = true }]`,
			pushing("", `connections = [{ name = "A" }], queues = [{ name = "Q" }, { name = "R", type = "remote", qmgr = "A", mode = "async", expiry = "2s" }]`)),
		Entry("replies that fail over through a store", `flow = [{ from = "A", to = "Q@B", count = 50, reply_to = "R" }]`, `consumer = [{ queue = "Q@B", reply = true }]`,
			`qmgr = [{ name = "A", connections = [{ name = "B" }, { name = "C" }], queues = [{ name = "R" }, { name = "Kept", type = "home-server", qmgr = "C" }] },
			{ name = "B", connections = [{ name = "Near", host = "A" }, { name = "C" }, { name = "A", via = ["Near", "C"] }], queues = [{ name = "Q" }] },
			{ name = "C", queues = [{ name = "Kept", type = "store-and-forward", destinations = ["A"] }] }]`),
		Entry("an expiry that an admin message sets", alone(`{ name = "Q" }`), local, `consumer = [{ queue = "Q" }]`,
			`admin = [{ qmgr = "A", action = "update", queue = { name = "Q", expiry = "20s" } }]`),
		Entry("a threshold that one sets", alone(`{ name = "Q" }, { name = "R" }`), local, `consumer = [{ queue = "Q", forward = "R", service_time = "100ms" }]`,
			`admin = [{ qmgr = "A", action = "update", queue = { name = "Q", backout_threshold = 1 } }]`),
		Entry("a route that one takes from a fleet's second member",
			`qmgr = [{ name = "A", count = 2, connections = [{ name = "B" }] }, { name = "B", queues = [{ name = "Q" }] }]`,
			`flow = [{ from = "A*", to = "Q@B", count = 5 }]`, `admin = [{ qmgr = "A2", at = "1m", action = "delete", connection = "B" }]`),
		Entry("publications among admin messages", alone(`{ name = "Q" }`), publishing, `consumer = [{ queue = "Q", topic = "a" }]`,
			`admin = [{ qmgr = "A", action = "create", queue = { name = "Other" } }]`),
		Entry("a consumer that is triggered by depth", alone(`{ name = "Q", trigger = "depth", trigger_depth = 5 }`), local, `consumer = [{ queue = "Q", triggered = true }]`),
	)

	It("is named if it leaves a way untested", func() {
		Expect(hunted([]string{pushing(`schedule = "trigger"`, inMemory), toQ("")}).SetAside).To(ConsistOf(ContainSubstring("wait for a trigger")))
	})
})
