package host_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/engine/message"
)

// order puts an order, and waits for a reply.
func order(ctx context.Context, address, credentials string) ([]byte, error) {
	c, err := client.Dial(ctx, client.Config{QMgr: "Kiosk", Address: address, Credentials: credentials, Name: "till"})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if err := c.Put(ctx, "Orders", &message.Message{Body: []byte("two teas")}); err != nil {
		return nil, err
	}
	reply, err := c.Get(ctx, "Replies", client.Selection{}) // It waits, and locks the message.
	if err != nil {
		return nil, err
	}
	return reply.Body, reply.Confirm(ctx) // Or Undo, to leave it on the queue.
}

var _ = It("The manual's client puts its order and takes its reply", func() {
	n := newNetwork(`qmgr = [{ name = "Kiosk", queues = [{ name = "Orders" }, { name = "Replies" }] }]`)
	kiosk := n.serve("Kiosk")
	clerk := n.dial("Kiosk", "guest")
	n.put(clerk, "Replies", "coming")
	Expect(order(n.ctx, kiosk.address, n.credentials.Path)).To(BeEquivalentTo("coming"))
	Expect(n.bodies(clerk, "Orders")()).To(Equal([]string{"two teas"}))
	Expect(n.bodies(clerk, "Replies")()).To(BeEmpty())
})
