package scenarios_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/trace"
)

const (
	// duplex stores each way between A and B. C is a machine for clients.
	duplex = `qmgr = [{ name = "A", connections = [{ name = "B" }], queues = [` + out + `, { name = "Back" }, { name = "Model", type = "model" }] }, ` +
		`{ name = "B", connections = [{ name = "A" }], queues = [{ name = "Q" }, { name = "R" }, { name = "S" }, { name = "Model", type = "model" }, ` +
		`{ name = "Home", type = "store-and-forward", destinations = ["A"], forward_to = "A" }] }, { name = "C", role = "client" }]`
	served = `consumer = [{ name = "c", queue = "Q@B" }]`
	// news is published at 1s, 2s and so on to 10s.
	news = `flow = [{ name = "f", from = "A", topic = ["a/b", "a/c"], start = "1s", count = 10 }]` + "\n" + setFlag + "qmgr.B.parent=A"
	// heard has every publication go somewhere.
	heard = setFlag + `qmgr.A.subscriptions=[{name="all",topic="#",to="Back"}]`

	storm = `link = [{ between = ["*", "*"], latency = "10ms", loss = "5%" }]
		fault = [{ kind = "power-loss", qmgr = "*", every = "4s", for = "0..300ms" }, { kind = "crash", qmgr = "*", every = "4s", for = "0..300ms" },
			{ kind = "reset", between = ["*", "*"], every = "3s" }, { kind = "crash", application = "*", every = "3s", for = "0..300ms" },
			{ kind = "pause", application = "*", every = "3s", for = "0..300ms" }, { kind = "stop", application = "*", every = "3s", for = "0..300ms" }]
		` + "\n" + setFlag + "flow.f.count=150\n" + setFlag + "flow.f.every=100ms\n" + setFlag + "flow.f.confirm=true\n" + setFlag + "qmgr.*.sync_time=10ms"
)

func ofFlow(changes ...string) string     { return set("flow.f", changes...) }
func ofConsumer(changes ...string) string { return set("consumer.c", changes...) }
func ofQueue(changes ...string) string    { return set("qmgr.B.queue.Q", changes...) }
func demanding(tables ...string) string   { return expecting(strings.Join(tables, " }, { ")) }

var _ = DescribeTable("a pattern holds under crashes and loss",
	func(parts ...string) {
		GinkgoHelper()
		var upsets int64
		for _, r := range passSeeds(6, append(parts, duplex, served, storm)...) {
			upsets += r.Consumers[0].Rollbacks + r.Consumers[0].InDoubt
		}
		Expect(upsets).To(BeNumerically(">", 0), "no fault caught the consumer at work")
	},
	Entry("units of work", ten, ofFlow("batch=4"), ofConsumer("batch=3", `forward=["R","S"]`, "service_time=20ms"), demanding(`flow = "c", delivered = 300`)),
	Entry("replies and reports", ten, ofFlow("reply_to=Back", `reports=["arrival","delivery"]`), ofConsumer("reply=true", "workers=3", "service_time=50ms"),
		demanding(`flow = "f", round_trip_max = "> 70ms"`, `flow = "c", delivered = 150, delivered_to = "Back@A"`)),
	Entry("replies to a permanent dynamic queue", ten, ofFlow("reply_to=Model"), ofConsumer("reply=true"), set("qmgr.A.queue.Model", "dynamic=permanent"), demanding("delivered = 150")),
	Entry("routing by a field", ten, ofFlow(`fields={n=[1,2,3]}`), ofConsumer(`routes=[{when={n=1},to="R"}]`, "forward=S"),
		demanding(`queue = "R@B", final_depth = 50`, `queue = "S@B", final_depth = 100`)),
	Entry("filters", ten, ofFlow(`fields={mine=[true,false]}`), ofConsumer("filter={mine=true}"), demanding(`queue = "Q@B", final_depth = 75`, `consumer = "c", commits = 75`)),
	Entry("failures and poison", ten, ofFlow(`fields={n=[1,2,3]}`, "report_to=Back", "reports=exception"), ofConsumer("poison={n=3}", "fail=5%", "retry=5ms", "forward=S"),
		ofQueue("backout_threshold=9", "backout_queue=R"), demanding(`flow = "f", dead_lettered = 50, reason = "backed_out"`, `flow = "c", delivered = 100`)),
	Entry("clients", ten, ofFlow("client=C"), ofConsumer("client=C", "forward=R", "workers=2"), demanding("delivered = 150")),
	Entry("clients over udp, with large messages", ten, ofFlow("client=C", "size=0..9000"), ofConsumer("client=C", "forward=R"),
		set("qmgr.C", `connections=[{name="A",adapter="udp"},{name="B",adapter="udp"}]`), demanding("delivered = 150")),
	Entry("first triggers", ten, ofQueue("trigger=first"), ofConsumer("triggered=true", "forward=R"), demanding("delivered = 150", `consumer = "c", starts = "> 1"`)),
	Entry("every triggers, for a client", ten, ofQueue("trigger=every"), ofConsumer("triggered=true", "client=C", "workers=3"), demanding(`queue = "Q@B", final_depth = 0`)),
	Entry("durable subscriptions", news, ofFlow("start=10s", "retain=true"), ofConsumer("topic=a/+", "forward=R"), demanding(`delivered = ">= 140"`)),
	Entry("subscriptions that are not durable", news, ofFlow("retain=true"), ofConsumer("topic=a/#", "durable=false", "queue=Model@B", "service_time=20ms"), demanding(`delivered = "10..149"`)),
)

var _ = DescribeTable("the verdict on a pattern rightly fails",
	func(checks []result.Check, note string, parts ...string) {
		r := run(append(parts, duplex, served)...)
		Expect(slices.Compact(failedChecks(r))).To(Equal(checks))
		Expect(fmt.Sprint(r.Failures)).To(ContainSubstring(note))
	},
	Entry("for a reply with no way home", []result.Check{result.Stuck, result.Unreplied}, "rolled back as no_route",
		ten, ofFlow("reply_to=Back@Elsewhere"), ofConsumer("reply=true")),
	Entry("for a request that nobody replies to", []result.Check{result.Unreplied}, "reply = true", ten, ofFlow("reply_to=Back")),
	Entry("for a report with no way home", []result.Check{result.Unreported}, "needs a way to Back@Elsewhere", ten, ofFlow("report_to=Back@Elsewhere", "reports=arrival")),
	Entry("for a reply to a temporary queue that has gone", []result.Check{result.Unreplied, result.Stuck}, "A temporary queue goes",
		ten, ofFlow("reply_to=Model"), ofConsumer("reply=true", "service_time=500ms"), `fault = [{ kind = "crash", application = "f", at = "3.2s", for = "1ms" }]`),
	Entry("for a consumer that forwards outside a unit of work, and so repeats", []result.Check{result.Duplicated}, "outside its unit of work",
		ten, ofConsumer("forward=R", "unit_of_work=false"), storm),
	Entry("for a consumer that forwards what it has got for good, and so loses", []result.Check{result.Lost}, "does not confirm",
		ten, ofConsumer("forward=R", "confirm=false", "service_time=500ms"), `fault = [{ kind = "crash", application = "c", at = "3.2s", for = "1s" }]`),
	Entry("for a poison message with no threshold", []result.Check{result.Stuck}, "no backout threshold",
		ten, ofFlow("fields={n=[1,2,3]}"), ofConsumer("poison={n=3}", "service_time=1s", "workers=2", "forward=R")),
	Entry("for a poison message that is set aside, unless that is expected", []result.Check{result.DeadLettered}, "on DeadLetterQ@B, as backed_out",
		ten, ofConsumer("poison_rate=50%"), ofQueue("backout_threshold=2")),
	Entry("for consumers that forward in a circle", []result.Check{result.Refused}, "loop", ten, ofConsumer(`queue=*@B`, `forward=["Q","R"]`)),
	Entry("for a batch that its queue cannot hold", []result.Check{result.Refused}, "queue_full", ten, ofFlow("batch=5"), set("qmgr.A.queue.Out", "max_depth=4")),
	Entry("for a client whose get is final before the message has crossed the link", []result.Check{result.Lost}, "does not confirm",
		ten, ofConsumer("client=C", "confirm=false"), `link = [{ between = ["*", "*"], latency = "100ms" }]`, `fault = [{ kind = "partition", between = ["B", "C"], at = "3s", for = "5m" }]`),
	Entry("for a commit that stays in doubt", []result.Check{result.Unsent, result.InDoubt}, "never ends",
		ten, ofFlow("client=C", "confirm=true"), `link = [{ between = ["*", "*"], latency = "100ms" }]`, `fault = [{ kind = "partition", between = ["A", "C"], at = "3.25s" }]`),
	Entry("for a subscriber that never reaches its queue manager", []result.Check{result.Application, result.Unheard}, "never reached Q@B",
		news, ofConsumer("topic=a/b", "client=C"), `link = [{ between = ["A", "B"] }]`),
	Entry("for a depth trigger that leaves the last few", []result.Check{result.Stuck}, "takes more messages", ten, ofQueue("trigger=depth", "trigger_depth=4"), ofConsumer("triggered=true")),
	Entry("for a triggered consumer of a queue with no trigger", []result.Check{result.Stuck}, "has none in force", ten, ofConsumer("triggered=true")),
	Entry("for an event that never happens", []result.Check{"depth_high_events"}, "0 for Q@B",
		ten, set("qmgr.B", "event_queue=S"), ofQueue("depth_high=5"), demanding(`queue = "Q@B", depth_high_events = 1`)),
	Entry("for a bound on events where there are none to count", []result.Check{"full_events"}, "no such figure", ten, demanding(`queue = "Q@B", full_events = 0`)),
	Entry("for a subscription with no way to the publisher's broker", []result.Check{result.Lost}, "both ways", news, ofConsumer("topic=a/b"), set("qmgr.B.queue.Home", "forward_to=Nobody")),
	Entry("for a broker that forgets its subscribers", []result.Check{result.Lost}, "6 copies of the 10 publications",
		news, ofConsumer("topic=a/+"), set("qmgr.A", "storage=memory"), `fault = [{ kind = "crash", qmgr = "A", at = "4.5s", for = "1ms" }]`),
	Entry("for a full subscriber that is not durable", []result.Check{result.Lost}, "dropped as queue_full",
		news, ofQueue("max_depth=1"), ofConsumer("topic=a/#", "durable=false", "service_time=5s")),
	Entry("for publications that nobody hears", []result.Check{result.Unheard}, "No subscription matched", news, ofConsumer("topic=b/#"), demanding(`consumer = "c", commits = 0`)),
	Entry("for a subscriber to a topic that nobody publishes on", []result.Check{result.Application}, "matches no flow's topic", news, heard, ofConsumer("topic=a/bb")),
	Entry("for a subscriber whose filter matches no publication", []result.Check{result.Application}, "no publication on its topic matches",
		news, heard, ofFlow("fields={n=1}"), ofConsumer("topic=a/b", `filter={n="1"}`)),
	Entry("for a subscriber in another hierarchy", []result.Check{result.Application}, "at B, which no parent joins",
		`flow = [{ from = "A", topic = "a", count = 1 }]`, heard, ofConsumer("topic=a")),
	Entry("for a subscriber whose copies another consumer takes", []result.Check{result.Misdelivered}, "which has another consumer too",
		news, set("", `consumer=[{queue="Q@B",topic="a/#",service_time="3s"},{queue="Q@B"}]`)),
	Entry("for a subscription that feeds a broker", []result.Check{result.Lost}, "cannot feed a broker",
		news, ofConsumer("topic=a/#"), set("qmgr.B", `subscriptions=[{name="s",topic="#",to="SYSTEM.BROKER.DEFAULT.STREAM"},{name="t",topic="#",to="SYSTEM.BROKER.DEFAULT.STREAM@A"}]`)),
	Entry("for a filter that matches nothing", []result.Check{result.Application}, "has a filter that", ten, ofFlow("fields={n=[1,2]}"), ofConsumer("filter={n=3}")),
	Entry("for a poison that matches nothing", []result.Check{result.Application}, "bound its rollbacks", ten, ofConsumer("poison={n=3}"), demanding(`consumer = "c", commits = 10`)),
	Entry("for routes that match nothing", []result.Check{result.Application}, "only routes that", ten, ofConsumer(`routes=[{when={n=1},to="R"}]`, "forward=S")),
	Entry("for replies to no request", []result.Check{result.Application}, "no flow has a reply_to", ten, ofConsumer("reply=true")),
	Entry("for a broker that forgets a subscription, and is told again", []result.Check{result.Lost}, "3 copies of the 10 publications",
		news, set("qmgr.*", "storage=memory"), ofConsumer("topic=a/#"),
		`fault = [{ kind = "crash", qmgr = "A", at = "4.5s", for = "1ms" }, { kind = "crash", qmgr = "B", at = "7.5s", for = "1ms" }]`),
	Entry("for what a subscriber that is not durable missed in a life that has ended", []result.Check{result.Lost}, "3 copies of the 10 publications",
		news, set("qmgr.A", "storage=memory"), ofConsumer("topic=a/#", "durable=false", "queue=Model@B"),
		`fault = [{ kind = "crash", qmgr = "A", at = "4.5s", for = "1ms" }, { kind = "crash", application = "c", at = "7.5s", for = "1ms" }]`),
	Entry("for what was dropped in such a life", []result.Check{result.Lost}, "dropped as queue_full",
		news, ofQueue("max_depth=1"), ofConsumer("topic=a/#", "durable=false", "service_time=5s"), `fault = [{ kind = "stop", application = "c", at = "1m", for = "1s" }]`),
	Entry("for a connection that is at least once", []result.Check{result.Duplicated}, "is at-least-once", ten, set("qmgr.A.connection.B", "service=at-least-once"), storm),
	Entry("for a connection that is at most once", []result.Check{result.Lost}, "is at-most-once", ten, set("qmgr.A.connection.B", "service=at-most-once"), storm),
)

var _ = DescribeTable("a pattern does as its keys say",
	func(parts ...string) {
		GinkgoHelper()
		Expect(pass(append(parts, duplex, served)...).Ended).To(Equal(result.Drained))
	},
	Entry("a batch waits for its last message, and the last batch need not be full", ten, ofFlow("batch=4"), demanding(`delivered = 10, latency_max = "3s..3.1s"`)),
	Entry("a unit of work stores what would go synchronously", ten, ofFlow("batch=2"), set("qmgr.A.queue.Out", "destinations=Nobody"), demanding(`queue = "SYSTEM.OUTBOUND@A", peak_depth = 2`)),
	Entry("a request that is forwarded is answered by the next consumer", ten, ofFlow("reply_to=Back"),
		set("", `consumer=[{name="c",queue="Q@B",forward="R"},{name="d",queue="R@B",reply=true,service_time="300ms"}]`), demanding(`flow = "f", round_trip_p50 = "300ms..320ms"`)),
	Entry("a client's calls each take a round trip", ten, ofFlow("client=C", "to=Back", "batch=1", "start=1s"), `link = [{ between = ["*", "*"], latency = "100ms" }]`, demanding(`latency_p50 = "300ms..302ms"`)),
	Entry("a stop lets a consumer finish", ten, ofConsumer("service_time=500ms"), `fault = [{ kind = "stop", application = "c", at = "3.2s", for = "5s" }]`,
		demanding(`consumer = "c", rollbacks = 0`, `queue = "Q@B", peak_depth = 5`)),
	Entry("a crash does not", ten, ofConsumer("service_time=500ms"), `fault = [{ kind = "crash", application = "c", at = "3.2s", for = "5s" }]`, demanding(`consumer = "c", rollbacks = 1`)),
	Entry("a first trigger starts one worker for a burst", ten, ofFlow("every=0"), ofQueue("trigger=first"), ofConsumer("triggered=true", "workers=4"), demanding(`consumer = "c", starts = 1`)),
	Entry("an every trigger starts all that it may", ten, ofFlow("every=0"), ofQueue("trigger=every"), ofConsumer("triggered=true", "workers=4"), demanding(`consumer = "c", starts = 4`)),
	Entry("a depth trigger waits for enough", ten, ofQueue("trigger=depth", "trigger_depth=5"), ofConsumer("triggered=true"), demanding(`consumer = "c", starts = 2`)),
	Entry("only an urgent message triggers", ten, ofQueue("trigger=first", "trigger_priority=5"), ofConsumer("triggered=true"), demanding("stuck = 10", `consumer = "c", starts = 0`)),
	Entry("events come once for each crossing, and lie on their queue", ten, set("qmgr.B", "event_queue=S"), ofQueue("depth_high=3", "depth_low=1", "max_depth=6"), ofConsumer("start=8s"),
		demanding(`queue = "Q@B", depth_high_events = 1, depth_low_events = 1, full_events = 1`, `qmgr = "B", channel_started_events = 1`, `queue = "S@B", final_depth = 4`)),
	Entry("a channel's stop is an event", ten, set("qmgr.B", "event_queue=S"), `fault = [{ kind = "reset", between = ["A", "B"], at = "3.5s" }]`,
		demanding(`qmgr = "B", channel_started_events = 2, channel_stopped_events = 1`)),
	Entry("a subscription's filter and wildcards choose", news, ofFlow("fields={n=[1,2]}"), ofConsumer("topic=+/b", "filter={n=1}"), demanding(`delivered = 3, unheard = 7, route = ["A", "B"]`)),
	Entry("a late subscriber gets each topic's retained publication from afar", news, ofFlow("retain=true"), ofConsumer("topic=a/#", "start=1m"), demanding("delivered = 2")),
	Entry("and gets it once, though its broker has it already for another", news, ofFlow("retain=true"), ofConsumer("topic=a/#", "start=1m"),
		set("qmgr.B", `subscriptions=[{name="s",topic="a/b",to="R"}]`), demanding("delivered = 7")),
	Entry("a durable subscription gathers while its consumer is away", news, ofConsumer("topic=a/#"), `fault = [{ kind = "stop", application = "c", at = "2.5s", for = "5s" }]`, demanding("delivered = 10")),
	Entry("one that is not durable does not", news, ofConsumer("topic=a/#", "durable=false"), `fault = [{ kind = "stop", application = "c", at = "2.5s", for = "5s" }]`, demanding("delivered = 5")),
	Entry("nor is it owed what was on its way when it ended", news, ofConsumer("topic=a/#", "durable=false"),
		`fault = [{ kind = "partition", between = ["A", "B"], at = "2.5s", for = "1m" }, { kind = "stop", application = "c", at = "5.5s", for = "5m" }]`, demanding("delivered = 2")),
	Entry("nor what lay on its temporary queue", news, ofConsumer("topic=a/#", "durable=false", "queue=Model@B", "service_time=1m"),
		`fault = [{ kind = "crash", application = "c", at = "20s", for = "1s" }]`, demanding(`consumer = "c", commits = 0`)),
	Entry("a broker holds publications back for a full subscriber, also across a restart", news, ofQueue("max_depth=2"), ofConsumer("topic=a/#"),
		`fault = [{ kind = "stop", application = "c", at = "0.5s", for = "1m" }, { kind = "power-loss", qmgr = "B", at = "30s", for = "1s" }]`, demanding("delivered = 10")),
	Entry("publications expire on the way", news, ofFlow("expiry=2s"), ofConsumer("topic=a/#"), `fault = [{ kind = "stop", qmgr = "B", at = "0.5s", for = "1m" }]`, demanding("expired = 10")),
)

var _ = It("a run ends though events never do", func() {
	r := run(duplex, ten, ofFlow("to=None@B"), set("qmgr.B", "event_queue=S"), set("qmgr.A.connection.B", "idle_close=1s"), `consumer = [{ queue = "S@B", service_time = "10s" }]`)
	Expect(r).To(And(HaveField("Ended", result.Stalled), HaveField("Alerts", HaveEach(HaveField("Count", BeNumerically(">", 20))))))
})

var _ = It("explain follows a request through its rollbacks to its reply", func() {
	story, err := scenarios.Explain(loadAs("s.toml", duplex, ten, served, ofFlow("reply_to=Back"), ofConsumer("reply=true", "service_time=500ms", "client=C"),
		`fault = [{ name = "bug", kind = "crash", application = "c", at = "3.2s", for = "1s" }]`), 1, "f:A:4")
	Expect(err).NotTo(HaveOccurred())
	var told []string
	for _, e := range story.Events {
		if slices.Contains([]trace.Kind{trace.Taken, trace.RolledBack, trace.Derived, trace.Answered, trace.FaultBegan}, e.Kind) {
			told = append(told, strings.Join(strings.Fields(fmt.Sprint(e.Kind, " ", e.Message, " ", e.Parent)), " "))
		}
	}
	Expect(told).To(Equal([]string{"taken f:A:4", "fault_began", "rolled_back f:A:4", "taken f:A:4", "derived c:B:4 f:A:4", "taken c:B:4", "answered f:A:4"}))
})

var _ = DescribeTable("a restart that forgets a retained publication which is not persistent repeats none to a durable subscriber",
	func(second, expect string) {
		const retained = `topic = "a", retain = true, persistent = false, count = 1`
		passes(`qmgr = [{ name = "A", connections = [{ name = "B" }] }, { name = "B", parent = "A", connections = [{ name = "A" }], queues = [{ name = "Q" }, { name = "R" }] }]`,
			`flow = [{ from = "A", start = "5s", `+retained+` }, { from = "`+second+`", start = "9s", `+retained+` }]`,
			`consumer = [{ name = "lasting", queue = "Q", topic = "a" }, { name = "late", queue = "R", topic = "#", durable = false, start = "1m" }]`,
			`fault = [{ kind = "crash", qmgr = "B", at = "30s", for = "1s" }]`, demanding(`consumer = "lasting", commits = 2`, `consumer = "late", `+expect))
	},
	Entry("if it came from a neighbour, which gives it to a later subscriber", "A", "commits = 1"),
	Entry("if it was the broker's own", "B", "commits = 0"),
)

var _ = DescribeTable("a subscription reaches the publisher's broker",
	func(parts ...string) {
		passSeeds(20, append(parts, duplex, news, heard, set("qmgr.B", `subscriptions=[{name="s",topic="a/+",to="R"}]`))...)
	},
	Entry("though it waits for longer than a queue on its way keeps messages", set("qmgr.B.queue.Home", "expiry=5s"), ofFlow("start=5m"),
		`fault = [{ kind = "crash", qmgr = "A", at = 0, for = "1m" }]`),
	Entry("before the run ends, though its own starts last of all", set("qmgr.B", "sync_time=10ms"), `fault = [{ kind = "power-loss", qmgr = "B", at = "1ms", for = "1m" }]`),
)
