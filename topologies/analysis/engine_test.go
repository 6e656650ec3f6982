package analysis_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/randomnet"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

func TestAnalysis(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "analysis")
}

// ending is what became of a message. A run gives the path only of one that is delivered.
type ending struct {
	Outcome, Queue, Reason string
	Path                   []string
}

// rig runs one message at a time on a network.
type rig struct {
	Gomega
	text     string
	scenario *spec.Scenario
}

func newRig(g Gomega, text string) rig {
	file := "settle = '7m'\nflow = [{ name = 'one', from = 'A', to = 'Q', count = 1, start = '5s' }]\n" + text
	scenario, err := spec.LoadFS(fstest.MapFS{"net.toml": {Data: []byte(file)}}, "net.toml", nil)
	g.Expect(err).NotTo(HaveOccurred(), file)
	return rig{g, text, scenario}
}

func (r rig) run(from, to string) (e ending) {
	source, _ := r.scenario.Topology.Find(defs.Name(from))
	r.scenario.Flows[0].Sources, r.scenario.Flows[0].Targets = []topologies.ID{source}, []defs.Address{defs.ParseAddress(to)}
	run, err := scenarios.Run(r.scenario, 1)
	r.Expect(err).NotTo(HaveOccurred())
	flow := run.Flows[0]
	r.Expect(flow.Misdelivered+flow.Duplicated+flow.Lost+flow.InDoubt).To(BeZero(), r.about(from, to))
	if flow.Delivered == 1 {
		return ending{Outcome: "delivered", Queue: flow.Routes[0].Queue, Path: flow.Routes[0].Path}
	}
	e.Outcome = map[int64]string{1: "refused", 2: "stuck", 4: "dead_lettered"}[flow.Refused+2*flow.Stuck+4*flow.DeadLettered]
	for reason := range flow.Reasons {
		e.Reason = reason
	}
	for _, queue := range run.Queues {
		if queue.FinalDepth > 0 {
			e.Queue += queue.Queue
		}
	}
	return e
}

func (r rig) about(from, to string) func() string {
	return func() string { return fmt.Sprintf("from %s to %s on\n%s", from, to, r.text) }
}

// everyEnding is what the random networks must show, for a comparison on them to mean something.
var everyEnding = []string{
	"delivered ",
	"refused unknown_queue", "refused no_route", "refused loop", "refused unreachable", "refused put_disabled",
	"stuck unknown_queue", "stuck no_route", "stuck loop", "stuck unreachable", "stuck not_pulled", "stuck put_disabled",
	"dead_lettered unknown_queue", "dead_lettered no_route", "dead_lettered loop", "dead_lettered put_disabled",
}

var _ = Describe("The engine", func() {
	It("does with a message what a naive reading of the six rules says", func() {
		seen := map[string]int{}
		property.Check(600, func(t *rapid.T, g Gomega) {
			network := randomnet.Draw(t)
			rig, rules := newRig(g, network.TOML()), newNaive(network)
			for _, from := range rules.qmgrs {
				for _, name := range append(network.Names(), "") {
					to := defs.Address{Queue: defs.Name(rapid.SampledFrom(randomnet.QueueNames).Draw(t, "queue")), QMgr: defs.Name(name)}.String()
					if want := rules.put(from.name, to); !rules.racy {
						g.Expect(rig.run(from.name, to)).To(Equal(want), rig.about(from.name, to))
						seen[want.Outcome+" "+want.Reason]++
					}
				}
			}
		})
		GinkgoWriter.Println(seen)
		for _, kind := range everyEnding {
			Expect(seen).To(HaveKey(kind))
		}
	})
})

func load(g Gomega, text string) *topologies.Topology {
	topology, err := spec.LoadTopologyFS(fstest.MapFS{"net.toml": {Data: []byte(text)}}, "net.toml", nil)
	g.ExpectWithOffset(1, err).NotTo(HaveOccurred(), text)
	return topology
}

// endingsOf are what a run can show of some routes.
func endingsOf(routes []analysis.Route) (endings []ending) {
	for _, fate := range analysis.Fates(routes) {
		e := ending{Outcome: string(fate.Outcome), Queue: fate.Queue.String(), Reason: fate.Reason}
		for _, name := range fate.Path {
			if fate.Outcome == analysis.Delivered {
				e.Path = append(e.Path, string(name))
			}
		}
		endings = append(endings, e)
	}
	return endings
}

var _ = Describe("A route", func() {
	It("ends as a run does, on every address, and has several ends only where timing has a say", func() {
		seen, racy := map[string]int{}, 0
		property.Check(150, func(t *rapid.T, g Gomega) {
			network := randomnet.Draw(t)
			rig, rules := newRig(g, network.TOML()), newNaive(network)
			walker := analysis.NewWalker(rig.scenario.Topology)
			for from, to := range network.Messages() {
				routes := walker.TraceFrom(defs.Name(from), defs.ParseAddress(to))
				got := rig.run(from, to)
				g.Expect(endingsOf(routes)).To(ContainElement(got), rig.about(from, to))
				if seen[got.Outcome+" "+got.Reason]++; len(routes) > 1 {
					rules.put(from, to)
					g.Expect(rules.racy).To(BeTrue(), rig.about(from, to))
					racy++
				}
			}
		})
		GinkgoWriter.Println(seen, racy)
		Expect(racy).To(BeNumerically(">", 0))
		for _, kind := range everyEnding {
			Expect(seen).To(HaveKey(kind))
		}
	})
})

var _ = Describe("A route through protected queues", func() {
	It("ends as a run does", func() {
		seen := map[string]int{}
		property.Check(25, func(t *rapid.T, g Gomega) {
			network := randomnet.Draw(t)
			network.Protect(t)
			rig := newRig(g, network.TOML())
			walker := analysis.NewWalker(rig.scenario.Topology)
			for from, to := range network.Messages() {
				routes := walker.TraceFrom(defs.Name(from), defs.ParseAddress(to))
				if len(routes[0].Hops) > 1 || routes[0].Reason == defs.NotAuthorized {
					got := rig.run(from, to)
					g.Expect(endingsOf(routes)).To(ContainElement(got), rig.about(from, to))
					seen[got.Outcome+" "+got.Reason]++
				}
			}
		})
		GinkgoWriter.Println(seen)
		for _, kind := range []string{"delivered ", "refused not_authorized", "stuck not_authorized", "dead_lettered not_authorized"} {
			Expect(seen).To(HaveKey(kind))
		}
	})
})

var _ = It("a relay's queue that is both disabled and protected is traced, and run, as disabled", func() {
	rig := newRig(Default, `qmgr = [
		{ name = "A", connections = [{ name = "Hub" }, { name = "B", via = "Hub" }], queues = [{ name = "Q", type = "remote", qmgr = "B", mode = "async" }] },
		{ name = "Hub", connections = [{ name = "B" }], queues = [{ name = "Q", type = "remote", qmgr = "B", mode = "sync", put_disabled = true, cryptor = "aes" }] },
		{ name = "B", queues = [{ name = "Q" }] }]`+"\n")
	got := rig.run("A", "Q@B")
	Expect(got.Reason).To(Equal("put_disabled"))
	Expect(endingsOf(analysis.NewWalker(rig.scenario.Topology).TraceFrom("A", defs.ParseAddress("Q@B")))).To(ConsistOf(got))
})
