package scenarios_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/result"
)

// admins is a part with these admin messages, each given by its keys.
func admins(tables ...string) string { return "admin = [{ " + strings.Join(tables, " }, { ") + " }]" }

// on is an admin message that a queue manager sends itself.
func on(qmgr, at, action, rest string) string {
	return fmt.Sprintf(`qmgr = %q, at = %q, action = %q, %s`, qmgr, at, action, rest)
}

const (
	// late puts at 60s, 61s and so on to 69s.
	late = `flow = [{ name = "f", from = "A", to = "Q@B", start = "1m", count = 10 }]`
	// restarts cuts every queue manager's power at 30s.
	restarts = `fault = [{ kind = "power-loss", qmgr = "*", at = "30s", for = "1s" }]`
)

func expecting(keys string) string { return "expect = [{ " + keys + " }]" }

func refusedAs(reason string) string { return expecting(`refused = 10, reason = "` + reason + `"`) }

func stuckAs(reason string) string { return expecting(`stuck = 10, reason = "` + reason + `"`) }

var _ = DescribeTable("an admin message takes effect, and outlasts a power loss, when it",
	func(parts ...string) {
		passes(append(parts, late)...)
		passes(append(parts, late, restarts, "journal_segment = 256")...)
	},
	Entry("creates a remote queue", direct, admins(on("A", "1s", "create", `queue = { name = "Q", type = "remote", qmgr = "B", mode = "async" }`)),
		expecting(`queue = "Q@A", peak_depth = 1`)),
	Entry("updates a queue", direct, admins(on("B", "1s", "update", `queue = { name = "Q", put_disabled = true }`)), refusedAs("put_disabled")),
	Entry("updates one key and leaves the others", direct, set("qmgr.B.queue.Q", "max_depth=4"),
		admins(on("B", "1s", "update", `queue = { name = "Q", priority = 9 }`)), expecting(`refused = 6, reason = "queue_full"`)),
	Entry("updates a built-in queue", direct, set("flow.f", "to=AdminReplyQ@B"), admins(on("B", "1s", "update", `queue = { name = "AdminReplyQ", max_message_size = 8 }`)), refusedAs("too_large")),
	Entry("deletes a queue", direct, admins(on("B", "1s", "delete", `queue = "Q"`)), refusedAs("unknown_queue")),
	Entry("deletes a queue, and creates it anew", direct, admins(on("B", "1s", "delete", `queue = { name = "Q" }`), on("B", "2s", "create", `queue = { name = "Q", max_depth = 3 }`)),
		expecting(`refused = 7`)),
	Entry("has a queue pushed that was pulled", pulled, set("qmgr.B", "role=server", `queues=[{ name = "Q" }]`),
		admins(on("A", "1s", "create", `connection = { name = "B" }`), on("A", "2s", "update", `queue = { name = "Out", forward_to = "B" }`))),
	Entry("creates a home-server queue", pulled, set("qmgr.B", `queues=[{ name = "Q" }]`), admins(on("B", "1s", "create", `queue = { name = "Out", type = "home-server", qmgr = "A" }`))),
	Entry("changes a poll", pulled, admins(on("B", "1s", "update", `queue = { name = "Out", poll = "1s" }`)), expecting(`latency_max = "< 1.1s"`)),
	Entry("deletes a connection", pushed, admins(on("A", "1s", "delete", `connection = "B"`)), stuckAs("no_route")),
	Entry("changes a connection's adapter", pushed, set("qmgr.B", `listeners=[{ adapter = "udp" }]`), admins(on("A", "1s", "update", `connection = { name = "B", adapter = "udp" }`))),
	Entry("makes an indirect connection direct", direct, set("qmgr.A.connection.B", "via=Nowhere"), admins(on("A", "1s", "update", `connection = { name = "B" }`))),
	Entry("stops a connection", pushed, admins(on("A", "1s", "stop", `connection = "B"`)), stuckAs("unreachable")),
	Entry("starts it again", pushed, admins(on("A", "1s", "stop", `connection = "B"`), on("A", "5m", "start", `connection = "B"`)), expecting(`latency_max = "4m..4m1s"`)),
	Entry("creates a queue's alias", direct, set("flow.f", "to=Old@B"), admins(on("B", "1s", "create", `alias = { name = "Old", queue = "Q" }`)), expecting(`delivered_to = "Q@B"`)),
	Entry("moves an alias", direct, set("flow.f", "to=Old@B"), set("qmgr.B.queue.Q", `aliases=["Old"]`),
		admins(on("B", "1s", "update", `alias = { name = "Old", queue = "R" }`)), expecting(`delivered_to = "R@B"`)),
	Entry("creates a connection's alias", direct, set("flow.f", "to=Q@Far"), admins(on("A", "1s", "create", `alias = { name = "Far", connection = "B" }`))),
	Entry("creates an alias of its own", alone, admins(on("A", "1s", "create", `alias = { name = "B" }`)), expecting(`delivered_to = "Q@A"`)),
	Entry("deletes an alias", alone, set("qmgr.A", `aliases=["B"]`), admins(on("A", "1s", "delete", `alias = "B"`)), refusedAs("no_route")),
	Entry("deletes a listener", direct, admins(on("B", "1s", "delete", `listener = { adapter = "tcp" }`)), refusedAs("unreachable")),
	Entry("creates a listener", direct, set("qmgr.B", `listeners=[]`), admins(on("B", "1s", "create", `listener = { max_channels = 1 }`))),
	Entry("updates a property", pushed, set("flow.f", "to=None@B"), admins(on("B", "1s", "update", `properties = { undeliverable = "dead-letter" }`)), expecting(`dead_lettered = 10`)),
)

var _ = DescribeTable("an admin message fails, changes nothing, and fails the run unless that is expected, when it",
	func(problem, table string, parts ...string) {
		r := run(append(parts, pushed, ten, admins(table))...)
		Expect(failedChecks(r)).To(HaveExactElements(result.Admin))
		Expect(r.Failures[0].Detail).To(ContainSubstring(problem))
		Expect(r.Flows[0].Delivered).To(BeEquivalentTo(10))
		passes(append(parts, pushed, ten, admins(table+`, expect = "failed"`))...)
	},
	Entry("creates what exists", "there is a queue Q already", on("B", "5s", "create", `queue = { name = "Q" }`)),
	Entry("updates what does not", "there is no connection C", on("A", "5s", "update", `connection = { name = "C", via = "B" }`)),
	Entry("deletes a queue that has messages", "Q holds 5 messages, which only purge = true removes", on("B", "4.5s", "delete", `queue = "Q"`)),
	Entry("clears one", "only purge", on("B", "4.5s", "clear", `queue = "Q"`)),
	Entry("deletes a built-in queue", "built in", on("B", "5s", "delete", `queue = "AdminQ"`)),
	Entry("deletes a queue that is not as described", "forward_to is not as given", on("A", "20s", "delete", `queue = { name = "Out", forward_to = "C" }`)),
	Entry("deletes a listener that is not as described", "max_channels is not as given", on("B", "5s", "delete", `listener = { max_channels = 5 }`)),
	Entry("deletes another queue's alias", "queue is not as given", on("B", "5s", "delete", `alias = { name = "Old", queue = "R" }`), set("qmgr.B.queue.Q", `aliases=["Old"]`)),
	Entry("deletes a queue with a locked message, even with purge", "Q is in use, with 1 message locked", on("B", "4.5s", "delete", `queue = "Q", purge = true`),
		`consumer = [{ queue = "Q@B", service_time = "1m" }]`),
	Entry("triggers a local queue", "neither pulls", on("B", "5s", "trigger", `queue = "Q"`)),
	Entry("clears a queue that stores nothing", "stores nothing", on("B", "5s", "clear", `queue = "S"`),
		set("qmgr.B", `queues=[{ name = "Q" }, { name = "S", type = "remote", qmgr = "A", mode = "sync" }]`)),
	Entry("changes a queue's storage", "cannot be changed", on("B", "5s", "update", `queue = { name = "Q", storage = "memory" }`)),
	Entry("wants a disk where there is none", "keeps nothing on a disk", on("B", "5s", "create", `queue = { name = "S", storage = "disk" }`), set("qmgr.B", "storage=memory")),
	Entry("gives a client a listener", "a client cannot be called", on("A", "5s", "create", `listener = {}`), set("qmgr.A", "role=client")),
	Entry("stops a bridge where there is none", "only a gateway", on("A", "5s", "stop", `bridge = "B"`)),
	Entry("stops a channel at MQe", "only IBM MQ", on("A", "5s", "stop", `channel = "B"`)),
)

var _ = Describe("an admin message", func() {
	const create = `from = "A", qmgr = "B", at = "1s", action = "create", queue = { name = "S" }`
	wayBack := set("qmgr.B", `connections=[{ name = "A" }]`)

	It("is listed with who, what, when and the outcome", func() {
		deed := pass(pushed, wayBack, ten, admins(create)).Admin[0]
		Expect([]string{deed.From, deed.QMgr, deed.Command, string(deed.Outcome)}).To(HaveExactElements("A", "B", "create queue S", "done"))
		Expect(deed.Sent).To(BeEquivalentTo(time.Second))
		Expect(*deed.Taken).To(And(BeNumerically(">", deed.Sent), BeNumerically("<", *deed.Answered)))
	})

	DescribeTable("fails the run",
		func(detail string, parts ...string) {
			r := run(append(parts, ten)...)
			Expect(failedChecks(r)).To(ContainElement(result.Admin))
			Expect(r.Failures[0].Detail).To(ContainSubstring(detail))
		},
		Entry("if its reply has no way back", "never answered: the reply is on SYSTEM.OUTBOUND@B, for no_route", pushed, admins(create)),
		Entry("if it has no way there", "was refused: no_route", pushed, admins(strings.Replace(create, `"A", qmgr = "B"`, `"B", qmgr = "A"`, 1))),
		Entry("if it is never pulled", "the message is on Out@A, for not_pulled", pulled, set("qmgr.B.queue.Out", "poll=0"), admins(create)),
		Entry("if it succeeds where a failure was expected", `was done, but "failed" was expected`, pushed, wayBack, admins(create+`, expect = "failed"`)),
		Entry("if its answer is not as expected", "answered with depth 10, but < 5 was expected", pushed, admins(on("B", "20s", "inquire", `queue = "Q", answer = { depth = "< 5" }`))),
		Entry("if its answer lacks a key", "answered with max_depth unset", pushed, admins(on("B", "20s", "inquire", `queue = "Q", answer = { max_depth = "< 5" }`))),
		Entry("if a name in its answer is in another case", "answered with name Q", pushed, admins(on("B", "20s", "inquire", `queue = "Q", answer = { name = "q" }`))),
	)

	It("may raise a priority, so that later messages pass those that wait", func() {
		passes(pushed, ten, strike(`kind = "partition", between = ["A", "B"], at = 0, for = "1m"`),
			admins(on("A", "4500ms", "update", `queue = { name = "Out", priority = 9 }`)))
	})

	It("answers about a queue's consumers by the keys of a topology", func() {
		const keys = `backout_threshold = 3, backout_queue = "DeadLetterQ", trigger = "depth", trigger_depth = 4, trigger_priority = 2, initiation_queue = "I", depth_high = 50, depth_low = 5`
		passes(`qmgr = [{ name = "A", event_queue = "I", queues = [{ name = "I" }, { name = "Q" }, { name = "R", `+keys+` }] }]`, local,
			admins(on("A", "1s", "inquire", `queue = "R", answer = { type = "local", `+keys+` }`)))
	})

	It("inquires about each kind of object", func() {
		passes(pulled, ten, set("qmgr.B.queue.Q", `aliases=["Old", "Older"]`, "max_message_size=4KiB"), admins(
			on("B", "1m", "inquire", `queue = "Q", answer = { type = "local", depth = 10, max_message_size = 4096, aliases = ["Old", "Older"] }`),
			on("B", "1m", "inquire", `queue = "R", answer = { type = "Local", priority = 4, put_disabled = false, aliases = [] }`),
			on("B", "1m", "inquire", `queue = { name = "Out", qmgr = "A" }, answer = { poll = "10s" }`),
			on("B", "1m", "inquire", `connection = "A", answer = { adapter = "tcp", idle_close = "300s", stopped = false }`),
			on("B", "1m", "inquire", `alias = "Old", answer = { queue = "Q" }`),
			on("A", "1m", "inquire", `listener = { adapter = "udp" }, answer = { channel = "client-server" }`),
			on("B", "1m", "inquire", `answer = { role = "client", undeliverable = "hold", connections = "A" }`),
		))
	})

	It("removes messages only with purge, and they then count as lost", func() {
		r := run(pushed, ten, admins(on("B", "4.5s", "clear", `queue = "Q", purge = true`)))
		Expect(failedChecks(r)).To(HaveExactElements(result.Lost))
		Expect([]int64{r.Admin[0].Purged, r.Flows[0].Lost}).To(HaveEach(BeEquivalentTo(5)))
		Expect(r.Failures[0].Notes).To(ContainElement(ContainSubstring(`"clear queue Q" purged 5 messages`)))
	})

	It("leaves a purged queue's message in doubt to be settled", func() {
		r := pass(pushed, ten, `fault = [{ kind = "partition", between = ["B", "A"], one_way = true, at = "0.5s", for = "5m" }]`, adapter("udp"),
			admins(on("A", "4m", "delete", `queue = "Out", purge = true`)), expecting(`lost = 0, delivered = 10`))
		Expect(r.Admin[0].Purged).To(BeZero())
	})

	It("does not have a message delivered to a queue that is gone", func() {
		passes(pushed, ten, admins(on("B", "4.5s", "delete", `queue = "Q", purge = true`)), expecting(`lost = 5, stuck = 5, reason = "unknown_queue"`))
	})

	It("has a message rightly delivered by an alias that lasted only among other changes", func() {
		passes(pushed, ten, set("flow.f", "to=Old@B"), expecting(`delivered_to = "Q@B"`), admins(
			on("B", "0s", "create", `queue = { name = "S" }`), on("B", "0s", "create", `alias = { name = "Old", queue = "Q" }`),
			on("B", "0s", "create", `queue = { name = "T" }`), on("B", "1m", "delete", `alias = "Old"`)))
	})

	It("has a message rightly delivered by a way that came two changes after a failover", func() {
		passes(pushed, late, set("qmgr.A", `connections=[{ name = "B", via = ["North", "South"] }, { name = "North" }, { name = "South" }]`),
			admins(on("A", "1s", "update", `connection = { name = "B", via = "North" }`), on("A", "2s", "update", `connection = { name = "B" }`)))
	})

	It("has a message rightly delivered once a circle through a relay is mended", func() {
		passes(late, `qmgr = [`+sender+`, `+target+`, { name = "Relay", connections = [{ name = "B", host = "A" }] }]`, set("qmgr.A.connection.B", "host=Relay"),
			admins(on("Relay", "1s", "update", `connection = { name = "B", host = "B" }`)))
	})

	It("ends a relay's dead-lettering when it mends the way toward a forward_to", func() {
		passes(ten, `qmgr = [`+sender+`, { name = "Hub", undeliverable = "dead-letter" }, `+target+`]`, set("qmgr.B", `aliases=["Far"]`),
			set("qmgr.A", `connections=[{ name = "Hub" }, { name = "Far", via = "Hub" }]`), set("qmgr.A.queue.Out", "forward_to=Far"),
			admins(on("Hub", "4.5s", "create", `connection = { name = "Far" }`)), expecting(`dead_lettered = 5, delivered = 5`))
	})

	It("raises a size limit for a sender that has been told the old one", func() {
		passes(direct, set("qmgr.B.queue.Q", "max_message_size=1KiB"), admins(on("B", "5s", "update", `queue = { name = "Q", max_message_size = "1MiB" }`)),
			`flow = [{ from = "A", to = "Q@B", count = 20 }, { from = "A", to = "Q@B", start = "10s", count = 5, size = "4KiB" }]`)
	})

	It("gives a consumer the queue that it was waiting for", func() {
		passes(pushed, ten, set("flow.f", "to=S@B"), admins(on("B", "1m", "create", `queue = { name = "S" }`)),
			`consumer = [{ queue = "S@B" }]`, expecting(`queue = "S@B", final_depth = 0, peak_depth = ">= 1"`))
	})

	It("is applied once, in order, through stores and pulls, while everything keeps failing", func() {
		var tables []string
		for i := range 12 { // each would fail if it were repeated, or came out of turn
			tables = append(tables, fmt.Sprintf(`from = "A", qmgr = "B", at = "%ds", action = %q, queue = { name = "S" }`, 5*i, []string{"create", "delete"}[i%2]))
		}
		runs := passSeeds(40, pulled, admins(tables...), `flow = [{ from = "A", to = "Q@B", count = 90, confirm = true }]`, "journal_segment = 512",
			`link = [{ between = ["*", "*"], latency = "30ms", loss = "10%" }]`, set("qmgr.B.queue.Out", "poll=1s"),
			`fault = [{ kind = "power-loss", qmgr = "*", every = "4s", for = "1ms..1s" }, { kind = "crash", qmgr = "*", every = "4s", for = "1ms..1s" }]`)
		Expect(runs).To(HaveEach(HaveField("Admin", HaveLen(12))))
	})
})

var _ = Describe("an admin message to IBM MQ or its gateway", func() {
	pair := scripts{"A": "DEF QR(Q) RNAME(Q) RQMNAME(B) DEFPSIST(YES)", "B": "DEF QL(Q)"}.joined("A", "B").toml()
	flow := `flow = [{ name = "f", from = "A", to = "Q", start = "1m", count = 10 }]`

	DescribeTable("stops a channel, also over a restart, and starts it",
		func(end string) {
			stop := on(end, "1s", "stop", `channel = "A.B"`)
			passes(pair, flow, restarts, admins(stop, on(end, "2m", "inquire", `channel = "A.B", answer = { status = "STOPPED" }`)), expecting(`stuck = 10`))
			passes(pair, flow, restarts, admins(stop, on(end, "5m", "start", `channel = "A.B"`), on(end, "10m", "inquire", `channel = "A.B", answer = { status = "RUNNING" }`)),
				expecting(`latency_max = "4m..5m1s"`))
		},
		Entry("at its sender", "A"), Entry("at its receiver", "B"),
	)

	It("stops a bridge both ways, and starts it, from a client", func() {
		passes(bridged(scripts{}, ""), `flow = [{ from = "Van", to = "Q@M", start = "1m", count = 5 }, { from = "M", to = "Jobs@Van", start = "1m", count = 5, persistent = true }]`,
			admins(`from = "Van", `+on("G", "1s", "stop", `bridge = "M"`), `from = "Van", `+on("G", "10m", "start", `bridge = "M"`)), expecting(`latency_max = "9m..11m"`))
	})

	It("reaches IBM MQ through the gateway", func() {
		r := pass(bridged(scripts{}, ""), `flow = [{ from = "Van", to = "Q@M", count = 5 }]`,
			admins(`from = "Van", `+on("M", "1m", "inquire", `queue = "Q", answer = { depth = 5 }`), `from = "Van", `+on("M", "1m", "create", `queue = { name = "S" }, expect = "failed"`)))
		Expect(r.Admin[1].Problem).To(ContainSubstring("come from its scripts"))
	})
})

var _ = DescribeTable("an admin message that another queue manager than its target takes fails the run",
	func(way, taker string) {
		r := run(`qmgr = [{ name = "A", connections = [`+way+`] }, { name = "B" }, { name = "X", connections = [{ name = "A" }]`+taker+` }]`,
			`flow = [{ from = "A", to = "AdminReplyQ", count = 1 }]`, `admin = [{ from = "A", qmgr = "B", action = "create", queue = { name = "New" } }]`)
		Expect(r.Failures).To(HaveExactElements(HaveField("Detail", `"create queue New" at B was misdelivered: it came to X`)))
	},
	Entry("by an alias", `{ name = "X", aliases = "B" }`, ""),
	Entry("as it is external", `{ name = "X" }, { name = "B", via = "X" }`, ", external = true"),
)
