package scenarios_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/result"
)

var _ = DescribeTable("what is set aside counts as dead-lettered",
	func(parts ...string) { Expect(failedChecks(run(parts...))).To(HaveExactElements(result.DeadLettered)) },
	Entry("though a consumer's pattern fits its backout queue",
		`qmgr = [{ name = "A", queues = [{ name = "Q", backout_threshold = 1, backout_queue = "Q.Bad" }, { name = "Q.Bad" }, { name = "Q.Other" }] }]`,
		`flow = [{ from = "A", to = "Q", count = 3 }]`, `consumer = [{ queue = "Q", poison_rate = "100%" }, { queue = "Q.*" }]`),
	Entry("though a consumer's pattern fits its DEADQ",
		pair.with("B", "DEFINE QL(DEAD)\nALTER QMGR DEADQ(DEAD)").toml(), flows(putting("A", "MISSING@B", 3)), `consumer = [{ queue = "*@B" }]`),
	Entry("on a backout queue that an admin message names",
		`qmgr = [{ name = "A", queues = [{ name = "Q" }, { name = "Bad" }] }]`, `flow = [{ from = "A", to = "Q", count = 3, start = "5s" }]`,
		`consumer = [{ queue = "Q", poison_rate = "100%" }, { queue = "Bad", filter = { wanted = true } }]`, `expect = [{ consumer = "consumer2", commits = 0 }]`,
		`admin = [{ qmgr = "A", at = "1s", action = "update", queue = { name = "Q", backout_threshold = 1, backout_queue = "Bad" } }]`),
)
