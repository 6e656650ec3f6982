package collector_test

import (
	"runtime"
	"runtime/debug"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/internal/collector"
	"github.com/mqesim/mqesim/internal/units"
)

func TestCollector(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "collector")
}

var garbage []byte

// forcedIn counts the collections that some work asks for.
func forcedIn(work func()) uint32 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.NumForcedGC - before.NumForcedGC
}

// forcedBy counts them while 64 MiB of garbage is made.
func forcedBy(percent int) uint32 {
	defer debug.SetGCPercent(debug.SetGCPercent(percent))
	live := make([]byte, 8<<20)
	defer runtime.KeepAlive(live)
	runtime.GC()
	return forcedIn(func() {
		for range 1024 {
			garbage = make([]byte, 64<<10)
			collector.RunIfDue()
		}
	})
}

var _ = Describe("The collector is run", func() {
	It("about as often as it would run itself", func() { Expect(forcedBy(100)).To(BeNumerically("~", 10, 9)) })
	It("never, if the program has turned it off", func() { Expect(forcedBy(-1)).To(BeZero()) })
})

var _ = DescribeTable("before something is rebuilt, the collector is run", func(size units.Size, percent, times int) {
	defer debug.SetGCPercent(debug.SetGCPercent(percent))
	live := make([]byte, 32<<20)
	runtime.GC()
	Expect(forcedIn(func() { collector.BeforeRebuilding(size) })).To(BeEquivalentTo(times))
	runtime.KeepAlive(live)
},
	Entry("if that is much of the heap", 16*units.MiB, 100, 1),
	Entry("not if it is little", 3*units.MiB, 100, 0),
	Entry("never, if the program has turned it off", 16*units.MiB, -1, 0),
)
