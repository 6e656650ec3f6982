package scenarios_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/result"
)

// twoWays has A reach B by N or else by S. Each has these queues.
func twoWays(source, relay string) string {
	return fmt.Sprintf(`qmgr = [{ name = "A", connections = [{ name = "N" }, { name = "S" }, { name = "B", via = ["N", "S"] }], queues = [%s] }, `+
		`{ name = "N", connections = [{ name = "B" }], queues = [%s] }, { name = "S", connections = [{ name = "B" }], queues = [%[2]s] }, %s]`, source, relay, target)
}

const (
	remote = `{ name = "Q", type = "remote", qmgr = "B", mode = "async" }`
	// thrice puts before, during and after an outage from 1m to 20m.
	thrice = `flow = [{ name = "before", from = "A", to = "Q@B", count = 5 }, { name = "during", from = "A", to = "Q@B", start = "10m", count = 5, confirm = true }, ` +
		`{ name = "after", from = "A", to = "Q@B", start = "25m", count = 5 }]`
	byEachWay = `expect = [{ flow = ["before", "after"], route = ["A", "N", "B"] }, { flow = "during", route = ["A", "S", "B"], latency_max = "< 2m" }]`
)

var _ = DescribeTable("messages fail over and back",
	func(network, fault string) {
		for _, name := range adapters {
			passes(network, thrice, byEachWay, adapterTo("N", name), `fault = [{ at = "1m", for = "19m", `+fault+` }]`)
		}
	},
	Entry("from a queue to a queue", twoWays(remote, out), `kind = "power-loss", qmgr = "N"`),
	Entry("from an application that waits", twoWays("", ""), `kind = "crash", qmgr = "N"`),
	Entry("from a queue that forwards", twoWays(out, ""), `kind = "partition", between = ["A", "N"]`),
	Entry("when it is the relay that has no way on", twoWays(remote, ""), `kind = "partition", between = ["N", "B"]`),
)

var _ = Describe("a failover", func() {
	const steady = `flow = [{ name = "f", from = "A", to = "Q@B", count = 3000, every = "100ms" }]`
	const slow = `link = [{ between = ["*", "*"], latency = "200ms" }]`

	It("keeps the order, and waits for nobody, where both ways lead to one receiver", func() {
		passSeeds(5, twoWays(remote, ""), steady, slow, `fault = [{ kind = "power-loss", qmgr = "N", at = "30s" }]`, expecting(`delivered = 3000`))
	})

	It("leaves what is in doubt for its receiver, and neither loses nor repeats it if that never returns", func() {
		r := run(twoWays(remote, out), steady, slow, `fault = [{ kind = "power-loss", qmgr = "N", at = "30s" }]`)
		Expect(failedChecks(r)).To(HaveExactElements(result.Stuck))
		Expect(r.Flows[0].Delivered).To(BeNumerically(">", 2000))
	})

	It("settles that over a restart of the sender", func() {
		passSeeds(5, twoWays(remote, out), steady, slow, set("flow.f", "confirm=true"), expecting(`delivered = 3000, reordered = ">= 1"`),
			`fault = [{ kind = "partition", between = ["N", "A"], one_way = true, at = "30s", for = "20m" }, { kind = "power-loss", qmgr = "A", at = "4m", for = "1s" }]`)
	})

	It("is made by a relay too", func() {
		behind := strings.Replace(twoWays("", ""), "qmgr = [", `qmgr = [{ name = "Z", connections = [{ name = "A" }, { name = "B", via = "A" }], queues = [`+remote+`] }, `, 1)
		passes(behind, thrice, set("flow.*", "from=Z"), strings.ReplaceAll(byEachWay, `["A",`, `["Z", "A",`), `fault = [{ kind = "stop", qmgr = "N", at = "1m", for = "19m" }]`)
	})

	It("takes pulls with it", func() {
		passes(`qmgr = [{ name = "A", queues = [{ name = "Out", type = "store-and-forward", destinations = ["B"] }] }, `+
			`{ name = "N", connections = [{ name = "A" }] }, { name = "S", connections = [{ name = "A" }] }, { name = "B", role = "client", `+
			`connections = [{ name = "N" }, { name = "S" }, { name = "A", via = ["N", "S"] }], queues = [{ name = "Q" }, { name = "Out", type = "home-server", qmgr = "A" }] }]`,
			thrice, byEachWay, `fault = [{ kind = "power-loss", qmgr = "N", at = "1m", for = "19m" }]`)
	})

	It("does not follow a refusal", func() {
		passes(twoWays(remote, out), ten, set("qmgr.N.queue.Out", "put_disabled=true"), stuckAs("put_disabled"))
	})

	It("does not dead-letter for a loop where relays fall back on each other", func() {
		crossing := func(other string) string {
			return fmt.Sprintf(`connections=[{ name = "Line", host = "B" }, { name = %q }, { name = "B", via = ["Line", %[1]q] }]`, other)
		}
		passes(twoWays(remote, ""), ten, set("qmgr.N", crossing("S")), set("qmgr.S", crossing("N")), set("qmgr.*", "undeliverable=dead-letter"),
			`fault = [{ kind = "stop", qmgr = "B", at = "2s", for = "10m" }]`)
	})
})

var _ = It("a message in doubt is settled over a connection that has been deleted, also after a restart", func() {
	passSeeds(5, twoWays(remote, out), `flow = [{ from = "A", to = "Q@B", count = 100, confirm = true }]`, adapterTo("N", "udp"), expecting(`delivered = 100, reordered = "any"`),
		admins(on("A", "20s", "update", `connection = { name = "B", via = "S" }`), on("A", "20s", "delete", `connection = "N"`)),
		`fault = [{ kind = "partition", between = ["N", "A"], one_way = true, at = "10s", for = "5m" }, { kind = "crash", qmgr = "A", at = "2m", for = "1s" }]`)
})

func adapterTo(connection, name string) string {
	return set("qmgr.*.connection."+connection, "adapter="+name)
}
