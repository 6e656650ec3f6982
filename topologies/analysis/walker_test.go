package analysis_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/randomnet"
	"github.com/mqesim/mqesim/topologies/analysis"
)

func trace(text string, from defs.Name, to string) []analysis.Entry {
	walker := analysis.NewWalker(load(Default, text))
	return walker.Entries(walker.TraceFrom(from, defs.ParseAddress(to)))
}

func brief(fates []analysis.Fate) (ends []string) {
	for _, fate := range fates {
		ends = append(ends, strings.TrimSpace(fmt.Sprint(fate.Path, " ", fate.Outcome, " ", fate.Reason)))
	}
	return ends
}

const (
	asyncToB = `{ name = "Q", type = "remote", qmgr = "B", mode = "async" }`
	keptForX = `{ name = "A", queues = [{ name = "K", type = "store-and-forward", destinations = ["X"] }] }`
	pullK    = `{ name = "K", type = "home-server", qmgr = "A" }`
)

// behindFirewall has two peers, of which only B may dial.
func behindFirewall(queueOfB string) string {
	return `qmgr = [
		{ name = "A", role = "peer", connections = [{ name = "B" }], queues = [` + asyncToB + `] },
		{ name = "B", role = "peer", connections = [{ name = "A" }], queues = [{ name = "Q" }, ` + queueOfB + `] }]
		link = [{ between = ["A", "B"], opened_by = "B" }]`
}

var _ = DescribeTable("A message ends",
	func(text, to string, want ...string) {
		routes := analysis.NewWalker(load(Default, text)).TraceFrom("A", defs.ParseAddress(to))
		Expect(brief(analysis.Fates(routes))).To(Equal(want))
		Expect(endingsOf(routes)).To(ContainElement(newRig(Default, text).run("A", to)))
	},
	Entry("either way, on a channel that only the other peer can open", behindFirewall(""), "Q@B",
		"[A B] delivered", "[A] stuck unreachable"),
	Entry("surely, if that peer's polls keep the channel open", behindFirewall(pullK), "Q@B", "[A B] delivered"),
	Entry("either way, at a peer listener that another master polls", `qmgr = [
		{ name = "A", role = "peer", connections = [{ name = "B" }] }, { name = "B", role = "peer", queues = [{ name = "Q" }] },
		{ name = "C", role = "peer", connections = [{ name = "B" }], queues = [{ name = "K", type = "home-server", qmgr = "B" }] }]`, "Q@B",
		"[A B] delivered", "[A] refused unreachable"),
	Entry("either way, if it is pulled only at start-up", `qmgr = [`+keptForX+`,
		{ name = "X", connections = [{ name = "A" }], queues = [{ name = "Q" }, { name = "K", type = "home-server", qmgr = "A", poll = 0 }] }]`, "Q@X",
		"[A X] delivered", "[A] stuck not_pulled"),
	Entry("either way, if it waits for a trigger", `qmgr = [{ name = "B", queues = [{ name = "Q" }] },
		{ name = "A", connections = [{ name = "B" }], queues = [`+strings.Replace(asyncToB, " }", `, schedule = "trigger" }`, 1)+`] }]`, "Q@B",
		"[A B] delivered", "[A] stuck scheduled"),
	Entry("with whichever pulls first", `qmgr = [`+keptForX+`,
		{ name = "W", count = 2, aliases = ["X"], connections = [{ name = "A" }], queues = [{ name = "Q" }, `+pullK+`] }]`, "Q@X",
		"[A W1] delivered", "[A W2] delivered"),
	Entry("with the puller that takes it, and not the one that refuses", `qmgr = [`+keptForX+`,
		{ name = "V", aliases = ["X"], connections = [{ name = "A" }], queues = [`+pullK+`] },
		{ name = "W", aliases = ["X"], connections = [{ name = "A" }], queues = [{ name = "Q" }, `+pullK+`] }]`, "Q@X",
		"[A W] delivered"),
	Entry("where the hop limit stops it, after a path with one lap", `qmgr = [
		{ name = "A", connections = [{ name = "B" }], queues = [{ name = "Out", type = "store-and-forward", destinations = ["X"], forward_to = "B" }] },
		{ name = "B", connections = [{ name = "A" }], queues = [{ name = "Out", type = "store-and-forward", destinations = ["X"], forward_to = "A" }] }]`, "Q@X",
		"[A B A] stuck loop"),
	Entry("as a dead letter if it is sent to the dead-letter queue", `qmgr = [{ name = "A" }]`, "DeadLetterQ", "[A] dead_lettered"),
)

var _ = Describe("A walker", func() {
	It("blames the pull that was meant for a message's own server", func() {
		entries := trace(`qmgr = [`+strings.Replace(keptForX, `"A"`, `"A", count = 2, role = "client"`, 1)+`,
			{ name = "X", connections = [{ name = "A1" }, { name = "A2" }], queues = [{ name = "Q" },
				{ name = "K", type = "home-server", qmgr = "A1" }, { name = "K", type = "home-server", qmgr = "A2" }] }]`, "A2", "Q@X")
		Expect(fmt.Sprintf("%+v", entries)).To(And(ContainSubstring("A2 is a client"), Not(ContainSubstring("A1"))))
	})

	It("tells apart the many servers that one queue manager pulls from", func() {
		var connections, homes string
		for i := 1; i < 12; i++ {
			connections += fmt.Sprintf(`{ name = "A%d" },`, i)
			homes += fmt.Sprintf(`{ name = "K", type = "home-server", qmgr = "A%d" },`, i)
		}
		walker := analysis.NewWalker(load(Default, `qmgr = [`+strings.Replace(keptForX, `"A"`, `"A", count = 12`, 1)+`,
			{ name = "X", connections = [`+connections+`], queues = [`+homes+`{ name = "Q" }] }]`))
		ends := func(from defs.Name) []string {
			return brief(analysis.Fates(walker.TraceFrom(from, defs.ParseAddress("Q@X"))))
		}
		Expect(slices.Concat(ends("A1"), ends("A12"), ends("A7"))).To(HaveExactElements("[A1 X] delivered", "[A12] stuck not_pulled", "[A7 X] delivered"))
	})

	It("tells each rewriting, and the line of each definition that has a say", func() {
		entry := trace(`[[qmgr]]
			name = "A"
			connections = [
			  { name = "B", aliases = ["OldB"], via = "C" },
			  { name = "C" }]
			queues = [{ name = "Q", aliases = ["OldQ"], type = "remote", qmgr = "B", mode = "async" }]
			[[qmgr]]
			name = "C"
			aliases = ["B"]
			queues = [{ name = "R", aliases = ["Q"] }]`, "A", "OldQ@OldB")[0]
		Expect(fmt.Sprint(entry.Steps[0].Rewrites)).To(Equal("[{2 OldQ@B} {3 Q@B}]"))
		var lines [2][]int
		for i, step := range entry.Steps {
			for _, cited := range step.Definitions {
				lines[i] = append(lines[i], cited.Line)
			}
		}
		Expect(lines).To(Equal([2][]int{{4, 6, 5}, {7, 10}}))
		Expect(entry.Steps[0].Deed).To(Equal(analysis.Deed{QMgr: "A", Rule: 3, Action: "store", Queue: "Q", Storage: "disk", Leaves: "pushed", Next: "C"}))
		Expect(entry.Queue.String()).To(Equal("R@C"))
	})

	It("knows where the rules lead, whatever the links", func() {
		walker := analysis.NewWalker(load(Default, `qmgr = [
			{ name = "A", connections = [{ name = "B" }] }, { name = "B", role = "client", queues = [{ name = "Q", put_disabled = true }] }]`))
		Expect(walker.Destinations(nil, 0, defs.ParseAddress("Q@B"))).To(Equal([]analysis.Destination{{Owner: 1, Queue: "Q"}}))
		Expect(walker.Destinations(nil, 0, defs.ParseAddress("R@B"))).To(BeEmpty())
		Expect(walker.Trace(0, defs.ParseAddress("Q@B"))[0].Reason).To(Equal(defs.Unreachable))
	})

	It("does not try every way through pullers that fork again and again", func() {
		var text strings.Builder
		text.WriteString(`qmgr = [{ name = "S0", connections = [{ name = "End", via = "P0" }], queues = [{ name = "K", type = "store-and-forward", destinations = ["P0"] }] },`)
		for i := range 40 {
			fmt.Fprintf(&text, `{ name = "W%[1]d.", count = 2, aliases = ["P%[1]d"], connections = [{ name = "S%[1]d" }, { name = "S%[2]d" }, { name = "End", via = "S%[2]d" }], queues = [{ name = "K", type = "home-server", qmgr = "S%[1]d" }] },
				{ name = "S%[2]d", connections = [{ name = "End", via = "P%[2]d" }], queues = [{ name = "K", type = "store-and-forward", destinations = ["P%[2]d"] }] },`, i, i+1)
		}
		Expect(trace(text.String()+"]", "S0", "Q@End")).To(ConsistOf(HaveField("Queue", defs.ParseAddress("K@S40"))))
	})
})

// examined are the addresses that a plain reading says are worth examining from a queue manager.
func (n *naive) examined(from member, names []string) (addresses []string) {
	for _, name := range names {
		owner := n.host(name)
		for _, queue := range randomnet.QueueNames {
			toward := from.is(name) || from.named(name) != nil || from.aliased(name) != nil || from.lister(name) != nil
			if from.queue("remote", queue, name) != nil || toward && owner != nil && owner.queue("local", queue, "") != nil {
				addresses = append(addresses, from.name+" "+queue+"@"+name)
			}
		}
	}
	return addresses
}

// shape is a fate without the names that differ within a group.
func shape(routes []analysis.Route) (text string) {
	for _, fate := range analysis.Fates(routes) {
		text += fmt.Sprint(fate.Outcome, fate.Reason, len(fate.Path))
		for _, store := range fate.Stores {
			text += store.Storage
		}
	}
	return text
}

var _ = Describe("A survey", func() {
	It("has each address once, and groups only those that go alike", func() {
		grouped := 0
		property.Check(250, func(t *rapid.T, g Gomega) {
			network := randomnet.Draw(t)
			topology, rules := load(g, network.TOML()), newNaive(network)
			survey, err := analysis.NewSurvey(analysis.Scope{}, analysis.NewWalker(topology))
			g.Expect(err).NotTo(HaveOccurred())
			alone, met := analysis.NewWalker(topology), map[string]bool{}
			survey.Visit(func(group *analysis.Group) {
				before := len(met)
				for from, to := range group.All() {
					met[fmt.Sprint(from, " ", to)] = true
					g.Expect(shape(alone.TraceFrom(from, to))).To(Equal(shape(group.Routes[0])), network.TOML)
				}
				g.Expect(len(met)-before).To(BeEquivalentTo(group.Count()), network.TOML)
				if len(group.Sources) > 1 && len(group.Queues) > 1 {
					grouped++
				}
			})
			for _, from := range rules.qmgrs {
				missed := slices.DeleteFunc(rules.examined(from, network.Names()), func(pair string) bool { return met[pair] })
				g.Expect(missed).To(BeEmpty(), network.TOML)
			}
		})
		Expect(grouped).To(BeNumerically(">", 50))
	})

	It("refuses patterns that match too many pairs", func() {
		var text strings.Builder
		for i := range 2300 {
			fmt.Fprintf(&text, "[[qmgr]]\nname = 'N%d'\nqueues = [{ name = 'K', type = 'store-and-forward', destinations = ['*'] }]\n", i)
		}
		topology := load(Default, text.String())
		Expect(analysis.NewReach(topology, analysis.Scope{})).Error().To(MatchError(ContainSubstring("limit of 5,000,000 pairs")))
		Expect(analysis.NewReach(topology, analysis.Scope{From: "N7"})).Error().NotTo(HaveOccurred())
	})
})
