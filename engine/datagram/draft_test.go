package datagram_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/internal/random"
)

var _ = DescribeTable("Drafts of every size arrive whole, from two ends that share a pool,", func(packetSize int) {
	w, draws := dial(link{Bandwidth: 10 * mbit, Latency: 5 * ms, Loss: percent(20)}, 1, packetSize), random.New(1)
	for size := range int64(1200) {
		e := []*end{w.dialler, w.listener}[draws.Below(2)]
		data := streamAt(e.written, size)
		e.Write(append(e.Draft(len(data))[:0:len(data)], data...))
		if e.written += int64(len(data)); draws.Below(4) > 0 {
			e.flush()
			w.Step()
		}
	}
	w.dialler.flush()
	w.listener.flush()
	w.settle()
	Expect([]int64{w.listener.read, w.dialler.read}).To(HaveExactElements(w.dialler.written, w.listener.written))
}, Entry("in small packets", 128), Entry("in usual ones", packetSize), Entry("in large ones", 1400))
