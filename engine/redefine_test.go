package engine_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/sim/simtest"
)

var _ = Describe("A change of the definitions", func() {
	var net *simtest.Net
	var a, b, c *simtest.Host
	change := func(h *simtest.Host, action admin.Action, kind admin.Kind, keys admin.Keys) {
		GinkgoHelper()
		Expect(h.Engine().Administer(&admin.Command{Action: action, Kind: kind, Keys: keys}, h.Name).Problem).To(BeEmpty())
		net.Run(time.Second)
	}
	named := func(name string) admin.Keys { return admin.Keys{"Name": admin.Encode(name)} }
	BeforeEach(func() {
		net = simtest.Start(`qmgr = [
			{ name = "A", connections = [{ name = "B" }, { name = "C", via = "B" }] },
			{ name = "B", connections = [{ name = "C" }, { name = "Other", via = "C" }] },
			{ name = "C", queues = [{ name = "Q", aliases = ["Old"] }, { name = "R" }] }]`)
		a, b, c = net.Hosts[0], net.Hosts[1], net.Hosts[2]
		for _, h := range net.Hosts {
			change(h, admin.Create, admin.Queue, named("First"))
		}
	})

	It("cuts no session that it does not concern", func() {
		a.Put("Q@C", "one")
		net.Run(time.Second)
		defer net.Cut(a, b)() // so that a session which was cut could not be opened again
		defer net.Cut(c, b)()
		before := b.Engine().Table()
		change(b, admin.Delete, admin.Connection, named("Other"))
		change(c, admin.Delete, admin.Queue, named("R"))
		Expect(b.Engine().Table()).NotTo(BeIdenticalTo(before))
		Expect(net.Hits).To(BeZero(), "nothing is sent")
	})

	DescribeTable("reaches a session that began since the last", func(others int, later func(), reason defs.Reason) {
		a.Put("Old@C", "one")
		for _, unknown := range simtest.Numbered("None", others) {
			Expect(a.Send(unknown+"@C", text("none"), 0).Wait()).To(beRefused(defs.UnknownQueue))
		}
		later()
		Expect(a.Send("Old@C", text("two"), 0).Wait()).To(beRefused(reason))
		Expect(c.Drain("Q")).To(HaveExactElements("one"))
	},
		Entry("at its receiver", 0, func() { change(c, admin.Delete, admin.Alias, named("Old")) }, defs.UnknownQueue),
		Entry("after many others", 100, func() { change(c, admin.Delete, admin.Alias, named("Old")) }, defs.UnknownQueue),
		Entry("at a relay", 0, func() {
			change(b, admin.Create, admin.Queue, admin.KeysOf(defs.Queue{Name: "Old", Type: defs.Remote, QMgr: "C", PutDisabled: true}))
		}, defs.PutDisabled),
	)
})
