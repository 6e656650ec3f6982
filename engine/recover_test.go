package engine_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/sim/simtest"
)

var _ = DescribeTable("A recovered backlog stays whole while new messages take over its entries,", func(gone int) {
	_, a := alone("")
	queued := simtest.Numbered(strings.Repeat("old", 100), 200)
	a.Put("Q", queued...)
	takeFirst := func() {
		Expect(a.Get("Q", engine.Selection{}).Done().Bodies).To(Equal(queued[:1]))
		queued = queued[1:]
	}
	for range gone {
		takeFirst()
	}
	for _, size := range []int{1, 100, 300} {
		a.Restart(simtest.Crash)
		for _, body := range simtest.Numbered(strings.Repeat("new", size), 20) {
			takeFirst()
			a.Put("Q", body)
			queued = append(slices.Clip(queued), body)
		}
		Expect(a.Bodies("Q")).To(Equal(queued))
	}
	a.Restart(simtest.PowerLoss)
	Expect(a.Drain("Q")).To(Equal(queued))
}, Entry("if it is most of the journal", 0), Entry("or little of it", 130))
