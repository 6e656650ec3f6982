package engine_test

import (
	"bytes"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/sim/simtest"
)

var _ = Describe("A queue that gains its protection leaves no message in the clear", func() {
	const marker = "for the recipient"
	topology := func(ownKeys, queueKeys string) string {
		return "[[qmgr]]\nname = 'A'\n" + ownKeys + "\nqueues = [{ name = 'Other', cryptor = 'aes' }, { name = 'Q'" + queueKeys + " }]"
	}
	inTheClear := func(h *simtest.Host) bool {
		return slices.ContainsFunc(h.Disk.Image().Contents(), func(file []byte) bool { return bytes.Contains(file, []byte(marker)) })
	}
	protect := func(h *simtest.Host) {
		command := &admin.Command{Action: admin.Update, Kind: admin.Queue, Keys: admin.Keys{"Name": admin.Encode("Q"), "Cryptor": admin.Encode(defs.Strongest)}}
		Expect(h.Engine().Administer(command, "A").Problem).To(BeEmpty())
	}

	DescribeTable("when it is", func(ownKeys string, count int, change func(*simtest.Net, *simtest.Host, random.Seed)) {
		for seed := range random.Seed(12) {
			net := simtest.StartWith(Default, simtest.Read(topology(ownKeys, "")), seed, engine.Tuning{})
			a, bodies := net.Hosts[0], simtest.Numbered(marker+strings.Repeat(".", 200), count)
			a.Put("Q", bodies...)
			a.Get("Q", engine.Selection{}).Done()
			Expect(inTheClear(a)).To(BeTrue())
			change(net, a, seed)
			net.Run(time.Second)
			Expect(inTheClear(a)).To(BeFalse())

			names, _ := a.Disk.List()
			a.Restart(simtest.Crash)
			net.Run(time.Second)
			Expect(a.Disk.List()).To(ContainElements(names), "a restart has nothing more to write anew")
			Expect(a.Drain("Q")).To(HaveExactElements(bodies[1:]))
		}
	},
		Entry("nearly empty", "", 2, func(_ *simtest.Net, a *simtest.Host, _ random.Seed) { protect(a) }),
		Entry("deep", "", 200, func(_ *simtest.Net, a *simtest.Host, _ random.Seed) { protect(a) }),
		Entry("never synced for its own sake", "storage = 'reduced-disk'", 20, func(_ *simtest.Net, a *simtest.Host, _ random.Seed) { protect(a) }),
		Entry("on a disk that is nearly full", "disk_size = '96KiB'", 180, func(_ *simtest.Net, a *simtest.Host, _ random.Seed) { protect(a) }),
		Entry("cut short by a power loss", "", 200, func(net *simtest.Net, a *simtest.Host, seed random.Seed) {
			protect(a)
			a.Ask(a.Engine().WhenSafe).Done()
			net.Run(time.Duration(seed) * time.Millisecond / 8)
			Expect(inTheClear(a)).To(BeTrue())
			a.Restart(simtest.PowerLoss)
		}),
		Entry("changed in the file", "", 20, func(_ *simtest.Net, a *simtest.Host, _ random.Seed) { a.Redefine(topology("", ", cryptor = 'aes'")) }),
	)
})
