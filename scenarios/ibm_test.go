package scenarios_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// scripts are IBM MQ queue managers, by name. Their commands are parted by semicolons.
type scripts map[string]string

// with adds commands to a queue manager's script, in a copy.
func (s scripts) with(name string, commands ...string) scripts {
	s = maps.Clone(s)
	s[name] += ";" + strings.Join(commands, ";")
	return s
}

// toml is the network as one line, with some MQe queue managers' tables added.
func (s scripts) toml(tables ...string) string {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		tables = append(tables, fmt.Sprintf("{ name = %q, script = %q }", name, strings.ReplaceAll(s[name], ";", "\n")))
	}
	return "qmgr = [" + strings.Join(tables, ", ") + "]"
}

// joined adds a sender and a receiver called FROM.TO, with a triggered transmission queue called TO.
func (s scripts) joined(from, to string) scripts {
	return s.with(from,
		fmt.Sprintf("DEF QL(%s) USAGE(XMITQ) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ)", to),
		fmt.Sprintf("DEF CHL(%s.%s) CHLTYPE(SDR) CONNAME('%[2]s') XMITQ(%[2]s)", from, to),
	).with(to, fmt.Sprintf("DEF CHL(%s.%s) CHLTYPE(RCVR)", from, to))
}

// clustered puts queue managers in a cluster, with channels called CLUSTER.NAME. The first is its full repository.
func (s scripts) clustered(cluster string, members ...string) scripts {
	s = s.with(members[0], fmt.Sprintf("ALTER QMGR REPOS(%s)", cluster))
	for i, name := range members {
		if s = s.with(name, fmt.Sprintf("DEF CHL(%s.%s) CHLTYPE(CLUSRCVR) CONNAME('%[2]s') CLUSTER(%[1]s)", cluster, name)); i > 0 {
			s = s.with(name, fmt.Sprintf("DEF CHL(%s.%s) CHLTYPE(CLUSSDR) CONNAME('%[2]s') CLUSTER(%[1]s)", cluster, members[0]))
		}
	}
	return s
}

const deadQ = "DEF QL(DEAD); ALTER QMGR DEADQ(DEAD)"

// pair sends from A to Q on B.
var pair = scripts{"B": "DEF QL(Q)"}.joined("A", "B")

func putting(from, to string, count int, keys ...string) string {
	return fmt.Sprintf(`{ from = %q, to = %q, count = %d%s }`, from, to, count, strings.Join(append([]string{""}, keys...), ", "))
}

func flows(each ...string) string { return "flow = [" + strings.Join(each, ", ") + "]" }

const persistent = "persistent = true"

// endsOf are the ends of a route, each as "outcome queue reason code" without what it lacks.
func endsOf(network, from, to string) (ends []string, routes []analysis.Route) {
	GinkgoHelper()
	topology := loadAs("s.toml", network, flows(putting(from, to, 1))).Topology
	Expect(topology.MQSC.Dropped).To(BeEmpty())
	walker := analysis.NewWalker(topology)
	routes = walker.TraceFrom(defs.Name(from), defs.ParseAddress(to))
	for _, entry := range walker.Entries(routes) {
		if entry.Reason != "" {
			Expect(entry.Problem).NotTo(BeEmpty())
		}
		end := strings.Join(strings.Fields(fmt.Sprint(entry.Outcome, " ", entry.Queue, " ", entry.Reason, " ", int(entry.Code))), " ")
		ends = append(ends, strings.TrimSuffix(end, " 0"))
	}
	return slices.Compact(ends), routes
}

// goes checks the ends that route gives, and that a run's persistent messages come to those and no others.
func goes(network, from, to string, want ...string) {
	GinkgoHelper()
	ends, routes := endsOf(network, from, to)
	Expect(ends).To(ConsistOf(want))

	const count = 12
	r := run(network, flows(putting(from, to, count, persistent)))
	flow, fate, allowed := r.Flows[0], routes[0].Fate(), []string{}
	for i := range routes {
		allowed = append(allowed, routes[i].Fate().Queue.String())
	}
	Expect(*flow.Of(result.Check(fate.Outcome))).To(BeEquivalentTo(count))
	Expect(flow.Misdelivered + flow.Duplicated + flow.Lost).To(BeZero())
	if fate.Reason != "" {
		Expect(flow.Reasons).To(Equal(result.Reasons{fate.Reason: count}))
	}
	for _, queue := range r.Queues {
		if queue.FinalDepth > 0 && routes[0].Reason != defs.Loop {
			Expect(allowed).To(ContainElement(queue.Queue))
		}
	}
}

// shares counts a run's delivered messages by queue.
func shares(r *result.Run) map[string]int64 {
	counts := map[string]int64{}
	for _, flow := range r.Flows {
		for _, route := range flow.Routes {
			counts[route.Queue] += route.Count
		}
	}
	return counts
}

func notesOf(r *result.Run) string {
	var notes []string
	for _, failure := range r.Failures {
		notes = append(notes, failure.Notes...)
	}
	return strings.Join(notes, "\n")
}

var _ = DescribeTable("IBM MQ resolves",
	func(commands, to, want string) {
		goes(pair.with("A", "DEF QL(L); DEF QM(MODEL)", commands).with("B", deadQ).toml(), "A", to, want)
	},
	Entry("a local queue", "", "L", "delivered L@A"),
	Entry("a local queue under its own name", "", "L@A", "delivered L@A"),
	Entry("no model queue, which is not modelled", "", "MODEL", "refused not_modelled"),
	Entry("no alias of a topic, which is not modelled", "DEF QA(X) TARGET(T) TARGTYPE(TOPIC)", "X", "refused not_modelled"),
	Entry("an alias of a local queue", "DEF QA(X) TARGET(L)", "X@A", "delivered L@A"),
	Entry("an alias of a remote queue", "DEF QA(X) TARGET(R); DEF QR(R) RNAME(Q) RQMNAME(B)", "X", "delivered Q@B"),
	Entry("no alias of an alias", "DEF QA(X) TARGET(Y); DEF QA(Y) TARGET(L)", "X", "refused unknown_queue 2001"),
	Entry("no alias of itself", "DEF QA(X) TARGET(X)", "X", "refused unknown_queue 2001"),
	Entry("no alias of a model", "DEF QA(X) TARGET(MODEL)", "X", "refused unknown_queue 2001"),
	Entry("no alias of nothing", "DEF QA(X) TARGET(NONE)", "X", "refused unknown_queue 2082"),
	Entry("a remote queue", "DEF QR(R) RNAME(Q) RQMNAME(B)", "R", "delivered Q@B"),
	Entry("no remote queue with a blank RQMNAME", "DEF QR(R) RNAME(Q) XMITQ(B)", "R", "refused no_route 2087"),
	Entry("no remote queue at home", "DEF QR(R) RNAME(L) RQMNAME(A) XMITQ(B)", "R", "refused no_route 2087"),
	Entry("no queue manager alias as a queue", "DEF QR(R) RQMNAME(B)", "R", "refused unknown_queue 2184"),
	Entry("no unknown name", "", "NONE", "refused unknown_queue 2085"),
	Entry("none of MQe's built-in queues", "", "AdminQ", "refused unknown_queue 2085"),
	Entry("no transmission queue as a queue", "", "B", "refused no_route 2260"),
	Entry("a queue manager alias", "DEF QR(FAR) RQMNAME(B)", "Q@FAR", "delivered Q@B"),
	Entry("an alias of its own name, whatever the XMITQ", "DEF QR(ME) RQMNAME(A) XMITQ(B)", "L@ME", "delivered L@A"),
	Entry("a blank queue manager alias", "DEF QR(ANY)", "L@ANY", "delivered L@A"),
	Entry("no remote queue as a queue manager", "DEF QR(R) RNAME(Q) RQMNAME(B)", "Q@R", "refused no_route 2087"),
	Entry("no model queue as a queue manager", "", "Q@MODEL", "refused no_route 2087"),
	Entry("a transmission queue by its name", "", "Q@B", "delivered Q@B"),
	Entry("no plain local queue as a queue manager", "", "Q@L", "refused no_route 2092"),
	Entry("no unknown queue manager", "", "Q@NONE", "refused no_route 2087"),
	Entry("DEFXMITQ, keeping the name in the header", "ALTER QMGR DEFXMITQ(B)", "Q@NONE", "dead_lettered DEAD@B no_route 2087"),
	Entry("XMITQ before the queue named like RQMNAME", "DEF QL(T) USAGE(XMITQ); DEF QR(R) RNAME(Q) RQMNAME(B) XMITQ(T)", "R", "stuck T@A no_route"),
	Entry("no XMITQ that is undefined", "ALTER QMGR DEFXMITQ(B); DEF QR(R) RNAME(Q) RQMNAME(B) XMITQ(NONE)", "R", "refused no_route 2196"),
	Entry("no XMITQ that is not local", "DEF QR(R) RNAME(Q) RQMNAME(B) XMITQ(MODEL)", "R", "refused no_route 2091"),
	Entry("no XMITQ of the wrong usage", "DEF QR(R) RNAME(Q) RQMNAME(B) XMITQ(L)", "R", "refused no_route 2092"),
	Entry("no DEFXMITQ that is undefined", "ALTER QMGR DEFXMITQ(NONE)", "Q@C", "refused no_route 2197"),
	Entry("no DEFXMITQ that is not local", "ALTER QMGR DEFXMITQ(MODEL)", "Q@C", "refused no_route 2198"),
	Entry("no DEFXMITQ of the wrong usage", "ALTER QMGR DEFXMITQ(L)", "Q@C", "refused no_route 2199"),
	Entry("an RQMNAME that is an alias", "DEF QR(R) RNAME(Q) RQMNAME(FAR); DEF QR(FAR) RQMNAME(B)", "R", "delivered Q@B"),
	Entry("no alias through a second", "DEF QR(FAR) RQMNAME(NEAR); DEF QR(NEAR) RQMNAME(B)", "Q@FAR", "refused no_route 2087"),
	Entry("no remote queue that comes back to itself", "DEF QR(R) RNAME(R) RQMNAME(ANY); DEF QR(ANY)", "R", "refused no_route 2087"),
	Entry("nothing through a put-disabled alias", "DEF QA(X) TARGET(L) PUT(DISABLED)", "X", "refused put_disabled 2051"),
	Entry("nothing to a put-disabled transmission queue", "ALTER QL(B) PUT(DISABLED)", "Q@B", "refused put_disabled 2051"),
	Entry("nothing to a queue with no depth", "ALTER QL(L) MAXDEPTH(0)", "L", "refused queue_full 2053"),
	Entry("nothing to a queue with no room for a header", "ALTER QL(B) MAXMSGL(400)", "Q@B", "refused too_large 2030"),
	Entry("nothing by a channel with no room for a header", "ALTER CHL(A.B) CHLTYPE(SDR) MAXMSGL(100)", "Q@B", "stuck B@A too_large"),
	Entry("to the sender's DEADQ instead", "ALTER CHL(A.B) CHLTYPE(SDR) MAXMSGL(428); "+deadQ, "Q@B", "dead_lettered DEAD@A too_large"),
)

var _ = Describe("IBM MQ resolves again at each hop, so that a message", func() {
	three := scripts{"A": "DEF QR(C) RQMNAME(C) XMITQ(B)", "C": "DEF QL(Q)"}.joined("A", "B").joined("B", "C")

	It("takes several", func() {
		goes(three.toml(), "A", "Q@C", "delivered Q@C")
		pass(three.toml(), flows(putting("A", "Q@C", 3)), `expect = [{ route = ["A", "B", "C"] }]`)
	})

	It("may come back to where it began", func() {
		network := pair.joined("B", "A").with("A", "DEF QL(HOME)").with("B", "DEF QR(BACK) RNAME(HOME) RQMNAME(A)")
		goes(network.toml(), "A", "BACK@B", "delivered HOME@A")
	})

	It("is stopped in a loop, and not discarded", func() {
		network := pair.joined("B", "A").with("A", "ALTER QMGR DEFXMITQ(B)").with("B", "ALTER QMGR DEFXMITQ(A)").toml()
		goes(network, "A", "Q@C", "stuck B@A loop")
		Expect(run(network, flows(putting("A", "Q@C", 1))).Flows[0].Stuck).To(BeEquivalentTo(1))
	})

	It("is taken by an external queue manager, whatever it lacks", func() {
		goes(pair.toml()+"\n"+set("qmgr.B", "external=true"), "A", "OTHER@B", "delivered OTHER@B")
	})
})
