package diff_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/randomnet"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
	"github.com/mqesim/mqesim/topologies/analysis/diff"
)

func TestDiff(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "diff")
}

// must is for what cannot fail on the input of these tests.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(text string) *topologies.Topology {
	return must(spec.LoadTopologyFS(fstest.MapFS{"net.toml": {Data: []byte(text)}}, "net.toml", nil))
}

func read(json string) (*diff.Snapshot, error) {
	file := must(fstest.MapFS{"routes.json": {Data: []byte(json)}}.Open("routes.json"))
	return diff.ReadSnapshot(must(analysis.ReadSaved("routes.json", file)))
}

func save(t *topologies.Topology, scope analysis.Scope) string {
	var json bytes.Buffer
	Expect(reports.Reach{Reach: must(analysis.NewReach(t, scope))}.WriteJSON(&json)).To(Succeed())
	return json.String()
}

// bothWays compares with the old topology, and with a snapshot of it.
func bothWays(before, after *topologies.Topology) []*diff.Result {
	return []*diff.Result{must(diff.Between(before, after)), must(diff.Since(must(read(save(before, analysis.Scope{}))), after))}
}

func changed(r *diff.Result) map[string]bool {
	pairs := map[string]bool{}
	for c := range r.Changes() {
		pairs[fmt.Sprint(c.From, " ", c.To)] = true
	}
	return pairs
}

// altered traces, one by one in both versions, each address that either examines.
func altered(before, after *topologies.Topology) map[string]bool {
	pairs, old, current := map[string]bool{}, analysis.NewWalker(before), analysis.NewWalker(after)
	for _, t := range []*topologies.Topology{before, after} {
		for _, row := range must(analysis.NewReach(t, analysis.Scope{})).Rows {
			for from, to := range row.All() {
				if fmt.Sprint(analysis.Fates(old.TraceFrom(from, to))) != fmt.Sprint(analysis.Fates(current.TraceFrom(from, to))) {
					pairs[fmt.Sprint(from, " ", to)] = true
				}
			}
		}
	}
	return pairs
}

var _ = Describe("A diff", func() {
	It("shows every route that a change alters, and against a topology no other", func() {
		kinds := map[diff.Kind]bool{}
		property.Check(200, func(t *rapid.T, g Gomega) {
			network := randomnet.Draw(t)
			text := network.TOML()
			network.Change(t)
			before, after := load(text), load(network.TOML())
			results, want := bothWays(before, after), altered(before, after)
			g.Expect(changed(results[0])).To(Equal(want), "%s\nbecame\n%s", text, network.TOML())
			g.Expect(results[0].Changed).To(BeEquivalentTo(len(want)))
			sinceSaved := changed(results[1])
			for pair := range want {
				g.Expect(sinceSaved[pair]).To(BeTrue(), pair)
			}
			for c := range results[0].Changes() {
				kinds[c.Kind] = true
			}
		})
		Expect(kinds).To(HaveLen(len(diff.Kinds)))
	})

	It("is never empty when any message that was or is delivered fares otherwise", func() {
		property.Check(200, func(t *rapid.T, g Gomega) {
			network := randomnet.Draw(t)
			text := network.TOML()
			network.Change(t)
			old, current := analysis.NewWalker(load(text)), analysis.NewWalker(load(network.TOML()))
			if must(diff.Between(old.Topology, current.Topology)).Changed > 0 {
				return
			}
			for from, to := range network.Messages() {
				was := analysis.Fates(old.TraceFrom(defs.Name(from), defs.ParseAddress(to)))
				is := analysis.Fates(current.TraceFrom(defs.Name(from), defs.ParseAddress(to)))
				if defined(old, was[0]) || defined(current, is[0]) {
					g.Expect(is).To(Equal(was), "from %s to %s\n%s\nbecame\n%s", from, to, text, network.TOML())
				}
			}
		})
	})

	It("shows nothing when lines are moved about", func() {
		property.Check(50, func(t *rapid.T, g Gomega) {
			network := randomnet.Sound(t)
			before := load(network.TOML())
			network.QMgrs, network.Links = rapid.Permutation(network.QMgrs).Draw(t, "tables"), rapid.Permutation(network.Links).Draw(t, "links")
			for _, q := range network.QMgrs {
				q.Queues, q.Connections = rapid.Permutation(q.Queues).Draw(t, "queues"), rapid.Permutation(q.Connections).Draw(t, "connections")
			}
			for _, result := range bothWays(before, load("\n\n"+network.TOML())) {
				g.Expect(result.Causes).To(BeEmpty())
				g.Expect(result.Examined).To(BeNumerically(">", 0))
			}
		})
	})

	It("shows what is lost when a queue manager stops being external", func() {
		const network = `qmgr = [{ name = "A", connections = [{ name = "B" }] }, { name = "B", external = %t }]`
		for _, result := range bothWays(load(fmt.Sprintf(network, true)), load(fmt.Sprintf(network, false))) {
			Expect(changed(result)).To(HaveKey("A ANY.QUEUE@B"))
			Expect(result.Causes[0].Rows[0].Kind).To(Equal(diff.Lost))
		}
	})

	DescribeTable("shows what becomes of the ways of publications",
		func(old, current string, changes ...string) {
			const network = `qmgr = [{ name = "A", connections = [{ name = "B" }], queues = [{ name = "Q" }, { name = "R" }], subscriptions = [{ name = "s", topic = "a", to = "Q" }] },
				{ name = "B", parent = "A", connections = [{ name = "A" }] }]`
			Expect(bothWays(load(network), load(network))).To(HaveEach(HaveField("Changed", BeZero())))
			for _, result := range bothWays(load(network), load(strings.Replace(network, old, current, 1))) {
				var told []string
				for c := range result.Changes() {
					told = append(told, fmt.Sprint(c.Kind, " ", len(c.Old), len(c.New), " ", c.From, " ", c.To, ": ", c.Cause))
				}
				Expect(told).To(ContainElements(changes))
			}
		},
		Entry("if a subscription is renamed", `"s"`, `"t"`, "lost 1 0 A Q: subscription s on A was removed", "gained 0 1 A Q: subscription t on A is new, or now applies"),
		Entry("if it selects others", `"a"`, `"b", filter = { n = 1 }`, "moved 1 1 A Q: subscription s on A was changed from (topic a, to Q) to (topic b, to Q, n = 1)"),
		Entry("if it leads nowhere", `to = "Q"`, `to = "S"`, "lost 1 1 A S: subscription s on A was changed from (topic a, to Q) to (topic a, to S)"),
		Entry("if a broker leaves its parent", `parent = "A",`, "",
			"lost 1 0 A SYSTEM.BROKER.DEFAULT.STREAM@B: parent A on B was removed", "lost 1 0 B SYSTEM.BROKER.DEFAULT.STREAM@A: parent A on B was removed"),
		Entry("if it has no way to its child", `connections = [{ name = "B" }],`, "", "lost 1 1 A SYSTEM.BROKER.DEFAULT.STREAM@B: connection B on A was removed"),
	)

	It("keeps to the scope of a snapshot", func() {
		snapshot := must(read(save(load(fleet), analysis.Scope{From: "Van1", To: defs.ParseAddress("Readings@Office")})))
		Expect(must(diff.Since(snapshot, load(edit(`{ name = "Jobs" },`, ""))))).To(And(HaveField("Examined", int64(1)), HaveField("Changed", int64(0))))
		Expect(must(diff.Since(snapshot, load(edit(`"async"`, `"sync"`)))).Changed).To(BeEquivalentTo(1))
	})

	It("is an error if there is no address to examine", func() {
		empty := load(`qmgr = [{ name = "A", connections = [{ name = "B" }] }, { name = "B" }]`)
		Expect(diff.Between(empty, empty)).Error().To(MatchError(ContainSubstring("no address")))
	})
})

// defined reports whether a message is delivered to a queue that the topology defines.
func defined(w *analysis.Walker, fate analysis.Fate) bool {
	owner, _ := w.Topology.Find(fate.Queue.QMgr)
	return fate.Outcome == analysis.Delivered && !w.Topology.QMgrs[owner].Defs.External
}

const fleet = `[[qmgr]]
name = "Van"
count = 3
role = "client"
connections = [{ name = "Hub" }, { name = "Office", via = "Hub" }]
queues = [
  { name = "Jobs" },
  { name = "Readings", type = "remote", qmgr = "Office", mode = "async" },
  { name = "ToVans", type = "home-server", qmgr = "Hub" },
]
[[qmgr]]
name = "Hub"
connections = [{ name = "Office" }]
queues = [
  { name = "ToVans", type = "store-and-forward", destinations = ["Van*"] },
  { name = "ToOffice", type = "store-and-forward", destinations = ["Office"], forward_to = "Office" },
]
[[qmgr]]
name = "Office"
queues = [{ name = "Readings" }, { name = "Alarms" }, { name = "Bills" }]
[[link]]
between = [["Van*", "Office"], "Hub"]
`

func edit(old, replacement string) string {
	Expect(fleet).To(ContainSubstring(old))
	return strings.Replace(fleet, old, replacement, 1)
}

var _ = DescribeTable("A diff blames, with a topology or a snapshot",
	func(old, replacement string, want ...string) {
		for _, result := range bothWays(load(fleet), load(edit(old, replacement))) {
			var causes []string
			for _, cause := range result.Causes {
				causes = append(causes, fmt.Sprintf("%d %s: %s", cause.Count, cause.Rows[0].Kind, cause.Summary()))
			}
			Expect(slices.Sorted(slices.Values(causes))).To(HaveExactElements(want))
		}
	},
	Entry("a queue that was removed, for all of a fleet", `{ name = "ToVans", type = "home-server", qmgr = "Hub" },`, "",
		"3 lost: home-server queue ToVans@Hub on Van was removed"),
	Entry("each of several queues", `, { name = "Alarms" }, { name = "Bills" }`, "",
		"5 lost: local queue Alarms on Office was removed", "5 lost: local queue Bills on Office was removed"),
	Entry("a queue that is new", `{ name = "Bills" }`, `{ name = "Bills" }, { name = "Mail" }`,
		"5 gained: local queue Mail on Office is new, or now applies"),
	Entry("a schedule", `mode = "async"`, `mode = "async", schedule = "trigger"`,
		"3 lost: remote queue Readings@Office on Van was changed from (async) to (async, schedule with no hours)"),
	Entry("a service", `[{ name = "Hub" }, { name = "Office", via`, `[{ name = "Hub", service = "at-most-once" }, { name = "Office", via`,
		"9 restaged: connection Hub on Van was changed from (tcp client-server) to (tcp client-server, at-most-once)"),
	Entry("a mode", `"async"`, `"sync"`, "3 restaged: remote queue Readings@Office on Van was changed from (async) to (sync)"),
	Entry("storage", `["Van*"] }`, `["Van*"], storage = "memory" }`,
		"3 restaged: store-and-forward queue ToVans on Hub was changed from (keep until pulled) to (keep until pulled, storage memory)"),
	Entry("a destination", `["Van*"] }`, `["Van1"] }`, "2 lost: store-and-forward queue ToVans on Hub lists fewer destinations"),
	Entry("a definition that now comes first", `forward_to = "Office" },`, `forward_to = "Office" }, { name = "Bills", type = "remote", qmgr = "Office", mode = "sync" },`,
		"4 restaged: remote queue Bills@Office on Hub is new, or now applies"),
	Entry("a link", `["Van*", "Office"]`, `"Van*"`, "12 lost: connection Office on Hub is now hindered: no link joins Hub and Office"),
	Entry("a listener", `name = "Office"
`, "name = 'Office'\nlisteners = [{ adapter = 'udp' }]\n", "12 lost: connection Office on Hub is now hindered: Office has no client-server listener on tcp"),
	Entry("a smaller fleet", "count = 3", "count = 2", "5 lost: members of the fleet Van were removed"),
	Entry("a larger fleet", "count = 3", "count = 4", "5 gained: queue manager Van is new, or has new members"),
	Entry("nothing for a change that moves no route", `{ name = "Jobs" }`, `{ name = "Jobs", max_depth = 5 }`),
)

var _ = DescribeTable("A snapshot is refused",
	func(json, complaint string) { Expect(read(json)).Error().To(MatchError(ContainSubstring(complaint))) },
	Entry("if it is cut short", "{\"format\":1,\n\"routes\":[", "routes.json:2: this is not sound JSON"),
	Entry("if it is another result", `{"format":1,"findings":[]}`, `no "routes"`),
	Entry("if it has a later format", `{"format":2,"routes":[]}`, `"format": 1`),
	Entry("if a value is of the wrong kind", `{"format":1,"routes":[{"path":7}]}`, "cannot be a JSON number"),
	Entry("if a route lacks a field", `{"format":1,"routes":[{"from":"A","to":"Q","outcome":"delivered","path":["A"]}]}`, `route 1 has no sound "stores"`),
)

var _ = It("calls a route lost when its usual way fails, though its fallback would deliver", func() {
	const network = `qmgr = [
  { name = "A", connections = [{ name = "Usual" }, { name = "Spare" }, { name = "Z", via = ["Usual", "Spare"] }], queues = [{ name = "Q", type = "remote", qmgr = "Z", mode = "async" }] },
  { name = "Usual", connections = [%s] },
  { name = "Spare", connections = [{ name = "Z" }] },
  { name = "Z", queues = [{ name = "Q" }] },
]`
	sound, broken := load(fmt.Sprintf(network, `{ name = "Z" }`)), load(fmt.Sprintf(network, ""))
	for kind, results := range map[diff.Kind][]*diff.Result{diff.Lost: bothWays(sound, broken), diff.Gained: bothWays(broken, sound)} {
		for _, r := range results {
			Expect(slices.Collect(r.Changes())).To(ContainElement(And(HaveField("From", BeEquivalentTo("A")), HaveField("Kind", kind))))
		}
	}
})
