package scenarios_test

import (
	. "github.com/onsi/ginkgo/v2"
)

const sortingOffice = `qmgr = [{ name = "A", queues = [{ name = "Q" }, { name = "R" }, { name = "S" }] }]
flow = [{ name = "f", from = "A", to = "Q", count = 24, start = "1m", fields = { k = [1, 2], j = [1, 2] } }]`

var _ = DescribeTable("among consumers that select by fields",
	func(parts ...string) { passes(append(parts, sortingOffice)...) },
	Entry("the one that has waited longest gets a message, with a filter or without",
		`consumer = [{ name = "any", queue = "Q", fail = "0%" }, { name = "k", queue = "Q", filter = { k = 1 } }, { name = "j", queue = "Q", filter = { j = 1 } }]`,
		ofFlow("fields={k=1,j=1}"), demanding(`consumer = "any", commits = 8`, `consumer = "k", commits = 8`, `consumer = "j", commits = 8`)),
	Entry("each gets its own, whether their filters differ in values or in names",
		`consumer = [{ name = "a", queue = "Q", filter = { k = 1, j = 1 }, workers = 3 }, { name = "b", queue = "Q", filter = { k = 1, j = 2 } }, { name = "c", queue = "Q", filter = { k = 2 } }]`,
		demanding(`consumer = "a", commits = 6`, `consumer = "b", commits = 6`, `consumer = "c", commits = 12`)),
	Entry("one that crashes while it waits leaves its place to the next",
		`consumer = [{ name = "a", queue = "Q", filter = { k = 1 } }, { name = "b", queue = "Q", filter = { k = 1 }, start = "1s" }]`,
		`fault = [{ kind = "crash", application = "a", at = "30s" }]`, demanding(`consumer = "a", commits = 0`, `consumer = "b", commits = 12`)),
	Entry("the first route that fits decides, however specific a later one is",
		`consumer = [{ queue = "Q", routes = [{ when = { k = 1 }, to = "R" }, { when = { k = 1, j = 1 }, to = "S" }, { when = { k = 1 }, to = "S" }, { when = { k = 2 }, to = "S" }] }]`,
		demanding(`queue = "R@A", final_depth = 12`, `queue = "S@A", final_depth = 12`)),
)
