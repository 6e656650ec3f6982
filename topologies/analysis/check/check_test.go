package check_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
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
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
	"github.com/mqesim/mqesim/topologies/analysis/check"
)

func TestCheck(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "check")
}

// must is for what cannot fail on the input of these tests.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) (*topologies.Topology, error) {
	comment := &fstest.MapFile{Data: []byte("* Nothing yet.")}
	return spec.LoadTopologyFS(fstest.MapFS{
		"net.toml": {Data: []byte(text)}, "empty.mqsc": {}, "comment.mqsc": comment,
		"plain/A.mqsc": comment, "mixed/A.mqsc": comment, "mixed/B.sh": {Data: []byte("echo 'DEF QL(Q)' | runmqsc B")},
	}, "net.toml", nil)
}

func run(text string, options check.Options) *check.Result {
	return must(check.Topology(must(parse(text)), options))
}

// listed are the findings that are at least so grave, in brief.
func listed(findings []*check.Finding, least check.Severity) (lines []string) {
	for _, f := range findings {
		if f.Severity <= least {
			lines = append(lines, fmt.Sprint(f.Code, " ", f.QMgr, " ", f.Object))
		}
	}
	return lines
}

// unlinked is a fleet of 30, of which the 11 whose names begin with Van1 have a link.
const unlinked = `qmgr = [{ name = "Van", count = 30, connections = [{ name = "Hub" }] }, { name = "Hub" }]
link = [{ between = ["Van1*", "Hub"] }]
`

var _ = Describe("A check", func() {
	It("finds no error in the examples, and a warning only in the one that teaches it", func() {
		paths := must(filepath.Glob("../../examples/*.toml"))
		Expect(len(paths)).To(BeNumerically(">", 10))
		var found []string
		for _, path := range paths {
			for _, line := range listed(must(check.Topology(must(spec.LoadTopologyFS(nil, path, nil)), check.Options{})).Findings, check.Warning) {
				found = append(found, filepath.Base(path)+" "+line)
			}
		}
		Expect(found).To(ConsistOf(HavePrefix("16-2-via-async.toml unstaged_relay")))
	})

	It("finds no error in a sound network", func() {
		property.Check(150, func(t *rapid.T, g Gomega) {
			text := randomnet.Sound(t).TOML()
			g.Expect(listed(run(text, check.Options{}).Findings, check.Error)).To(BeEmpty(), text)
		})
	})

	It("finds an error wherever a defined route surely runs into a dead end, and says the same each time", func() {
		property.Check(400, func(t *rapid.T, g Gomega) {
			text := randomnet.Draw(t).TOML()
			result := run(text, check.Options{StrictMQe: true})
			g.Expect(must(json.Marshal(run(text, check.Options{StrictMQe: true})))).To(Equal(must(json.Marshal(result))))
			for _, f := range result.Findings {
				g.Expect(f.Detail + "|" + f.Fix).To(MatchRegexp(`^\w[^%]*\.\|[A-Z].*[.?]$`))
				g.Expect(f.Line).To(BeNumerically(">", 0))
			}
			if end := deadEnd(must(parse(text))); end != "" {
				g.Expect(run(text, check.Options{}).Count(check.Error)).NotTo(BeZero(), "%s\n%s", end, text)
			}
		})
	})

	It("gives a fleet's members one finding, and counts them", func() {
		findings := run(unlinked, check.Options{}).Findings
		Expect(listed(findings, check.Note)).To(Equal([]string{"unreachable Van Hub"}))
		Expect(findings[0].Members).To(Equal(19))
	})

	It("gives a circle one finding, from wherever it is entered", func() {
		Expect(listed(run(qmgrs(`{ name = "B", connections = [{ name = "A" }, { name = "C", via = "A" }] }`, `{ name = "A", `+viaB+` }`,
			`{ name = "D", `+viaB+` }`, plainC), check.Options{}).Findings, check.Error)).To(Equal([]string{"loop A C"}))
	})

	It("does not take a default route that is too long for a circle", func() {
		const way = `connections = [{ name = "M%[1]d" }, { name = "Far", via = "M%[1]d" }]`
		tables := []string{fmt.Sprintf(`{ name = "A", `+way+`, queues = [{ `+store+`, destinations = ["*"], forward_to = "Far" }] }`, 0)}
		for i := range 260 {
			tables = append(tables, fmt.Sprintf(`{ name = "M%[2]d", `+way+` }`, i+1, i))
		}
		Expect(listed(run(qmgrs(tables...), check.Options{}).Findings, check.Warning)).To(And(ContainElement("loop A Far"), Not(ContainElement(HavePrefix("default_loop")))))
	})

	It("takes a circle of relays for a loop, though only a star sends messages into it", func() {
		Expect(listed(run(qmgrs(`{ name = "A", `+viaB+`, queues = [{ `+store+`, destinations = ["*"], forward_to = "C" }] }`,
			`{ name = "B", connections = [{ name = "A" }, { name = "C", via = "A" }] }`), check.Options{}).Findings, check.Warning)).
			To(And(ContainElement("loop A C"), Not(ContainElement(HavePrefix("default_loop")))))
	})

	It("copes with a circle of thousands of vias", func() {
		var connections []string
		for i := range 5000 {
			connections = append(connections, fmt.Sprintf(`{ name = "C%d", via = "C%d" }`, i, (i+1)%5000))
		}
		Expect(listed(run(qmgrs(`{ name = "A", connections = [`+strings.Join(connections, ",")+`] }`), check.Options{}).Findings, check.Note)).To(Equal([]string{"loop A C0"}))
	})

	It("names just the queue managers whose loss would part a route's ends", func() {
		property.Check(200, func(t *rapid.T, g Gomega) {
			m := drawMesh(t)
			var found []string
			for _, f := range run(m.toml(), check.Options{}).Findings {
				for _, cut := range f.Cuts {
					found = append(found, fmt.Sprint(f.QMgr, " ", cut.From, " ", cut.To))
				}
			}
			g.Expect(slices.Sorted(slices.Values(found))).To(Equal(m.cuts()), m.toml())
		})
	})
})

// deadEnd is an address that a connection or a remote queue sends to its only end, where no setting is to blame.
func deadEnd(t *topologies.Topology) string {
	reach := must(analysis.NewReach(t, analysis.Scope{}))
	for entry := range reach.Entries() {
		rule := entry.Steps[0].Rule
		named := rule == 3 || rule == 5 && entry.Reason != "unknown_queue" && len(reach.Walker.AnsweringTo(entry.To.QMgr)) > 0
		if named && entry.Reason != "" && entry.Reason != "put_disabled" && len(reach.Walker.TraceFrom(entry.From, entry.To)) == 1 {
			return fmt.Sprint(entry.From, " ", entry.To, " ", entry.Problem)
		}
	}
	return ""
}

// mesh is a graph, as each node's neighbours.
type mesh [7][]int

func drawMesh(t *rapid.T) (m mesh) {
	for range rapid.IntRange(3, 9).Draw(t, "edges") {
		a, b := rapid.IntRange(0, len(m)-1).Draw(t, "a"), rapid.IntRange(0, len(m)-1).Draw(t, "b")
		if a != b && !slices.Contains(m[a], b) {
			m[a], m[b] = append(m[a], b), append(m[b], a)
		}
	}
	return m
}

// toward gives the next step to a node from each that can reach it without another.
func (m mesh) toward(to, without int) map[int]int {
	next := map[int]int{to: to}
	for queue := []int{to}; len(queue) > 0; queue = queue[1:] {
		for _, other := range m[queue[0]] {
			if _, known := next[other]; !known && other != without {
				next[other], queue = queue[0], append(queue, other)
			}
		}
	}
	return next
}

func (m mesh) toml() string {
	var tables []string
	for from := range m {
		var connections []string
		for to := range m {
			if next, joined := m.toward(to, -1)[from]; joined && next == to && from != to {
				connections = append(connections, fmt.Sprintf(`{ name = "N%d" }`, to))
			} else if joined && from != to {
				connections = append(connections, fmt.Sprintf(`{ name = "N%d", via = "N%d" }`, to, next))
			}
		}
		tables = append(tables, fmt.Sprintf(`{ name = "N%d", connections = [%s], queues = [{ name = "Q" }] }`, from, strings.Join(connections, ",")))
	}
	return qmgrs(tables...)
}

func (m mesh) cuts() (cuts []string) {
	for lost := range m {
		for to := range m {
			for from := range m.toward(to, -1) {
				if _, joined := m.toward(to, lost)[from]; !joined && from != lost && to != lost {
					cuts = append(cuts, fmt.Sprintf("N%d N%d Q@N%d", lost, from, to))
				}
			}
		}
	}
	slices.Sort(cuts)
	return cuts
}

var _ = DescribeTable("An accept",
	func(keys string, accepted bool, left ...string) {
		result := run(unlinked+`accept = [{ why = "Not fitted yet.", `+keys+` }]`, check.Options{})
		Expect(listed(result.Findings, check.Note)).To(HaveExactElements(left))
		Expect(len(result.Accepted) == 1 && result.Accepted[0].Why == "Not fitted yet.").To(Equal(accepted))
	},
	Entry("may name a fleet", `code = "unreachable", qmgr = "Van", object = "Hub"`, true),
	Entry("may give patterns", `code = "unreachable", qmgr = "Van*", object = "H*"`, true),
	Entry("does not cover a fleet by naming some members", `code = "unreachable", qmgr = "Van2*"`, false, "unreachable Van Hub", "unused_accept Van2* *"),
	Entry("for a strict code is left alone by a check that is not strict", `code = "mqe_name"`, false, "unreachable Van Hub"),
)

var _ = It("An accept needs a code and a reason", func() {
	Expect(parse(unlinked + `accept = [{ why = " ", objet = "Hub" }]`)).Error().
		To(MatchError(And(ContainSubstring("needs code"), ContainSubstring("gives no reason"), ContainSubstring(`did you mean "object"`))))
})

func readBaseline(text string) (check.Baseline, error) {
	return check.ReadBaseline(must(analysis.ReadSaved("old.json", must(fstest.MapFS{"old.json": {Data: []byte(text)}}.Open("old.json")))))
}

var _ = Describe("A baseline", func() {
	It("leaves only what is new, though lines have moved", func() {
		saved := must(readBaseline(string(must(json.Marshal(run(unlinked, check.Options{}))))))
		Expect(saved).To(Equal(must(check.BaselineOf(must(parse(unlinked)), check.Options{}))))
		result := run("\n\n"+strings.Replace(unlinked, `{ name = "Hub" }]`, `{ name = "Hub" }, { name = "Ghost" }]`, 1), check.Options{})
		result.Subtract(saved)
		Expect(listed(result.Findings, check.Note)).To(Equal([]string{"unreachable Van Ghost"}))
		Expect(result.Known).To(Equal(1))
	})

	It("does not hide a further victim of a definition that it knows", func() {
		network := qmgrs(`{ name = "A", queues = [{ `+store+`, destinations = ["B"?] }] }`, plainB, plainC)
		result := run(strings.Replace(network, "?", `, "C"`, 1), check.Options{})
		result.Subtract(must(check.BaselineOf(must(parse(strings.Replace(network, "?", "", 1))), check.Options{})))
		Expect(result.Findings).To(ConsistOf(HaveField("About", defs.Name("C"))))
	})

	DescribeTable("of a fleet's finding", func(before, after []any, news int) {
		const network = `qmgr = [{ name = "V", count = %d, connections = [{ name = "H" }] }, { name = "H", queues = [{ name = "Q" }] }, { name = "X" }]
			link = [{ between = [[%s], "H"] }]`
		result := run(fmt.Sprintf(network, after...), check.Options{})
		result.Subtract(must(readBaseline(string(must(json.Marshal(run(fmt.Sprintf(network, before...), check.Options{})))))))
		Expect(result.Count(check.Error)).To(Equal(news))
	},
		Entry("shows that it has spread", []any{3, `"V1", "V2"`}, []any{3, `"V1"`}, 1),
		Entry("hides one that has shrunk", []any{3, `"V1"`}, []any{3, `"V1", "V2"`}, 0),
		Entry("hides one that has only grown with the fleet", []any{3, `"X"`}, []any{5, `"X"`}, 0),
	)

	DescribeTable("is refused",
		func(text, complaint string) {
			Expect(readBaseline(text)).Error().To(MatchError(ContainSubstring(complaint)))
		},
		Entry("if it is another result", `{"format":1,"routes":[]}`, `no "findings"`),
		Entry("if it was itself cut down by one", `{"format":1,"findings":[],"known":2}`, "saved with --baseline"),
		Entry("if a finding lacks a field", `{"format":1,"findings":[{"code":"loop"}]}`, "finding 1 lacks"),
	)
})
