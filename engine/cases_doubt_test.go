package engine_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/sim/disk"
	"github.com/mqesim/mqesim/sim/simtest"
)

// These are the cases that break simpler designs: 1 to 7 here, the rest in cases_progress_test.go
// and cases_disk_test.go.

var _ = DescribeTable("Case 1: a message is not repeated when its acknowledgement is lost, it is taken, and the receiver restarts",
	func(adapter string) {
		net, a, b := pair{adapter: adapter}.start()
		heal := loseAcknowledgement(net, a, b, func() { a.Put("Q@B", "one") })
		Expect(b.Drain("Q")).To(HaveExactElements("one"))
		for range 100 { // so that the segment with the mark is reclaimed
			b.Put("Sync", strings.Repeat("x", 10_000))
			b.Drain("Sync")
		}
		Expect(b.Disk.List()).NotTo(ContainElement(ContainSubstring("-0000000000000000.")))
		b.Restart(simtest.PowerLoss)
		Expect(a.Bodies("Q")).To(HaveExactElements("one"))
		heal()
		a.Put("Q@B", "two")
		net.Settle()
		Expect(b.Drain("Q")).To(HaveExactElements("two"))
	}, adapters)

// fork has A forward messages for C to one of two relays, which store them.
func fork(relay, senderQueues string) string {
	return fmt.Sprintf(`qmgr = [
		{ name = "A", connections = [{ name = "Old" }, { name = "New" }, { name = "C", via = %q }], queues = [%s] },
		{ name = "Old", connections = [{ name = "C" }], queues = [%[3]s] },
		{ name = "New", connections = [{ name = "C" }], queues = [%[3]s] },
		{ name = "C", queues = [{ name = "Q" }] }]`,
		relay, senderQueues, `{ name = "Out", type = "store-and-forward", destinations = ["C"], forward_to = "C" }`)
}

const toC = `{ name = "Q", type = "remote", qmgr = "C", mode = "async" }`

var _ = Describe("Case 2: a message in doubt has one fate", func() {
	It("when it expires", func() {
		net, a, b := pair{}.start()
		heal := loseAcknowledgement(net, a, b, func() { a.Send("Q@B", expiring(a, "one", time.Minute), 0) })
		Expect(b.Drain("Q")).To(HaveExactElements("one"))
		net.Run(2 * time.Minute)
		a.Restart(simtest.PowerLoss)
		Expect(a.Bodies("Q")).To(HaveExactElements("one"))
		heal()
		net.Settle()
		Expect(a.Seen.Expiries).To(BeEmpty())
		Expect(b.Seen.Stored).To(HaveExactElements("one"))
	})

	It("when it expires, and turns out not to have arrived", func() {
		net, a, b := pair{}.start()
		a.Put("Q@B", "opener")
		net.Until(a.Has("Q"))
		heal := net.Cut(a, b)
		a.Send("Q@B", expiring(a, "one", time.Minute), 0)
		net.Run(10 * time.Minute)
		Expect(a.Bodies("Q")).To(HaveExactElements("one"))
		heal()
		net.Settle()
		Expect(a.Seen.Expiries).To(HaveExactElements("one"))
		Expect(b.Seen.Stored).To(HaveExactElements("opener"))
	})

	It("when its route is changed: it is settled along the old one, and those behind it take the new", func() {
		net := simtest.Start(fork("Old", toC))
		a, c := net.Host("A"), net.Host("C")
		heal := loseAcknowledgement(net, a, net.Host("Old"), func() { a.Put("Q@C", "one") })
		a.Redefine(fork("New", toC))
		a.Put("Q@C", "two")
		net.Run(10 * time.Minute)
		Expect(a.Bodies("Q")).To(HaveExactElements("one"))
		heal()
		net.Settle()
		Expect(net.Host("New").Seen.Stored).To(HaveExactElements("two"))
		Expect(c.Seen.Stored).To(HaveExactElements("one", "two"))
	})

	It("when the queue that sent it is deleted", func() {
		net := simtest.Start(fork("Old", toC))
		a := net.Host("A")
		heal := loseAcknowledgement(net, a, net.Host("Old"), func() { a.Put("Q@C", "one") })
		a.Redefine(fork("Old", ""))
		heal()
		net.Settle()
		Expect(net.Host("C").Seen.Stored).To(HaveExactElements("one"))
	})

	It("when the queue that took it is deleted", func() {
		net, a, b := pair{}.start()
		heal := loseAcknowledgement(net, a, b, func() { a.Put("Q@B", "one") })
		Expect(b.Drain("Q")).To(HaveExactElements("one"))
		b.Redefine(`qmgr = [{ name = "B", undeliverable = "dead-letter" }]`)
		heal()
		a.Put("Q@B", "two")
		net.Settle()
		Expect(b.Bodies(defs.DeadLetterQ)).To(HaveExactElements("two"))
	})
})

// forget delivers some messages, and then takes one end's disk back to before them.
func forget(net *simtest.Net, forgetful *simtest.Host, wiped bool) {
	GinkgoHelper()
	a, b := net.Hosts[0], net.Hosts[1]
	a.Put("Q@B", "first")
	net.Until(a.Has("Q"))
	b.Drain("Q")
	var backup disk.Image
	if !wiped {
		backup = forgetful.Disk.Image()
	}
	a.Put("Q@B", simtest.Numbered("old", 5)...)
	net.Until(a.Has("Q"))
	Expect(b.Drain("Q")).To(HaveLen(5))
	Expect(b.Seen.Opened).To(Equal(1), "one session has numbered them all")
	forgetful.Restore(backup)
}

var forgettings = []TableEntry{Entry("wiped", true), Entry("restored", false)}

var _ = DescribeTable("Case 3: new messages are not taken for repeats when the sender has been", func(wiped bool) {
	net, a, b := pair{}.start()
	forget(net, a, wiped)
	a.Put("Q@B", simtest.Numbered("new", 3)...)
	net.Settle()
	Expect(b.Drain("Q")).To(Equal(simtest.Numbered("new", 3)))
}, forgettings)

var _ = DescribeTable("Case 4: a receiver does not wait for numbers that will never come when it has been", func(wiped bool) {
	net, a, b := pair{}.start()
	forget(net, b, wiped)
	a.Put("Q@B", simtest.Numbered("new", 3)...)
	net.Settle()
	Expect(b.Drain("Q")).To(Equal(simtest.Numbered("new", 3)))
}, forgettings)

func bypass(relay string) string {
	return fmt.Sprintf(`qmgr = [
		{ name = "A", connections = [{ name = "Old" }, { name = "New" }, { name = "C", via = %q }], queues = [%s] },
		{ name = "Old", connections = [{ name = "C", timeout = "1h" }] },
		{ name = "New", connections = [{ name = "C" }] },
		{ name = "C", queues = [{ name = "Q" }] }]`, relay, toC)
}

var _ = Describe("Case 5: what is left of an old session does no harm", func() {
	It("when a frame waits in a paused relay, and lands after the sender gave it up", func() {
		net := simtest.Start(bypass("Old"))
		a, old, c := net.Host("A"), net.Host("Old"), net.Host("C")
		a.Put("Q@C", "opener")
		net.Until(a.Has("Q"))
		resume := old.Pause(&net.Hits)
		stale := strings.Repeat("x", 3000)
		a.Put("Q@C", stale)
		net.Run(time.Second)
		a.Redefine(bypass("New"))
		net.Until(a.Has("Q"))
		Expect(c.Seen.Relays).To(HaveExactElements(defs.Name("New")))
		carried := net.Link(old, c).Bytes()
		resume()
		net.Run(time.Second)
		Expect(net.Link(old, c).Bytes()-carried).To(BeNumerically(">", len(stale)), "the relay has passed the stale frame on")
		net.Settle()
		Expect(c.Drain("Q")).To(HaveExactElements("opener", stale))
	})

	DescribeTable("when a half-open connection lingers while a new one arrives", func(adapter string) {
		net, a, b := pair{adapter: adapter, receiver: fmt.Sprintf("listeners = [{ adapter = %q, max_channels = 1 }]", adapter)}.start()
		heal := loseAcknowledgement(net, a, b, func() { a.Put("Q@B", "one") })
		up := a.Down(simtest.PowerLoss)
		heal()
		up()
		Expect(b.Seen.Open).To(Equal(1), "the receiver still believes in the old channel")
		a.Put("Q@B", "two")
		Expect(net.Within(time.Second, a.Has("Q"))).To(BeTrue())
		net.Settle()
		Expect(b.Seen.Stored).To(HaveExactElements("one", "two"))
	}, adapters)
})

var _ = It("Case 6: nothing is lost or overtaken when a message in mid-window is refused, and the refusal is lost", func() {
	net, a, b := pair{queue: "max_depth = 2"}.start()
	bodies := simtest.Numbered("m", 5)
	for _, body := range bodies {
		a.Send("Q@B", text(body), 0)
	}
	net.Until(b.Has("Q", "m0", "m1"))
	heal := net.Cut(b, a)
	net.Run(11 * time.Second)
	Expect(a.Bodies("Q")).To(Equal(bodies))
	Expect(a.Seen.Reason).To(Equal(defs.OK), "the sender has heard of no refusal")
	got := b.Drain("Q")
	net.Run(time.Second)
	Expect(b.Bodies("Q")).To(BeEmpty(), "the rest were refused, and do not wait for room")
	net.Link(a, b).Reset()
	heal()
	for len(got) < len(bodies) {
		got = append(got, b.Get("Q", engine.Selection{Wait: true}).Done().Bodies...)
	}
	net.Settle()
	Expect(b.Seen.Stored).To(Equal(bodies))
})

var _ = DescribeTable("Case 7: a message may pass the same queue manager twice", func(hubQueues string, storedAtHub int, relays []defs.Name) {
	net := simtest.Start(fmt.Sprintf(`qmgr = [
		{ name = "A", connections = [{ name = "Hub" }, { name = "Far", via = "Hub" }] },
		{ name = "Hub", connections = [{ name = "Turn" }, { name = "Far", via = "Turn" }, { name = "C" }], queues = [%s] },
		{ name = "Turn", connections = [{ name = "Hub" }, { name = "C", aliases = ["Far"], via = "Hub" }] },
		{ name = "C", queues = [{ name = "Q" }] }]`, hubQueues))
	net.Host("A").Put("Q@Far", "one", "two")
	net.Settle()
	Expect(net.Host("Hub").Seen.Stored).To(HaveLen(storedAtHub))
	Expect(net.Host("C").Seen.Relays).To(Equal(relays))
	Expect(net.Host("C").Seen.Stored).To(HaveExactElements("one", "two"))
},
	Entry("that passes it on", "", 0, []defs.Name{"Hub", "Turn", "Hub"}),
	Entry("that stores it", toC+`, { name = "Q", type = "remote", qmgr = "Far", mode = "async" }`, 4, []defs.Name(nil)),
)
