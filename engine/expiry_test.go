package engine_test

import (
	"math"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/simtest"
)

func expiring(h *simtest.Host, body string, after time.Duration) message.Message {
	return message.Message{Body: []byte(body), Expires: h.Wall().Add(after)}
}

var _ = Describe("Expiry", func() {
	DescribeTable("is the message's own, or else the queue's, counted through", func(outage simtest.Outage) {
		net, a := alone(`expiry = "1m"`)
		for _, m := range []message.Message{expiring(a, "long", 2*time.Minute), text("plain"), expiring(a, "short", 10*time.Second)} {
			a.Send("Q", m, 0).Done()
		}
		net.Run(5 * time.Second)
		a.Restart(outage)
		for i, due := range []time.Duration{10 * time.Second, time.Minute, 2 * time.Minute} {
			net.Until(func() bool { return len(a.Seen.Expiries) > i })
			Expect(net.Now()).To(And(BeNumerically(">=", due), BeNumerically("<", due+time.Second)))
		}
		Expect(a.Seen.Expiries).To(HaveExactElements("short", "plain", "long"))
		Expect(a.Bodies("Q")).To(BeEmpty())
	}, outages)

	It("spares a message for as long as it is locked", func() {
		net, a := alone(`expiry = "1m"`)
		a.Put("Q", "confirmed", "undone", "browsed")
		id := a.Get("Q", engine.Selection{Confirm: mine}).Done().Message.ID
		a.Get("Q", engine.Selection{Confirm: mine}).Done()
		lock := a.Lock("Q", nil, 0).Done().Lock
		net.Run(time.Hour)
		a.ConfirmGet(mine, id).Done()
		Expect(a.Get("Q", engine.Selection{Lock: lock}).Done().Bodies).To(HaveExactElements("browsed"))
		Expect(a.Seen.Expiries).To(BeEmpty())
		a.Undo(mine).Done()
		Expect(a.Drain("Q")).To(BeEmpty())
		Expect(a.Seen.Expiries).To(HaveExactElements("undone"))
	})

	It("follows the wall clock when that jumps", func() {
		net, a := alone(`expiry = "1m"`)
		a.Put("Q", "one")
		back := a.ShiftClock(-time.Hour, &net.Hits)
		net.Run(10 * time.Minute)
		Expect(a.Browse("Q", nil).Done().Bodies).To(HaveExactElements("one"))
		back()
		Expect(a.Drain("Q")).To(BeEmpty())
	})

	It("is on time for a message that is put after a jump, though an earlier one has gone", func() {
		net, a := alone("")
		a.Send("Q", expiring(a, "gone", 30*time.Minute), 0).Done()
		for range 3 {
			a.Send("Q", expiring(a, "lasting", 100*time.Hour), 0).Done()
		}
		a.Get("Q", engine.Selection{}).Done()
		a.ShiftClock(2*time.Hour, &net.Hits)
		a.Send("Q", expiring(a, "brief", time.Minute), 0).Done()
		net.Run(2 * time.Minute)
		Expect(a.Seen.Expiries).To(HaveExactElements("brief"))
	})

	It("takes a message that waits to be sent", func() {
		net, a, b := pair{}.start()
		heal := net.Partition(a, b)
		a.Send("Q@B", expiring(a, "stale", time.Minute), 0).Done()
		a.Put("Q@B", "fresh")
		net.Run(2 * time.Minute)
		heal()
		net.Settle()
		Expect(a.Seen.Expiries).To(HaveExactElements("stale"))
		Expect(b.Seen.Stored).To(HaveExactElements("fresh"))
	})

	DescribeTable("may be any time", func(expires message.WallTime, left int) {
		_, a := alone("")
		a.Send("Q", message.Message{Expires: expires}, 0)
		a.Restart(simtest.Crash)
		Expect(a.Drain("Q")).To(HaveLen(left))
	},
		Entry("a century away", sim.Epoch.Add(100*units.Year), 1),
		Entry("the last there is", message.WallTime(math.MaxInt64), 1),
		Entry("before 1970", message.WallTime(-1), 0),
	)
})
