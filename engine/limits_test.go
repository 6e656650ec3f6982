package engine_test

import (
	"fmt"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/sim/simtest"
)

var _ = Describe("A put", func() {
	DescribeTable("is refused, and leaves nothing behind", func(keys, address string, reason defs.Reason) {
		_, a := alone(keys)
		for _, confirm := range []engine.ConfirmID{0, mine} {
			Expect(a.Send(address, correlated("12345", "678"), confirm).Wait()).To(beRefused(reason))
		}
		Expect(a.Bodies("Q")).To(BeEmpty())
	},
		Entry("for a queue that is not there", "", "Nothing", defs.UnknownQueue),
		Entry("for an unknown queue manager", "", "Q@Nowhere", defs.NoRoute),
		Entry("by a disabled queue", "put_disabled = true", "Q", defs.PutDisabled),
		Entry("if its body and ids are a byte too large", "max_message_size = 7", "Q", defs.TooLarge),
	)

	It("may be just as large as the limit", func() {
		_, a := alone("max_message_size = 8")
		Expect(a.Send("Q", correlated("12345", "678"), 0).Wait().Status).To(Equal(engine.Done))
	})

	It("finds a queue full of locked and unconfirmed messages, also after a restart", func() {
		_, a := alone("max_depth = 2")
		a.Put("Q", "locked")
		a.Get("Q", engine.Selection{Confirm: theirs}).Done()
		a.Send("Q", text("unconfirmed"), mine).Done()
		a.Restart(simtest.Crash)
		Expect(a.Send("Q", text("one"), 0).Wait()).To(beRefused(defs.QueueFull))
		a.Undo(mine).Done()
		a.Put("Q", "one")
	})

	DescribeTable("harms no other message if it has", func(m message.Message) {
		_, a := alone("")
		a.Put("Q", "sound")
		a.Send("Q", m, 0).Wait()
		a.Restart(simtest.Crash)
		Expect(a.Drain("Q")).To(ContainElement("sound"))
	},
		Entry("a priority that does not exist", message.Message{Priority: 200}),
		Entry("a negative serial number", message.Message{ID: message.ID{Origin: 1, Serial: -1}}),
	)

	DescribeTable("that is synchronous hears the receiver's reason", func(body string, reason defs.Reason) {
		net := simtest.Start(`qmgr = [
			{ name = "A", connections = [{ name = "B" }] },
			{ name = "B", undeliverable = "dead-letter", queues = [{ name = "Q", max_depth = 1, max_message_size = 4 }] }]`)
		a, b := net.Hosts[0], net.Hosts[1]
		a.Put("Q@B", "one")
		Expect(a.Send("Q@B", text(body), 0).Wait()).To(beRefused(reason))
		Expect(b.Seen.Stored).To(HaveExactElements("one"))
	}, Entry("queue_full", "two", defs.QueueFull), Entry("too_large", "three", defs.TooLarge))

	It("that is synchronous is refused if it was never sent, and in doubt if it may have been", func() {
		net, a, b := pair{}.start()
		var sent *simtest.Reply
		loseAcknowledgement(net, a, b, func() { sent = a.Send("Sync@B", text("sent"), 0) })
		Expect(sent.Wait().Status).To(Equal(engine.InDoubt))
		Expect(a.Send("Sync@B", text("unsent"), 0).Wait()).To(beRefused(defs.Unreachable))
		Expect(b.Seen.Stored).To(HaveExactElements("sent"))
	})
})

var _ = Describe("A stored message that the receiver cannot take", func() {
	DescribeTable("is dead-lettered with its reason and address", func(keys string, reason defs.Reason) {
		net, a, b := pair{receiver: `undeliverable = "dead-letter"`, queue: keys}.start()
		b.Send("Q", text("1"), 0).Wait()
		a.Send("Q@B", expiring(a, "letter", time.Minute), 0).Done()
		net.Settle()
		b.Restart(simtest.PowerLoss)
		letter := b.Get(defs.DeadLetterQ, engine.Selection{}).Done()
		Expect(letter.Bodies).To(HaveExactElements("letter"))
		Expect(letter.Reason).To(Equal(reason))
		Expect(letter.Intended.String()).To(Equal("Q@B"))
		Expect(b.Bodies(defs.DeadLetterQ)).To(BeEmpty())
	},
		Entry("put_disabled", "put_disabled = true", defs.PutDisabled),
		Entry("too_large", "max_message_size = 2", defs.TooLarge),
		Entry("queue_full", "max_depth = 1", defs.QueueFull),
	)

	DescribeTable("is held, while smaller ones", func(policy string, passing, held []string) {
		net, a, b := pair{receiver: "undeliverable = " + strconv.Quote(policy), queue: "max_message_size = 6"}.start()
		a.Put("Q@B", "before", "too large", "after")
		net.Run(10 * time.Minute)
		Expect(b.Bodies("Q")).To(Equal(passing))
		Expect(a.Bodies("Q")).To(Equal(held))
		Expect(a.Seen.Reason).To(Equal(defs.TooLarge))
	},
		Entry("pass it under hold", "hold", []string{"before", "after"}, []string{"too large"}),
		Entry("wait behind it under stop-channel", "stop-channel", []string{"before"}, []string{"too large", "after"}),
	)
})

// The truth values say whether a message always survives a crash, and a power loss.
var _ = DescribeTable("A queue's storage overrides its queue manager's", func(own, override string, crash, powerLoss bool) {
	topology := simtest.Read(fmt.Sprintf(`qmgr = [{ name = "A", storage = %q, queues = [{ name = "Q", storage = %q }] }]`, own, override))
	survivals := func(outage simtest.Outage) (count int) {
		for seed := range random.Seed(20) {
			a := simtest.StartWith(Default, topology, seed, engine.Tuning{}).Hosts[0]
			a.Put("Q", "one")
			a.Send("Q", message.Message{NonPersistent: true}, 0).Done()
			a.Restart(outage)
			Expect(a.Bodies("Q")).To(Or(BeEmpty(), HaveExactElements("one")))
			count += len(a.Bodies("Q"))
		}
		return count
	}
	Expect([]bool{survivals(simtest.Stop) == 20, survivals(simtest.Crash) == 20, survivals(simtest.PowerLoss) == 20}).
		To(Equal([]bool{crash, crash, powerLoss}))
},
	Entry("disk over memory", "memory", "disk", true, true),
	Entry("disk over reduced-disk", "reduced-disk", "disk", true, true),
	Entry("reduced-disk over disk", "disk", "reduced-disk", true, false),
	Entry("memory over disk", "disk", "memory", false, false),
)
