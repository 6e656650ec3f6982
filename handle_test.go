package mqesim_test

import (
	"errors"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim"
)

const desk = `
qmgr = [{ name = "Desk", queues = [{ name = "Orders", backout_threshold = 3 }, { name = "Large" }, { name = "Replies" }] }]
flow = [{ name = "orders", from = "Desk", to = "Orders", count = 30, confirm = true, reply_to = "Replies", fields = { amount = [5, 50, 500] } }]
consumer = [{ name = "clerk", queue = "Orders", service_time = "100ms" }]
`

func ExampleScenario_Handle() {
	network := must(mqesim.Parse(desk))
	succeed(network.Handle("clerk", func(order *mqesim.Delivery) error {
		if order.Field("amount") == int64(500) {
			if order.Backouts() == 0 {
				return errors.New("the ledger is busy")
			}
			order.Forward("Large")
		}
		order.Reply()
		return nil
	}))
	run := must(network.Run()).Runs[0]
	fmt.Println(run.Passed, run.Flows[0].Unanswered, run.Flows[1].Delivered, run.Consumers[0].Rollbacks)
	// Output: true 0 40 10
}

var _ = Describe("A consumer's function", func() {
	It("fails the run if it does not reply", func() {
		network := must(mqesim.Parse(desk))
		Expect(network.Handle("clerk", func(*mqesim.Delivery) error { return nil })).To(Succeed())
		Expect(must(network.Run()).Err()).To(MatchError(ContainSubstring("unanswered")))
	})

	DescribeTable("ends the run with an error if it",
		func(handle func(*mqesim.Delivery), complaint string) {
			network := must(mqesim.Parse(desk))
			Expect(network.Handle("clerk", func(d *mqesim.Delivery) error { handle(d); return nil })).To(Succeed())
			Expect(network.Run()).Error().To(MatchError(MatchRegexp(`handle_test.go:\d+: consumer "clerk" on Desk ` + complaint)))
		},
		Entry("panics", func(*mqesim.Delivery) { panic("oh") }, "panicked: oh"),
		Entry("forwards to no address", func(d *mqesim.Delivery) { d.Forward("a b") }, `forwarded to "a b"`),
	)

	It("needs a consumer", func() {
		Expect(must(mqesim.Parse(desk)).Handle("clerks", func(*mqesim.Delivery) error { return nil })).To(MatchError(ContainSubstring(`did you mean "clerk"?`)))
	})
})
