package check_test

import (
	"fmt"
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies/analysis/check"
)

// ibm is a queue manager that has a dead-letter queue, and whose remote queues are persistent.
func ibm(name string, commands ...string) string {
	const sound = "ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)\nALTER QR(SYSTEM.DEFAULT.REMOTE.QUEUE) DEFPSIST(YES)\n"
	return fmt.Sprintf("[[qmgr]]\nname = %q\nscript = '''\n%s%s\n'''\n", name, sound, strings.Join(commands, "\n"))
}

func sends(to string) string {
	return fmt.Sprintf("DEF QL(%s) USAGE(XMITQ) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ)\nDEF CHL(TO.%[1]s) CHLTYPE(SDR) XMITQ(%[1]s) CONNAME(%[1]s)", to)
}

func takes(self string) string { return "DEF CHL(TO." + self + ") CHLTYPE(RCVR)\nDEF QL(ORDERS)" }

func member(self, repository string) string {
	return fmt.Sprintf("DEF CHL(C.%s) CHLTYPE(CLUSRCVR) CLUSTER(C) CONNAME(%[1]s)\nDEF CHL(C.%s) CHLTYPE(CLUSSDR) CLUSTER(C) CONNAME(%[2]s)", self, repository)
}

const (
	remote     = "DEF QR(OUT) RNAME(ORDERS) RQMNAME(B)"
	repository = "ALTER QMGR REPOS(C)"
	clustered  = "DEF QL(JOBS) CLUSTER(C) DEFPSIST(YES)"
	gateway    = `[[qmgr]]
name = "G"
role = "gateway"
connections = [{ name = "A" }]
queues = [{ name = "In" }, %s]
`
)

// pair sends from A to B, and then runs more commands on each.
func pair(onA, onB string) string {
	return ibm("A", sends("B"), remote, onA) + ibm("B", takes("B"), onB)
}

// trio is a cluster whose full repositories are A and B.
func trio(onA, onB, onD string) string {
	return ibm("A", repository, member("A", "B"), onA) + ibm("B", repository, member("B", "A"), onB) + ibm("D", member("D", "A"), onD)
}

// The closer filling of each of these leaves no finding at all.
var ibmExamples = []example{
	{check.BadCommand, "a misspelt attribute", pair("DEF QL(Q) ?(1)", ""), "MAXDEPHT", "MAXDEPTH", "A Q", `"MAXDEPTH"?`},
	{check.UnknownQueue, "a SUB", pair("", "DEF SUB(S) TOPICSTR('#') DEST(?)"), "ORDER", "ORDERS", "B S", "2085"},
	{check.UnknownAttribute, "an attribute like no other", pair("DEF QL(Q) ?(OFF)", ""), "NOVELTY", "MONQ", "A Q", "run without it"},
	{check.PutDisabled, "a closed transmission queue", pair("ALTER QL(B) PUT(?)", ""), "DISABLED", "ENABLED", "A B", "are refused"},
	{check.NotInCluster, "a repository of another cluster", trio("", "", "ALTER QMGR REPOS(?)"), "E", "' '", "D D", "full repository of E"},
	{check.FailedCommand, "a second DEFINE", pair("", "DEF QL(ORDERS) ?"), "", "REPLACE", "B ORDERS", "exists already"},
	{check.UnfilledVariable, "a variable with no value", pair("", "DEF QL(${ENV})") + "?", "", `define = ["ENV=A"]`, "B ENV", "--define ENV="},
	{check.Placeholder, "a name that looks like a variable", pair("DEF QL(Q?)", ""), "__ENV__", "__ENV", "A ENV", "as written"},
	{check.RepeatedDump, "two dumps", pair("* Queue manager command level: 930\n?", ""), "* Queue manager command level: 930", "", "A dump", "dumped before"},
	{check.EmptyScript, "an empty file", "\n[[qmgr]]\nname = \"A\"\nmqsc = \"?.mqsc\"", "empty", "comment", "A file", "is empty"},
	{check.UnreadFile, "a shell script", `topology = "?"`, "mixed", "plain", "A file", "among other text"},
	{check.UnknownNamelist, "a missing namelist", trio("DEF NL(L) NAMES(C)\nDEF QL(Q) CLUSNL(?)", "", ""), "M", "L", "A Q", "namelist M"},
	{check.NotModelled, "an exit", pair("ALTER CHL(TO.B) CHLTYPE(SDR) MSGEXIT(?)", ""), "'a(b)'", "' '", "A channel_exits", "MSGEXIT"},
	{check.AmbiguousChannel, "two receivers", ibm("A", sends("X")) + ibm("B", takes("X")) + ibm("D", takes("X")) + "?", "", `hosts = ["x"]`, "A TO.X", "B and D"},
	{check.AddressMismatch, "another port", pair("ALTER CHL(TO.B) CHLTYPE(SDR) CONNAME('b(?)')", "DEF LSTR(L) CONTROL(QMGR) PORT(1415)"), "1416", "1415", "A TO.B", "port 1415"},
	{check.NoReceiver, "a misspelt receiver", ibm("A", sends("B"), remote) + ibm("B", takes("?")), "BB", "B", "A TO.B", `"TO.BB"?`},
	{check.NoReceiver, "a far end of the wrong type", ibm("A", sends("B")) + ibm("B", "DEF CHL(TO.B) CHLTYPE(?)"), "CLUSRCVR", "RQSTR", "A TO.B", "is a CLUSRCVR"},
	{check.NoReceiver, "a blank address", pair("ALTER CHL(TO.B) CHLTYPE(SDR) CONNAME(?)", ""), "' '", "B", "A TO.B", "no CONNAME"},
	{check.UnknownPartner, "a partner outside", pair(sends("BANK")+"\nDEF QR(PAY) RNAME(IN) RQMNAME(BANK)", "") + "?", "", "[[qmgr]]\nname = \"BANK\"\nexternal = true\nhosts = [\"bank\"]", "A TO.BANK", "not among"},
	{check.BadXmitQ, "a sender's ordinary queue", ibm("A", sends("B"), "ALTER QL(B) USAGE(?)") + ibm("B", takes("B")), "NORMAL", "XMITQ", "A TO.B", "lacks USAGE(XMITQ)"},
	{check.BadXmitQ, "a missing DEFXMITQ", pair("ALTER QMGR DEFXMITQ(?)\nDEF QR(R) RNAME(ORDERS) RQMNAME(X)", "DEF QR(X) RQMNAME(B)"), "HUB", "B", "A A", "is not defined"},
	{check.UnservedXmitQ, "a transmission queue with no channel", pair("?", ""), "DELETE CHL(TO.B)", "", "A B", "No sender"},
	{check.UnservedXmitQ, "one that no gateway listens to", ibm("A", "DEF QL(G) USAGE(XMITQ)") + fmt.Sprintf(gateway, "?"), "", `{ name = "G", type = "listener", qmgr = "A" }`, "A G", "No sender"},
	{check.NothingToPull, "a listener on an ordinary queue", ibm("A", "DEF QL(G) USAGE(?)") + fmt.Sprintf(gateway, `{ name = "G", type = "listener", qmgr = "A" }`), "NORMAL", "XMITQ", "G G@A", "lacks USAGE"},
	{check.NothingToPull, "a home server that is IBM MQ", ibm("A") + fmt.Sprintf(gateway, "?"), `{ name = "G", type = "home-server", qmgr = "A" }`, "", "G G@A", "is IBM MQ"},
	{check.NoRestart, "a sender that goes idle", pair("ALTER QL(B) NOTRIGGER\nALTER CHL(TO.B) CHLTYPE(SDR) DISCINT(?)", ""), "60", "0", "A TO.B", "after 1m"},
	{check.NoRestart, "a trigger for another channel", pair("ALTER QL(B) TRIGDATA(?)", ""), "OLD", "TO.B", "A TO.B", `"OLD"`},
	{check.NoRestart, "a server that only its requester starts", pair("DELETE CHL(TO.B)\nDEF CHL(TO.B) CHLTYPE(SVR) XMITQ(B) ?",
		"DELETE CHL(TO.B)\nDEF CHL(TO.B) CHLTYPE(RQSTR) CONNAME(A)"), "", "CONNAME(B)", "A TO.B", "Only its requester on B"},
	{check.NoRestart, "a trigger for urgent messages only", pair("ALTER QL(B) TRIGMPRI(?)", ""), "5", "0", "A TO.B", "priority 5 or more"},
	{check.NoRestart, "the wrong initiation queue", pair("ALTER QL(B) INITQ(SYSTEM.?)", ""), "DEFAULT.INITIATION.QUEUE", "CHANNEL.INITQ", "A TO.B", "does not have INITQ"},
	{check.StoppedChannel, "a STOP", pair("STOP CHL(TO.B) ?", ""), "", "STATUS(INACTIVE)", "A TO.B", "A script stops it"},
	{check.StoppedChannel, "a closed transmission queue", pair("ALTER QL(B) GET(?)", ""), "DISABLED", "ENABLED", "A TO.B", "GET(DISABLED)"},
	{check.UnknownQueue, "a remote queue for nothing", pair("DEF QR(R) RNAME(?) RQMNAME(B)", ""), "ORDER", "ORDERS", "A R", `"ORDERS"?`},
	{check.UnknownQueue, "an alias of nothing", pair("DEF QA(R) TARGET(?) DEFPSIST(YES)", ""), "IN", "OUT", "A R", "2082"},
	{check.UnknownQueue, "a cluster queue that is asked for at a gateway by name", trio("DEF CHL(TO.A) CHLTYPE(RCVR)\nDEF QR(ANY)", clustered, "") +
		ibm("E", sends("A"), "DEF QR(R) RNAME(JOBS) RQMNAME(?) XMITQ(A)"), "A", "ANY", "E R", "RQMNAME is blank"},
	{check.UnknownQueue, "a bridge queue for nothing", ibm("A", "DEF QL(ORDERS)") + fmt.Sprintf(gateway, `{ name = "?", type = "bridge", qmgr = "A" }`), "ORDER", "ORDERS", "G ORDER@A", "2085"},
	{check.NoRoute, "a remote queue with no way", pair("DEF QR(R) RNAME(ORDERS) RQMNAME(?)", ""), "BB", "B", "A R", "2087"},
	{check.NoRoute, "a missing XMITQ", pair("ALTER QR(OUT) XMITQ(?)", ""), "X", "B", "A OUT", "2196"},
	{check.NoRoute, "an alias of a queue manager that the next hop does not know", pair("DEF QR(D) RQMNAME(D) XMITQ(B)", "?"), "", "DEF QR(D) RQMNAME(B)", "A D", "on B"},
	{check.NoRoute, "an alias of a transmission queue", pair("DEF QA(R) DEFPSIST(YES) TARGET(?)", ""), "B", "OUT", "A R", "through a QREMOTE"},
	{check.ReplyAlias, "a remote queue for its own queue manager", pair("DEF QL(IN)\nDEF QR(BACK) RQMNAME(A)\nDEF QR(R) RNAME(IN) RQMNAME(?)", ""), "A", "BACK", "A R", "reply-to"},
	{check.Unreachable, "no link", pair("", "") + ibm("D") + `[[link]]` + "\n" + `between = ["A", "?"]`, "D", "B", "A TO.B", "no link"},
	{check.Unreachable, "an MQe queue manager that is no gateway", ibm("A", "DEF QL(Q)") + strings.Replace(fmt.Sprintf(gateway, ""), `"gateway"`, `"?"`, 1), "server", "gateway", "G A", `role = "gateway"`},
	{check.PutDisabled, "a closed target", pair("", "ALTER QL(ORDERS) PUT(?)"), "DISABLED", "ENABLED", "B ORDERS", "2051"},
	{check.PutDisabled, "a receiver with no room", pair("", "ALTER CHL(TO.B) CHLTYPE(RCVR) MAXMSGL(?)"), "100", "0", "B TO.B", "carries no message"},
	{check.Loop, "remote queues for each other", pair(takes("A"), sends("A")+"\nDELETE QL(ORDERS)\nDEF QR(ORDERS) RNAME(?) RQMNAME(A)"), "OUT", "ORDERS", "A OUT", "A > B > A"},
	{check.Loop, "a circle of DEFXMITQ", pair(takes("A")+"\nALTER QMGR DEFXMITQ(B)", sends("A")+"\nALTER QMGR DEFXMITQ(?)"), "A", "' '", "A A", "for ever"},
	{check.NoDeadLetterQueue, "a receiver with no DEADQ", pair("ALTER QMGR DEADQ(' ')", "ALTER QMGR DEADQ(?)"), "' '", "ORDERS.DEAD)\nDEF QL(ORDERS.DEAD", "B B", "no DEADQ"},
	{check.NoDeadLetterQueue, "a DEADQ that is not defined", pair("", "ALTER QMGR DEADQ(DLQ)\n?"), "", "DEF QL(DLQ)", "B B", "is no local queue"},
	{check.SilentDiscard, "the defaults", pair("ALTER QR(OUT) DEFPSIST(NO)", "ALTER CHL(TO.B) CHLTYPE(RCVR) USEDLQ(NO) NPMSPEED(?)"), "FAST", "NORMAL", "B TO.B", "QREMOTE OUT"},
	{check.SilentDiscard, "a cluster queue", trio("", "", "DEF QL(Q) CLUSTER(C) DEFPSIST(?)\nALTER CHL(C.D) CHLTYPE(CLUSRCVR) USEDLQ(NO)"), "NO", "YES", "D C.D", "QLOCAL Q"},
	{check.SizeShrinks, "a small target", pair("", "ALTER QL(ORDERS) MAXMSGL(?)"), "1000", "4194304", "B ORDERS", "up to 1,000 bytes"},
	{check.SizeShrinks, "a small receiver", pair("", "ALTER CHL(TO.B) CHLTYPE(RCVR) MAXMSGL(?)"), "40428", "0", "B TO.B", "up to 40,000 bytes"},
	{check.SizeShrinks, "a small queue manager", pair("", "ALTER QMGR MAXMSGL(?)"), "40000", "5000000", "B B", "never delivered"},
	{check.NoRepository, "a cluster without one", ibm("A", "?", member("A", "B")) + ibm("B", "?", member("B", "A")), "", repository, "A C.A", "No member"},
	{check.NotJoined, "a member with no cluster sender", trio("", "", "?"), "DELETE CHL(C.A)", "", "D C.D", "no cluster sender"},
	{check.NotJoined, "a cluster sender to a partial repository", trio("", "", "") + ibm("E", member("E", "?")), "D", "B", "E C.D", "no full repository"},
	{check.NotJoined, "full repositories that never meet", trio("DELETE CHL(C.B)", "?", ""), "DELETE CHL(C.A)", "", "B C.B", "split in two"},
	{check.NotInCluster, "a misspelt cluster", trio("", "", "DEF QL(Q) DEFPSIST(YES) CLUSTER(?)"), "CC", "C", "D Q", "cluster CC"},
}

var _ = Describe("For IBM MQ, the code", func() {
	for _, e := range ibmExamples {
		It(string(e.code)+" alone is raised for "+e.title, func() {
			found := run(strings.ReplaceAll(e.network, "?", e.raising), check.Options{StrictMQe: true}).Findings
			Expect(listed(found, check.Note)).To(ConsistOf(string(e.code) + " " + e.finding))
			Expect(found[0].Detail + "|" + found[0].Fix).To(And(ContainSubstring(e.says), MatchRegexp(`^[^%]*[.?]\|[A-Z][^%]*[.?]$`)))
			Expect(found[0].At()).To(Or(HaveField("File", BeElementOf("empty.mqsc", "mixed/B.sh")), And(HaveField("File", "net.toml"), HaveField("Line", BeNumerically(">", 1)))))
			Expect(listed(run(strings.ReplaceAll(e.network, "?", e.close), check.Options{StrictMQe: true}).Findings, check.Note)).To(BeEmpty())
		})
	}
})

var _ = Describe("A lone script", func() {
	findings := func(script string) []*check.Finding {
		topology := must(spec.LoadTopologyFS(fstest.MapFS{"A.mqsc": {Data: []byte(script)}}, "A.mqsc", nil))
		return must(check.Topology(topology, check.Options{})).Findings
	}

	It("gets one warning for all its partners and their cluster", func() {
		Expect(listed(findings(strings.Join([]string{
			"ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)", sends("B"), sends("D"), takes("A"), remote, member("A", "R"),
			"DEF QA(WORK) TARGET(JOBS)", "DEF QR(FAR) RNAME(Q) RQMNAME(MEMBER)",
		}, "\n")), check.Note)).To(ConsistOf("unknown_partner A TO.B"))
	})

	It("is told once of each queue manager to which it has no way", func() {
		script := "DEF QR(P) RNAME(P) RQMNAME(B)\nDEF QR(Q) RNAME(Q) RQMNAME(B)\nDEF QR(R) RNAME(R) RQMNAME(D)"
		Expect(listed(findings(script), check.Note)).To(ConsistOf("no_route A P", "no_route A R"))
	})

	It("has a finding for each bad command, on its own line", func() {
		Expect(findings("DEF QL(Q) PUT(1)\n\nDEF QL(Q) GET(1)")).To(HaveExactElements(HaveField("Line", 1), HaveField("Line", 3)))
	})
})

var _ = It("warns of a channel that only several messages trigger", func() {
	found := run(pair("ALTER QL(B) TRIGTYPE(DEPTH) TRIGDPTH(5)", ""), check.Options{}).Findings
	Expect(found).To(ContainElement(And(HaveField("Code", check.NoRestart), HaveField("Detail", ContainSubstring("5 messages or more")))))
})
