package spec_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/scenarios/spec"
)

var _ = DescribeTable("a file is no scenario",
	func(text string, want bool) {
		_, err := spec.LoadFS(files{"s.toml": text}.fs(), "s.toml", nil)
		Expect(errors.As(err, new(source.Problems))).To(BeTrue())
		Expect(errors.Is(err, spec.ErrNoScenario)).To(Equal(want))
		if want {
			Expect(err).To(MatchError(ContainSubstring("no [[flow]]")))
		}
	},
	Entry("if it is a topology", network, true),
	Entry("if it is empty", "", true),
	Entry("if it is another program's", "[default]\nlevel = 1\n[export]\nto = 'x'", true),
	Entry("but not if it has a consumer", network+"[[consumer]]\nqueue = 'Jobs'", false),
	Entry("nor if it is not TOML", "[[flow", false),
	Entry("nor with [[flows]]", network+"[[flows]]", false),
	Entry("nor with [[Flow]]", network+"[[Flow]]", false),
	Entry("nor with [[folw]]", network+"[[folw]]", false),
	Entry("nor with [flow]", network+"[flow]", false),
	Entry("nor with its flows below a header", network+oneFlow, false),
)

var _ = Describe("a topology file", func() {
	It("is found from the scenario's folder", func() {
		folder := GinkgoT().TempDir()
		Expect(os.CopyFS(folder, files{"runs/s.toml": "topology = '../network.toml'\n" + oneFlow, "network.toml": network}.fs())).To(Succeed())
		GinkgoT().Chdir(filepath.Join(folder, "runs"))
		Expect(spec.Load("s.toml", nil)).To(HaveField("Topology.QMgrs", HaveLen(6)))
		Expect(spec.LoadTopologyFS(nil, "../network.toml", nil)).To(HaveField("QMgrs", HaveLen(6)))
		Expect(spec.Load("gone.toml", nil)).Error().To(MatchError(HavePrefix("gone.toml: cannot be read: ")))
	})

	It("may be a scenario, whose own links count", func() {
		f := onNetwork("link = [{ between = ['Hub', 'Bank'] }]")
		f["other.toml"] = "topology = 's.toml'"
		Expect(spec.LoadTopologyFS(f.fs(), "s.toml", nil)).To(HaveField("Links", HaveLen(3)))
		Expect(spec.LoadTopologyFS(f.fs(), "other.toml", nil)).To(HaveField("Links", HaveLen(3)))
	})

	It("may not lead in a circle", func() {
		Expect(files{"s.toml": "topology = 'a.toml'\n" + oneFlow, "a.toml": "topology = './s.toml'"}.problems()).
			To(ConsistOf(HavePrefix(`a.toml:1: topology: "./s.toml" leads back`)))
	})
})

var _ = Describe("an override", func() {
	It("changes or adds keys in both files, in order", func() {
		s := onNetwork().load("seed=7", "qmgr.Van.count=5", "flow.*.count=1", "flow.readings.count = 2", `link.radio.latency="6h"`,
			"qmgr.Office.queue.QL.ORDERS.expiry=6h", `qmgr.Hub.aliases=["A","B"]`, "qmgr.V*.connection.Hub.host=123")
		Expect(s.Seed).To(BeEquivalentTo(7))
		Expect(s.Flows[0]).To(And(HaveField("Count", int64(2)), HaveField("Sources", HaveLen(5))))
		Expect(s.Topology.Links[0].Change.Values.Latency).To(Equal(6 * time.Hour))
		Expect(s.Topology.QMgrs[0].Defs.Connections[0].Host).To(Equal(defs.Name("123")))
		Expect(s.Topology.QMgrs[5].Defs.Aliases).To(Equal([]defs.Name{"A", "B"}))
		Expect(s.Topology.QMgrs[6].Defs.Queues[1].Expiry).To(Equal(6 * time.Hour))
	})

	It("knows a flow by its default name", func() {
		Expect(alone("").load("flow.flow1.count=3").Flows[0].Count).To(BeEquivalentTo(3))
	})

	It("is where its mistakes are", func() {
		Expect(onNetwork().problems("flow.readings.cont=5", "link.*.loss=2")).To(HaveExactElements(
			`--set flow.readings.cont=5: [[flow]] has no key "cont"; did you mean "count"?`,
			HavePrefix("--set link.*.loss=2: loss: 2 is not below 1"),
		))
	})

	It("is unmatched only if no scenario has its table", func() {
		overrides := sets("qmgr.A.role=peer", "flow.readings.count=1", "qmgr.Van.queue.ToVan.poll=1s", "qmgr.Skipped.count=1")
		for _, f := range []files{alone(""), onNetwork(), {"s.toml": "[[qmgr]]\nname = 'Skipped'"}} {
			_, err := spec.LoadFS(f.fs(), "s.toml", overrides)
			Expect(err).To(Or(Succeed(), MatchError(spec.ErrNoScenario)))
		}
		Expect(overrides.Unmatched()).To(MatchError(`--set qmgr.Skipped.count=1: "qmgr.Skipped" matches no table` + "\n" +
			`--set qmgr.Van.queue.ToVan.poll=1s: "qmgr.Van.queue.ToVan" matches no table; did you mean "qmgr.Van.queue.ToVans"?`))
	})

	It("needs a table, a name, a key and a value", func() {
		Expect(tomlfile.ParseOverrides([]string{"seed", "flow.count=1", "flow.f.=1"})).Error().To(HaveLen(3))
	})
})

func FuzzLoad(f *testing.F) {
	f.Add(oneFlow+network, "qmgr.Van.count=5")
	f.Add(`topology = "network.toml"
flow = [{ from = ["Hub"], to = "*@Van*", until = "1m", size = "1..2kB" }]
consumer = [{ queue = "Jobs", workers = 2 }]
link = [{ name = "l", between = ["*", ["Bank"]], profile = "gprs", opened_by = "Bank", buffer = "9 packets" }]
fault = [{ kind = "degrade", between = ["*", "*"], every = "1s", loss = 0.1 }, { kind = "restore", qmgr = "Hub", at = "1m", backup_at = 0 }]
expect = [{ link = "*", bytes = "> 0" }, { route = ["Hub", "*"], delivered_to = "Jobs" }, { queue = "*@*", drain_time = "any" }]`, "link.l.loss=1%")
	f.Fuzz(func(t *testing.T, text, set string) {
		g := NewWithT(t)
		overrides, _ := tomlfile.ParseOverrides([]string{set})
		s, err := spec.LoadFS(files{"s.toml": text, "network.toml": network}.fs(), "s.toml", overrides)
		if err != nil {
			g.Expect(errors.As(err, new(source.Problems))).To(BeTrue())
			g.Expect(err.Error()).NotTo(ContainSubstring(tomlfile.ErrReported.Error()))
			return
		}
		g.Expect(s.Flows).To(HaveEach(And(HaveField("Sources", Not(BeEmpty())), HaveField("Targets", Not(BeEmpty())))))
		for _, c := range s.Consumers {
			g.Expect(c.Queues).NotTo(BeEmpty())
		}
		for _, fault := range s.Faults {
			g.Expect(len(fault.Pairs) + len(fault.QMgrs)).NotTo(BeZero())
		}
		for _, e := range s.Expects {
			g.Expect(len(e.Flows) + len(e.Queues) + len(e.QMgrs) + len(e.Links) + len(e.Faults)).NotTo(BeZero())
		}
	})
}
