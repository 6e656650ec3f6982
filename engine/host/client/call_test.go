package client

import (
	"bytes"
	"context"
	"testing"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/message"
)

func TestClient(t *testing.T) {
	RegisterFailHandler(ginkgo.Fail)
	ginkgo.RunSpecs(t, "client")
}

var _ = ginkgo.It("keeps no room for a large message that it has put", func(ctx context.Context) {
	c := &Client{slots: make(chan struct{}, 1), life: ctx, pending: map[calls.Tag]*call{}}
	body := bytes.Repeat([]byte("large"), largestScratch)
	put, err := c.begin(ctx, calls.Request{Verb: calls.AssuredPut}, &message.Message{Body: body})
	Expect(err).NotTo(HaveOccurred())
	Expect(bytes.Contains(put.frame, body)).To(BeTrue())
	Expect(cap(c.scratch)).To(BeNumerically("<=", largestScratch))
})
