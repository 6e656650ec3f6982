package sim_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/disk"
	"github.com/mqesim/mqesim/sim/simtest"
)

func TestSim(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "sim")
}

const pair = `qmgr = [
	{ name = "A", connections = [{ name = "B" }], queues = [{ name = "Q", type = "remote", qmgr = "B", mode = "async" }] },
	{ name = "B", queues = [{ name = "Q" }, { name = "Brief", expiry = "1m" }] }]`

// diary is a tenant that notes each state that it is told of.
type diary struct {
	node   *sim.Node
	states []sim.State
}

func (d *diary) Changed() { d.states = append(d.states, d.node.State()) }

var _ = Describe("A node", func() {
	var net *simtest.Net
	var a, b *simtest.Host
	BeforeEach(func() {
		net = simtest.Start(pair)
		a, b = net.Hosts[0], net.Hosts[1]
		a.Put("Q@B", "one")
		net.Until(a.Has("Q"))
	})

	DescribeTable("gets a new engine, and tells its tenants and perhaps its peers, after", func(outage simtest.Outage, peerChannels int, states ...sim.State) {
		tenant, before := &diary{node: b.Node}, b.Engine()
		b.AddTenant(tenant)
		up := b.Down(outage)
		net.Run(time.Second)
		Expect(a.Seen.Open).To(Equal(peerChannels))
		up()
		Expect(b.Engine()).NotTo(BeIdenticalTo(before))
		Expect(tenant.states).To(Equal(states))
		Expect(b.Drain("Q")).To(HaveExactElements("one"))
	},
		Entry("a crash", simtest.Crash, 0, sim.Down, sim.Up),
		Entry("a power loss", simtest.PowerLoss, 1, sim.Down, sim.Up),
		Entry("a stop", simtest.Stop, 0, sim.Stopping, sim.Down, sim.Up),
	)

	It("is not restarted once more after a stop that ends at once", func() {
		b.Restart(simtest.Stop)
		restarted := b.Engine()
		net.Run(time.Minute)
		Expect(b.Engine()).To(BeIdenticalTo(restarted))
	})

	It("gives the answers that it owes before it stops", func() {
		local, remote := a.Send("AdminQ", simtest.Text("local"), 0), a.Send("Brief@B", simtest.Text("remote"), 0)
		a.Down(simtest.Stop)
		Expect([]*simtest.Reply{local, remote}).To(HaveEach(And(HaveField("Answered", true), HaveField("Status", engine.Done))))
	})

	It("hears nothing while it is paused, and all of it afterwards", func() {
		b.Put("Brief", "stale")
		put := b.Send("AdminQ", simtest.Text("local"), 0)
		first, second := b.Pause(&net.Hits), b.Pause(&net.Hits)
		a.Put("Q@B", "two")
		net.Run(2 * time.Minute)
		first()
		Expect(b.State()).To(Equal(sim.Frozen))
		Expect(put.Answered).To(BeFalse())
		Expect(b.Seen.Expiries).To(BeEmpty())
		Expect(b.Bodies("Q")).To(HaveExactElements("one"))
		second()
		Expect(b.Seen.Expiries).To(HaveExactElements("stale"))
		put.Done()
		net.Settle()
		Expect(b.Bodies("Q")).To(HaveExactElements("one", "two"))
		Expect(b.Seen.Starts).To(Equal(1))
	})

	It("is restarted, when it stops itself, less and less often until it stays up", func() {
		heal := b.Afflict(disk.Failing)
		put := b.Send("Q", simtest.Text("in doubt"), 0)
		net.Run(10 * time.Second)
		Expect(b.Up() || put.Answered).To(BeFalse())
		Expect(b.Seen.Starts).To(BeNumerically("~", 4, 1))
		heal()
		Expect(net.Within(10*time.Second, b.Up)).To(BeTrue())
	})

	It("is inspected, while it is down, on a copy of its disk", func() {
		b.Down(simtest.Crash)
		before, events := b.Disk.Image(), net.Clock.Digest()
		Expect(b.Bodies("Q")).To(HaveExactElements("one"))
		Expect(b.Disk.Image()).To(Equal(before))
		Expect(net.Clock.Digest()).To(Equal(events))
	})

	It("stays down, and says why, if its journal is refused", func() {
		end := b.Crash(&net.Hits)
		Expect(b.Disk.Open("newer.journal9")).Error().NotTo(HaveOccurred())
		end()
		net.Run(time.Minute)
		Expect(b.Err).To(MatchError(journal.ErrNewerFormat))
		Expect(b.State()).To(Equal(sim.Down))
	})

	It("has a wall clock of its own, whose shifts add up", func() {
		first := b.ShiftClock(time.Hour, &net.Hits)
		b.ShiftClock(-time.Minute, &net.Hits)
		Expect(b.Wall()).To(Equal(a.Wall().Add(59 * time.Minute)))
		first()
		Expect(b.Wall()).To(Equal(sim.Epoch.Add(net.Now() - time.Minute)))
	})
})
