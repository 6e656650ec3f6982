package collector_test

import (
	"runtime"
	"runtime/debug"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/internal/collector"
)

func TestCollector(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "collector")
}

var garbage []byte

// forcedBy counts the collections that are asked for while 64 MiB of garbage is made.
func forcedBy(percent int) uint32 {
	defer debug.SetGCPercent(debug.SetGCPercent(percent))
	live := make([]byte, 8<<20)
	runtime.GC()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 1024 {
		garbage = make([]byte, 64<<10)
		collector.RunIfDue()
	}
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(live)
	return after.NumForcedGC - before.NumForcedGC
}

var _ = Describe("The collector is run", func() {
	It("about as often as it would run itself", func() { Expect(forcedBy(100)).To(BeNumerically("~", 10, 9)) })
	It("never, if the program has turned it off", func() { Expect(forcedBy(-1)).To(BeZero()) })
})
