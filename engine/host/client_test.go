package host_test

import (
	"context"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host"
	"github.com/mqesim/mqesim/engine/host/client"
)

var _ = DescribeTable("Messages cross once and in order, though the receiver restarts",
	func(adapter string) {
		n := newNetwork(pair(adapter, plainQ))
		b := n.serve("B")
		n.serve("A")
		from, to := n.dial("A", "till"), n.dial("B", "till")
		sent := append(numbers(3000), strings.Repeat("large ", 1<<20), "")
		n.put(from, "Q@B", sent[:1500]...)
		b.stop()
		n.put(from, "Q@B", sent[1500:]...)
		n.serve("B")
		Eventually(n.bodies(to, "Q")).Should(HaveLen(len(sent)))
		Expect(strings.Join(n.bodies(to, "Q")(), ",")).To(Equal(strings.Join(sent, ",")))
	},
	Entry("over tcp", "tcp"), Entry("over udp", "udp"), Entry("over http", "http"),
)

var _ = Describe("A client", func() {
	var (
		n      *network
		way    *relay
		c, own *client.Client
	)
	BeforeEach(func() {
		n = newNetwork(pair("tcp", plainQ))
		way = newRelay(n.serve("B", func(c *host.Config) { c.Limits.LockLife = time.Second }).address)
		c, own = must(n.dialAt(way.Addr().String(), "B", "till")), n.dial("B", "admin")
	})

	It("settles a put whose answer was lost, even if the message has been taken since", func() {
		way.deaf.Store(true)
		pending := c.BeginPut(n.ctx, "Q", text("once"))
		Expect(must(own.Get(n.ctx, "Q", client.Selection{})).Confirm(n.ctx)).To(Succeed())
		way.cut()
		Expect(pending.Wait(n.ctx)).To(Succeed())
		Expect(n.bodies(own, "Q")()).To(BeEmpty())
	})

	It("says that a put is in doubt if it cannot find out", func() {
		way.deaf.Store(true)
		pending := c.BeginPut(n.ctx, "Q", text("perhaps"))
		Eventually(n.bodies(own, "Q")).Should(HaveLen(1))
		way.vanish()
		soon, cancel := context.WithTimeout(n.ctx, 50*time.Millisecond)
		defer cancel()
		Expect(pending.Wait(soon)).To(MatchError(client.ErrInDoubt))
	})

	It("gets again the message whose answer was lost, and keeps the one that it holds", func() {
		n.put(own, "Q", "first", "second")
		held := must(c.Get(n.ctx, "Q", client.Selection{}))
		way.deaf.Store(true)
		pending := c.BeginGet(n.ctx, "Q", client.Selection{})
		Eventually(func() (locked int) {
			for content := range own.Browse(n.ctx, "Q", client.Selection{}) {
				locked += map[engine.Standing]int{engine.Locked: 1}[content.Standing]
			}
			return locked
		}).Should(Equal(2))
		way.cut()
		Expect(must(pending.Wait(n.ctx)).Body).To(BeEquivalentTo("second"))
		Expect(held.Confirm(n.ctx)).To(Succeed())
		c.Close()
		Expect(must(own.Get(n.ctx, "Q", client.Selection{NoWait: true})).Body).To(BeEquivalentTo("second"))
	})

	It("loses its locks when it has been away too long", func() {
		n.put(own, "Q", "left")
		must(c.Get(n.ctx, "Q", client.Selection{}))
		Expect(own.Get(n.ctx, "Q", client.Selection{NoWait: true})).Error().To(MatchError(client.ErrEmpty))
		way.vanish()
		Expect(must(own.Get(n.ctx, "Q", client.Selection{})).Body).To(BeEquivalentTo("left"))
	})

	It("takes no message with a get that was cancelled", func() {
		soon, cancel := context.WithTimeout(n.ctx, 20*time.Millisecond)
		defer cancel()
		Expect(c.Get(soon, "Q", client.Selection{})).Error().To(MatchError(context.DeadlineExceeded))
		n.put(own, "Q", "late")
		Expect(must(own.Get(n.ctx, "Q", client.Selection{})).Body).To(BeEquivalentTo("late"))
	})
})

var _ = It("does not put again to a queue manager that has forgotten whether it took the message", func() {
	n := newNetwork(pair("tcp", `storage = "memory", `+plainQ))
	b := n.serve("B")
	way := newRelay(b.address)
	c, own := must(n.dialAt(way.Addr().String(), "B", "till")), n.dial("B", "admin")
	way.deaf.Store(true)
	pending := c.BeginPut(n.ctx, "Q", text("perhaps"))
	Eventually(n.bodies(own, "Q")).Should(HaveLen(1))
	b.stop()
	n.serve("B")
	way.cut()
	Expect(pending.Wait(n.ctx)).To(MatchError(client.ErrInDoubt))
	Expect(n.bodies(own, "Q")()).To(BeEmpty())
})

func queueCommand(action admin.Action, keys admin.Keys) *admin.Command {
	return &admin.Command{Action: action, Kind: admin.Queue, Keys: keys}
}

var _ = Describe("An administrator", func() {
	It("moves dead letters back once there is a queue for them", func() {
		n := newNetwork(pair("tcp", `undeliverable = "dead-letter"`))
		n.serve("B")
		n.serve("A")
		c := n.dial("B", "admin")
		n.put(n.dial("A", "till"), "Q@B", "one", "two")
		Eventually(n.bodies(c, "DeadLetterQ")).Should(HaveLen(2))
		Expect(c.Requeue(n.ctx, "DeadLetterQ", client.Selection{}, "")).To(Equal(engine.Requeued{Left: map[string]int64{"unknown_queue": 2}}))
		Expect(c.Administer(n.ctx, queueCommand(admin.Create, admin.Keys{"Name": []byte(`"Q"`)}))).To(HaveField("Problem", ""))
		Expect(c.Requeue(n.ctx, "DeadLetterQ", client.Selection{}, "")).To(HaveField("Moved", int64(2)))
		Expect(n.bodies(c, "Q")()).To(Equal([]string{"one", "two"}))
		Expect(n.bodies(c, "DeadLetterQ")()).To(BeEmpty())
		Expect(c.Audit(n.ctx)).To(HaveExactElements(
			And(HaveField("Who", defs.Name("admin")), HaveField("What", "create queue Q")), HaveField("What", "requeue 2 messages from DeadLetterQ")))
	})

	It("has the last word on an object after a restart, and the file on all others", func() {
		n := newNetwork(pair("tcp", `queues = [{ name = "Changed", max_depth = 1 }, { name = "Left", max_depth = 1 }, { name = "Dropped" }]`))
		b := n.serve("B")
		c := n.dial("B", "admin")
		n.put(c, "Dropped", "kept")
		must(c.Administer(n.ctx, queueCommand(admin.Update, admin.Keys{"Name": []byte(`"Changed"`), "MaxDepth": []byte("2")})))
		b.stop()

		n.define(pair("tcp", `queues = [{ name = "Changed", max_depth = 3 }, { name = "Left", max_depth = 3 }]`))
		b = n.serve("B")
		Expect(must(c.Definitions(n.ctx)).Queues).To(HaveExactElements(HaveField("MaxDepth", int64(2)), HaveField("MaxDepth", int64(3))))
		Expect(b.log).To(And(gbytes.Say("takes the place of the file's.*name=Changed"), gbytes.Say("not defined holds messages.*queue=Dropped")))
		b.stop()

		n.define(pair("tcp", `queues = [{ name = "Dropped" }]`))
		n.serve("B")
		Expect(n.bodies(c, "Dropped")()).To(Equal([]string{"kept"}))
	})
})
