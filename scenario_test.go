package mqesim_test

import (
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim"
)

const lone = "[[qmgr]]\nname = 'A'\nqueues = [{ name = 'Q' }]\n"

func errorOf[T any](_ T, err error) error { return err }

func shop() *mqesim.Scenario { return must(mqesim.Load(shopFile)) }

func started() *mqesim.Simulation { return must(shop().Start(1)) }

var _ = DescribeTable("Bad input gets a message",
	func(try func() error, words string) { Expect(try()).To(MatchError(MatchRegexp(words))) },
	Entry("for a missing file", func() error { return errorOf(mqesim.Load("none.toml")) }, "^none.toml: cannot be read"),
	Entry("for a set that matches nothing", func() error { return errorOf(mqesim.Load(shopFile, "flow.sails.count=1")) }, "matches no table.*sales"),
	Entry("for text, by its line", func() error { return errorOf(mqesim.Parse("\uFEFF" + lone + "rol = 'peer'")) }, `^text.toml:4: .*"role"`),
	Entry("for keys, at the call", func() error {
		return errorOf(mqesim.Build(mqesim.Keys{"qmgr": []mqesim.Keys{{"name": "A", "rol": "peer"}}}))
	}, `^scenario_test.go:\d\d: .*"role"`),
	Entry("for no keys", func() error { return errorOf(mqesim.Build(nil)) }, `there is no \[\[qmgr`),
	Entry("for a value of no use", func() error { return errorOf(mqesim.Build(mqesim.Keys{"seed": nil})) }, `"seed": .* no value`),
	Entry("for keys that hold themselves", func() error {
		keys := mqesim.Keys{}
		keys["qmgr"] = keys
		return errorOf(mqesim.Build(keys))
	}, "nested deeper"),
	Entry("for no scenario", func() error { return errorOf((*mqesim.Scenario)(nil).Run()) }, "there is no scenario"),
	Entry("for negative seeds", func() error { return errorOf(mqesim.Run(mqesim.Options{Seeds: -1}, shop())) }, "negative"),
	Entry("for nothing to run", func() error { return errorOf(must(mqesim.Parse(lone)).Run()) }, "nothing to run"),
	Entry("for an expectation of no flow", func() error {
		s := must(mqesim.Parse(lone + "[[expect]]\ndelivered = 5"))
		succeed(s.Attach("app", "A", billing))
		return errorOf(s.Run())
	}, `text.toml:4: there is no \[\[flow`),
	Entry("for an application on no queue manager", func() error { return shop().Attach("app", "Ofice", billing) }, `^scenario_test.go:\d\d: .*"Office"`),
	Entry("for an application with a flow's name", func() error { return shop().Attach("sales", "Office", billing) }, "already the name"),
	Entry("for a route from nowhere", func() error { return errorOf(shop().Route("Til1", "")) }, "matches no queue manager"),
	Entry("for a diff with nothing", func() error { return errorOf(mqesim.Diff(shop(), nil)) }, "there is no scenario"),
	Entry("for a hunt in a missing file", func() error { return errorOf(mqesim.Hunt(mqesim.HuntOptions{}, "none.toml")) }, "^none.toml: cannot be read"),
	Entry("for a hunt with a fault of no kind", func() error { return errorOf(mqesim.Hunt(mqesim.HuntOptions{With: []string{"wype"}}, shopFile)) }, "wype"),
	Entry("for a hunt both by seeds and exhaustive", func() error {
		return errorOf(mqesim.Hunt(mqesim.HuntOptions{Options: mqesim.Options{Seeds: 5}, Exhaustive: true}, shopFile))
	}, "neither Seeds nor With"),
	Entry("for a study of no key", func() error {
		return errorOf(mqesim.Study(mqesim.StudyOptions{Vary: []string{"flow.sails.count=1,2"}}, shopFile))
	}, "matches no table"),
	Entry("for the story of no message", func() error { return errorOf(shop().Explain(1, "sails:Till1:1")) }, "sails"),
	Entry("for a fault of no kind", func() error { return started().Inject(mqesim.Keys{"kind": "crush", "qmgr": "Hub"}) }, `^scenario_test.go:\d\d: .*crash`),
	Entry("for a fault on a fleet's name", func() error { return started().Inject(mqesim.Keys{"kind": "crash", "qmgr": "Till"}) }, `mean "Till\*"`),
	Entry("for a fault on nothing", func() error { return started().Inject(mqesim.Keys{"kind": "crash"}) }, "this call needs qmgr"),
	Entry("for a fault that repeats", func() error { return started().Inject(mqesim.Keys{"kind": "crash", "qmgr": "Hub", "every": "1s"}) }, "strikes once"),
	Entry("for a step back", func() error { return started().Advance(-1) }, "only forward"),
	Entry("for the depth of no queue", func() error { return errorOf(started().Depth("Sails@Office")) }, "matches no queue"),
)

var _ = Describe("A scenario", func() {
	It("runs alike from a file, a file system and a simulation that is only finished", func() {
		want := asJSON(must(shop().Run()))
		Expect(asJSON(must(must(mqesim.LoadFS(os.DirFS("testdata/outside"), "shop.toml")).Run()))).To(Equal(want))
		Expect(asJSON(must(started().Finish()))).To(Equal(want))
	})

	It("fails with the command that shows it again", func() {
		result := must(mqesim.Run(mqesim.Options{Seed: new(uint64(7))}, must(mqesim.Load(shopFile, "flow.sales.to=Sails@Office"))))
		Expect(result.Err()).To(MatchError(ContainSubstring("mqesim run " + shopFile + " --seed 7 --set flow.sales.to=Sails@Office")))
	})

	It("differs from another only if a route does", func() {
		Expect(must(mqesim.Diff(shop(), must(mqesim.Load(shopFile, "flow.sales.count=1")))).Err()).To(Succeed())
		Expect(must(mqesim.Diff(shop(), must(mqesim.Load(shopFile, "qmgr.Till.queue.Sales.mode=sync")))).Err()).To(MatchError(ContainSubstring("restaged")))
	})

	It("fails a hunt that finds a flaw, and a study in which one cell does", func() {
		few := mqesim.Options{Seeds: 50}
		Expect(must(mqesim.Hunt(mqesim.HuntOptions{Options: few}, shopFile, "qmgr.Till.storage=memory")).Err()).To(MatchError(HavePrefix("FOUND")))
		Expect(must(mqesim.Study(mqesim.StudyOptions{Options: few}, shopFile)).Err()).To(Succeed())
		misspelt := mqesim.StudyOptions{Options: few, Vary: []string{"flow.sales.to=Sales@Office,Sails@Office"}}
		Expect(must(mqesim.Study(misspelt, shopFile)).Err()).To(MatchError(ContainSubstring("refused")))
	})

	It("tells a message's story, also one that an application put", func() {
		s := shop()
		Expect(s.Explain(1, "sales:Till2:3")).To(And(ContainSubstring("sales:Till2:3"), ContainSubstring("Sales@Office")))
		Expect(s.Attach("refunds", "Till1", refunds)).To(Succeed())
		Expect(s.Explain(1, "refunds:Till1:2")).To(And(ContainSubstring("refunds:Till1:2"), ContainSubstring("Sales@Office")))
	})

	It("lists its findings", func() {
		found := must(must(mqesim.Parse(lone + "connections = [{ name = 'B' }]")).Check(mqesim.CheckOptions{}))
		Expect(found.All()).To(ContainElement(And(HaveField("Severity", "error"), HaveField("Code", "unreachable"), HaveField("Line", 4))))
		Expect(found.Err()).To(MatchError(HavePrefix("text.toml:4")))
	})
})

var _ = Describe("A simulation", func() {
	It("is judged only at its end, however far it was stepped", func() {
		run := started()
		Expect(run.Advance(2 * time.Second)).To(Succeed())
		Expect(run.Inject(mqesim.Keys{"kind": "crash", "qmgr": "Hub", "at": 3 * time.Second})).To(Succeed())
		Expect(must(run.Finish()).Err()).To(MatchError(MatchRegexp(`(?s)stuck .*The crash of Hub at 5s \(scenario_test.go:\d+\) never ends`)))
		Expect(run.Finish()).Error().To(MatchError("the simulation is over"))
	})

	It("gives no verdict once it is closed", func() {
		run := started()
		run.Close()
		Expect(run.Finish()).Error().To(HaveOccurred())
		Expect(new(mqesim.Result).Err()).To(HaveOccurred())
	})

	It("takes a fault long after the network has drained", func() {
		run := started()
		Expect(run.Advance(48 * time.Hour)).To(Succeed())
		Expect(run.Inject(mqesim.Keys{"kind": "wipe", "qmgr": "Office", "for": "1s"})).To(Succeed())
		Expect(run.Depth("Sales@Office")).To(BeZero())
		Expect(must(run.Finish()).Err()).To(MatchError(ContainSubstring(`Office was wiped at 2d, by fault "injected-1"`)))
	})
})

var _ = DescribeTable("A result that is missing is no pass",
	func(results ...interface{ Err() error }) {
		for _, missing := range results {
			Expect(missing.Err()).To(MatchError(HavePrefix("there is no result")))
		}
	},
	Entry("of a run", (*mqesim.Result)(nil), new(mqesim.Result)),
	Entry("of a check", (*mqesim.Findings)(nil), new(mqesim.Findings)),
	Entry("of a route", (*mqesim.Routes)(nil), new(mqesim.Routes)),
	Entry("of a diff", (*mqesim.Changes)(nil), new(mqesim.Changes)),
	Entry("of a hunt", (*mqesim.Hunted)(nil), new(mqesim.Hunted)),
	Entry("of a study", (*mqesim.Studied)(nil), new(mqesim.Studied)),
)

var _ = It("passes neither a run nor a route while an MQSC template is not filled in", func() {
	const template = `flow = [{ from = "A", to = "Q", count = 1 }]
qmgr = [{ name = "A", script = "DEFINE QLOCAL(Q)\nALTER QLOCAL(Q) PUT(${PUT})" }]`
	Expect(must(must(mqesim.Parse(template, "define.PUT=ENABLED")).Run()).Err()).To(Succeed())
	s := must(mqesim.Parse(template))
	Expect(must(s.Run()).Err()).To(MatchError(ContainSubstring("--define PUT=VALUE")))
	Expect(must(must(s.Start(1)).Finish()).Err()).To(MatchError(ContainSubstring("--define PUT=VALUE")))
	Expect(must(s.Route("A", "Q")).Err()).To(MatchError(ContainSubstring("--define PUT=VALUE")))
})
