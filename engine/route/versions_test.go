package route_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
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
	Entry("with a remote queue", false, defs.Queue{Name: "Q", Aliases: []defs.Name{"Old"}}, defs.Queue{Name: "R", Type: defs.Remote, QMgr: "B"}),
)
