package mqesim_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim"
	"github.com/mqesim/mqesim/reports/matchers"
)

const shipAndShore = `
flow = [{ from = "Ship", to = "Log@Shore", start = "1m", count = 5 }]

[[qmgr]]
name = "Ship"
connections = [{ name = "Shore" }]
queues = [
  { name = "Log", type = "remote", qmgr = "Shore", mode = "async" },
  { name = "Calls", type = "remote", qmgr = "Shore", mode = "sync" },
]

[[qmgr]]
name = "Shore"
aliases = ["Land"]
queues = [{ name = "Log" }, { name = "Calls" }]
`

var _ = Describe("Go code", func() {
	It("cannot give a rule to a queue that would never ask it", func() {
		network := must(mqesim.Parse(shipAndShore))
		Expect(network.SetQueueRule("Calls@Ship", mqesim.DefaultRule{})).To(MatchError(MatchRegexp(`^administer_test\.go:\d+: .*no queue that stores`)))
		Expect(network.SetQueueRule("*@Ship", mqesim.DefaultRule{})).To(Succeed())
		Expect(network.SetQueueRule("AdminQ@Ship", mqesim.DefaultRule{})).To(Succeed())
	})

	It("has a run wait for a schedule that it sets on the way", func() {
		run := must(must(mqesim.Parse(shipAndShore)).Start(1))
		defer run.Close()
		Expect(run.Admin(mqesim.Keys{"qmgr": "Ship", "action": "update", "queue": mqesim.Keys{"name": "Log", "schedule": mqesim.Keys{"hours": "20:00..21:00"}}})).To(Succeed())
		Expect(run.Finish()).To(matchers.DeliverExactlyOnce())
		Expect(run.Now()).To(BeNumerically(">=", 20*time.Hour))
	})

	DescribeTable("does not have it wait longer than the scenario's own settle", func(settle string, longest time.Duration) {
		run := must(must(mqesim.Parse("settle = '" + settle + "'" + shipAndShore)).Start(1))
		defer run.Close()
		Expect(run.Admin(mqesim.Keys{"qmgr": "Ship", "action": "update", "queue": mqesim.Keys{"name": "Log", "schedule": mqesim.Keys{"hours": "20:00..21:00"}}})).To(Succeed())
		Expect(must(run.Finish()).Runs[0].Flows[0].Stuck).To(BeEquivalentTo(5))
		Expect(run.Now()).To(BeNumerically("<", longest))
	}, Entry("if that is short", "10m", 20*time.Minute), Entry("or just what the default would be", "1h", 2*time.Hour))

	It("gets from a local queue under its queue manager's alias", func() {
		network := must(mqesim.Parse(shipAndShore))
		succeed(network.Attach("clerk", "Shore", func(app *mqesim.App) error {
			entry, err := app.Get("Log@Land")
			if err != nil {
				return err
			}
			app.Act(entry.Key)
			return app.Confirm(entry.Key)
		}))
		Expect(network.Run()).To(matchers.DeliverExactlyOnce())
	})
})
