package scenarios_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/result"
)

// scripted is two IBM MQ queue managers with channels both ways, a machine for clients, and more commands for each.
func scripted(a, b string) string {
	const script = `{ name = "%[1]s", script = """
		DEF QL(%[2]s) USAGE(XMITQ) DEFPSIST(YES)
		DEF CHL(%[1]s.%[2]s) CHLTYPE(SDR) CONNAME(%[2]s) XMITQ(%[2]s) SHORTTMR(1) SHORTRTY(99)
		DEF CHL(%[2]s.%[1]s) CHLTYPE(RCVR)
		DEF QL(Q)
		DEF QL(R)
		%[3]s""" }`
	return "qmgr = [" + fmt.Sprintf(script, "A", "B", a) + ", " + fmt.Sprintf(script, "B", "A", b) + `, { name = "C", role = "client" }]`
}

const (
	triggering = "DEF PROCESS(P)\nALTER QL(Q) TRIGGER INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE) "
	headlines  = `flow = [{ name = "f", from = "A", topic = ["a/b", "a/c"], start = "1s", count = 10 }]`
	lasting    = "DEF TOPIC(T) TOPICSTR('a') DEFPSIST(YES)"
)

var _ = Describe("MQSC's objects", func() {
	DescribeTable("do as the keys of a topology would", passes,
		Entry("under crashes and loss", scripted(lasting, triggering+"PROCESS(P) BOTHRESH(20) BOQNAME(R)\nALTER QMGR PARENT(A)\nDEF SUB(S) TOPICSTR('a/#') DEST(Q)"),
			headlines, served, storm, ofFlow("start=20s", "fields={n=[1,2,3]}"), ofConsumer("triggered=true", "client=C", "poison={n=3}", "retry=1ms"), demanding("delivered = 100, dead_lettered = 50")),
		Entry("a PERMDYN model takes replies", scripted("DEF QMODEL(M) DEFTYPE(PERMDYN)", ""), ten, served, ofFlow("reply_to=M"), ofConsumer("reply=true"), demanding("delivered = 10")),
		Entry("a TEMPDYN model takes those that are not persistent", scripted("DEF QMODEL(M)", ""), ten, served, ofFlow("reply_to=M", "persistent=false"), ofConsumer("reply=true")),
		Entry("a reply-to alias chooses the way home", scripted("DEF QR(ASK) RNAME(R) RQMNAME(HOME)\nDEF QR(HOME) RQMNAME(A)", "DEF QR(HOME) RQMNAME(HOME) XMITQ(A)"),
			ten, served, ofFlow("reply_to=ASK"), ofConsumer("reply=true"), demanding(`flow = "c", delivered_to = "R@A"`)),
		Entry("a SUB may send to another queue manager, or to a managed queue", scripted("DEF SUB(S) TOPICSTR('a/b') DEST(R) DESTQMGR(B)\nDEF SUB(M) TOPICSTR('a/c') DESTCLAS(MANAGED)", ""),
			headlines, demanding("delivered = 10", `queue = "R@B", final_depth = 5`)),
		Entry("depth limits are percentages, and need PERFMEV", scripted("", "ALTER QMGR PERFMEV(ENABLED) CHLEV(ENABLED)\nALTER QL(Q) MAXDEPTH(20) QDEPTHHI(50) QDPHIEV(ENABLED)"),
			ten, demanding(`queue = "Q@B", depth_high_events = 1`, `qmgr = "B", channel_started_events = 2`, `queue = "SYSTEM.ADMIN.PERFM.EVENT@B", final_depth = 1`)),
		Entry("a copy that its queue cannot take is dead-lettered", scripted(lasting+"\nALTER QMGR DEADQ(R)\nALTER QL(Q) MAXDEPTH(4)\nDEF SUB(S) TOPICSTR('#') DEST(Q)", ""),
			headlines, demanding("delivered = 4, dead_lettered = 6")),
	)

	DescribeTable("fail the verdict rightly",
		func(check result.Check, reason string, parts ...string) {
			r := run(parts...)
			Expect(failedChecks(r)).To(ContainElement(check))
			Expect(fmt.Sprint(r.Failures)).To(ContainSubstring(reason))
		},
		Entry("with a trigger whose PROCESS is not defined", result.Stuck, "none in force", scripted("", triggering+"PROCESS(NONE)"), ten, served, ofConsumer("triggered=true")),
		Entry("with a persistent reply to a TEMPDYN model", result.Unreplied, "persistent_not_allowed",
			scripted("DEF QMODEL(M)", ""), ten, served, ofFlow("reply_to=M", "persistent=true"), ofConsumer("reply=true")),
		Entry("with BOTHRESH(0)", result.Stuck, "no backout threshold", scripted("", "ALTER QL(Q) BOQNAME(R)"), ten, served, ofConsumer("fail=100%")),
		Entry("with PUB(DISABLED) above the topic", result.Refused, "put_disabled", scripted(lasting+" PUB(DISABLED)\nDEF SUB(S) TOPICSTR('#') DEST(Q)", ""), headlines),
		Entry("with publications that are by default not persistent", result.Lost, "crashed",
			scripted("DEF SUB(S) TOPICSTR('#') DEST(Q)", ""), headlines, `fault = [{ kind = "crash", qmgr = "A", at = "5.5s", for = "1s" }]`),
	)
})
