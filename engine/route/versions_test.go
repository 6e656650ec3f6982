package route_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/pattern"
)

var _ = DescribeTable("a later version covers an earlier one only if it delivers all as that did",
	func(covers bool, later ...defs.Queue) {
		version := func(queues ...defs.Queue) *route.Table { return route.Compile(&defs.QMgr{Queues: queues}) }
		Expect(version(later...).Covers(version(defs.Queue{Name: "Q", Aliases: []defs.Name{"Old"}}))).To(Equal(covers))
	},
	Entry("with another local queue and a limit", true, defs.Queue{Name: "Q", Aliases: []defs.Name{"Old"}, MaxDepth: 5}, defs.Queue{Name: "R"}),
	Entry("without the queue", false),
	Entry("without the alias", false, defs.Queue{Name: "Q"}),
	Entry("with a queue that hides the alias", false, defs.Queue{Name: "Q", Aliases: []defs.Name{"Old"}}, defs.Queue{Name: "Old"}),
)

var _ = DescribeTable("a later version covers an earlier one only if it sends all on as that did",
	func(covers bool, change func(*defs.QMgr)) {
		version := func() *defs.QMgr {
			return &defs.QMgr{
				Connections: []defs.Connection{{Name: "B", Host: "B", Aliases: []defs.Name{"Old"}}, {Name: "C", Form: defs.Indirect, Via: "Spare", Fallbacks: []defs.Name{"B"}}},
				Queues:      []defs.Queue{{Name: "On", Type: defs.StoreAndForward, Destinations: []pattern.Pattern{"Van*"}, ForwardTo: "B"}},
			}
		}
		later := version()
		change(later)
		Expect(route.Compile(later).Covers(route.Compile(version()))).To(Equal(covers))
	},
	Entry("with a connection stopped", true, func(q *defs.QMgr) { q.Connections[0].Stopped = true }),
	Entry("with a limit", true, func(q *defs.QMgr) { q.Queues[0].MaxDepth = 5 }),
	Entry("with a connection of a new name", true, connecting("D")),
	Entry("with a remote queue for what was passed on", true, standingFor("B")),
	Entry("with another host", false, func(q *defs.QMgr) { q.Connections[0].Host = "D" }),
	Entry("without a connection", false, func(q *defs.QMgr) { q.Connections = q.Connections[:1] }),
	Entry("without the queue", false, func(q *defs.QMgr) { q.Queues = nil }),
	Entry("with another forward_to", false, func(q *defs.QMgr) { q.Queues[0].ForwardTo = "C" }),
	Entry("with a connection that a via names", false, connecting("Spare")),
	Entry("with a connection that hides an alias", false, connecting("Old")),
	Entry("with a connection for what was stored", false, connecting("Van1")),
	Entry("with a remote queue for what was stored", false, standingFor("Van1")),
	Entry("with a remote queue that renames", false, standingFor("B", "Other")),
)

func connecting(name defs.Name) func(*defs.QMgr) {
	return func(q *defs.QMgr) { q.Connections = append(q.Connections, defs.Connection{Name: name, Host: name}) }
}

func standingFor(owner defs.Name, aliases ...defs.Name) func(*defs.QMgr) {
	return func(q *defs.QMgr) {
		q.Queues = append(q.Queues, defs.Queue{Name: "R", Type: defs.Remote, QMgr: owner, Aliases: aliases})
	}
}
