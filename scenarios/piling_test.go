package scenarios_test

import (
	"fmt"
	"runtime"
	"time"
	"weak"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
)

var _ = It("the outcomes of confirmed puts do not pile up, however often the power fails", func() {
	passes(`qmgr = [{ name = "A", queues = [{ name = "Q" }] }]
flow = [{ from = "A", to = "Q", count = 500, every = "10s", confirm = true }]
consumer = [{ queue = "Q", start = "1s", service_time = "5s" }]
fault = [{ kind = "power-loss", qmgr = "A", at = "0.5s", every = "10s", arrivals = "fixed", for = "1s" }]`, demanding(`qmgr = "A", peak_disk = "< 8KiB"`))
})

var _ = DescribeTable("nothing keeps the memory of a queue manager that has ended", func(parts ...string) {
	for i, kind := range []string{"power-loss", "crash", "stop"} {
		for victim, name := range []string{"A", "B"} {
			fault := fmt.Sprintf(`fault = [{ kind = %q, qmgr = %q, at = "4.5s", for = "2s" }]`, kind, name)
			var first weak.Pointer[engine.QueueManager]
			kept := true
			_, err := scenarios.RunTapped(loadAs("s.toml", append(parts, fault, adapter(adapters[(i+victim)%len(adapters)]))...), 1, func(w *sim.World) {
				w.Clock.NewTimer(clock.Func(func() { first = weak.Make(w.Nodes[victim].Engine()) })).Set(4 * time.Second)
				w.Clock.NewTimer(clock.Func(func() { runtime.GC(); kept = first.Value() != nil })).Set(6 * time.Second)
			})
			Expect(err).NotTo(HaveOccurred())
			Expect(kept).To(BeFalse(), fault)
		}
	}
},
	Entry("with a consumer", pushed, ten, `consumer = [{ queue = "Q@B" }]`),
	Entry("with synchronous puts", direct, ten, set("flow.f", "confirm=true")),
	Entry("with pulls", pulled, ten, set("qmgr.B.queue.Out", "poll=1s")),
	Entry("with units of work", pushed, ten, set("flow.f", "batch=2"), `consumer = [{ queue = "Q@B", batch = 2 }]`),
)
