package scenarios_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios"
)

// forest has brokers three deep. Its leaves pull, and their clients run on C.
const forest = `qmgr = [
	{ name = "A", connections = [{ name = "B" }, { name = "L1", via = "B" }, { name = "L2", via = "B" }], queues = [{ name = "Q" }, { name = "R" }, { name = "Back" }, { name = "Model", type = "model" }] },
	{ name = "B", parent = "A", connections = [{ name = "A" }], queues = [{ name = "Q" }, { name = "R" }, { name = "Back" }, { name = "Model", type = "model" }, { name = "Down", type = "store-and-forward", destinations = ["L*"] }] },
	{ name = "L", count = 2, parent = "B", connections = [{ name = "B" }, { name = "A", via = "B" }, { name = "L1", via = "B" }, { name = "L2", via = "B" }], queues = [{ name = "Q" }, { name = "R" }, { name = "Back" }, { name = "Model", type = "model" }, { name = "Down", type = "home-server", qmgr = "B", poll = "1s" }] },
	{ name = "C", role = "client" }]`

var _ = It("any mixture of sound patterns passes under any of the faults that a sound design survives", func() {
	property.Check(25, func(t *rapid.T, g Gomega) {
		one := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		client, place := func() string { return one("", "", `, client = "C"`) }, func() string { return one("A", "B", "L*") }
		flow := func(name, keys string) string {
			return fmt.Sprintf(`{ name = %q, from = %q, count = 25, every = %q, confirm = true, retry = "1s", fields = { n = [1, 2] }, %s%s%s },`,
				name, place(), one("0", "100ms", "500ms"), keys, client(), one("", ", batch = 3"))
		}
		consumer := func(name, keys string) string {
			return fmt.Sprintf(`{ name = %q, start = "0..5s", service_time = %q, %s%s%s%s },`,
				name, one("0", "0..50ms"), keys, client(), one("", ", batch = 4"), one("", `, fail = "20%", retry = "10ms"`))
		}
		subscriber := func(name string) string {
			return consumer(name, fmt.Sprintf(`topic = %q, queue = "%s@%s"%s`, one("a/#", "a/b", "+/c", "#"), one(`Back`, `Model`), place(), one("", ", filter = { n = 1 }"))+", durable = false")
		}
		parts := []string{
			forest, set("qmgr.*", "sync_time="+one("1ms", "20ms")), set("", "journal_segment="+one("256", "4096")), set("qmgr.*.connection.B", "adapter="+one(adapters...)),
			set("qmgr.*.queue.Q", "trigger="+one("first", "every"), "max_depth="+one("8", "1000")),
			"flow = [", flow("asks", `to = "Q@`+place()+`", reply_to = "Back"`+one("", `, reports = ["arrival", "delivery"]`)),
			flow("news", `topic = ["a/b", "a/c"]`+one("", ", retain = true")), flow("more", `topic = "a/c"`+one("", ", retain = true")), "]",
			"consumer = [", consumer("first", `queue = "Q", workers = 2, forward = "R@`+one("A", "B", "L1")+`"`+one("", ", triggered = true")), consumer("second", `queue = "R", reply = true`),
			consumer("durable", fmt.Sprintf(`topic = %q, queue = "Back@%s"`, one("a/#", "a/b", "+/c"), place())), subscriber("passing"), subscriber("other"), "]",
			`link = [{ between = ["*", "*"], latency = "5ms", loss = "` + one("0%", "5%") + `" }]`, demanding(`unheard = "any"`, `fault = "*", fired = "any"`), "fault = [",
		}
		for range 4 {
			parts = append(parts, `{ every = "5s", until = "30s", `+one(
				`kind = "power-loss", qmgr = "*", for = "0..2s"`, `kind = "crash", qmgr = "*", for = "0..2s"`, `kind = "stop", qmgr = "*", for = "0..2s"`,
				`kind = "pause", qmgr = "*", for = "0..2s"`, `kind = "disk-full", qmgr = "*", for = "0..2s"`, `kind = "disk-error", qmgr = "*", for = "0..1s"`,
				`kind = "reset", between = ["*", "*"]`, `kind = "partition", between = ["*", "*"], one_way = true, for = "0..90s"`,
				`kind = "crash", application = "*", for = "0..2s"`, `kind = "stop", application = "*", for = "0..2s"`, `kind = "pause", application = "*", for = "0..2s"`)+" },")
		}
		r, err := scenarios.Run(loadAs("s.toml", append(parts, "]")...), random.Seed(rapid.Uint16().Draw(t, "seed")))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(r.Failures).To(BeEmpty(), "%s", parts)
		g.Expect(r.Ended).To(BeEquivalentTo("drained"), "%s", parts)
	})
})
