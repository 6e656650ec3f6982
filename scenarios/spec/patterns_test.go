package spec_test

import . "github.com/onsi/ginkgo/v2"

func consuming(keys string) files { return table("consumer", "queue = 'Jobs@Van1', "+keys) }

func onModel(keys string) files {
	return onNetwork("consumer = [{ queue = 'M@X', "+keys+" }]", "qmgr = [{ name = 'X', queues = [{ name = 'M', type = 'model' }] }]")
}

var _ = DescribeTable("one mistake in a pattern gives one message", refusedOnce,
	Entry("for a queue and a topic", flow("count = 1, topic = 'a'"), "only for a flow with no to"),
	Entry("for a wildcard in a publication", table("flow", "from = 'Van1', count = 1, topic = 'a/#'"), "only a subscription may"),
	Entry("for the wrong wildcard", consuming("topic = 'a/*'"), `"+" for one level`),
	Entry("for a wildcard within a level", consuming("topic = 'a#'"), "stand alone"),
	Entry("for a retained message to a queue", flow("count = 1, retain = true"), "only for a flow with a topic"),
	Entry("for reports with nowhere to go", flow("count = 1, reports = 'arrival'"), "needs report_to"),
	Entry("for a reply queue that is not there", flow("count = 1, reply_to = 'Nothing'"), "no local or model queue of Van1"),
	Entry("for a client on its own queue manager", flow("count = 1, client = 'Van2'"), "another machine"),
	Entry("for a field that is no value", flow("count = 1, fields = { n = 1.5 }"), "is not text"),
	Entry("for a filter with a list", consuming("filter = { n = [1, 2] }"), "is not text"),
	Entry("for an empty filter", consuming("filter = {}"), "names no field"),
	Entry("for failures with nothing to roll back", consuming("confirm = false, fail = '1%'"), "nothing to roll back"),
	Entry("for a unit of work with no puts", consuming("unit_of_work = false"), "replies or forwards"),
	Entry("for a route to nowhere", consuming("routes = [{ when = { n = 1 } }]"), "needs to"),
	Entry("for a triggered subscriber", consuming("triggered = true, topic = 'a'"), "not triggered"),
	Entry("for a model with no topic", onModel("workers = 1"), "give it a topic"),
	Entry("for a durable subscription on a temporary queue", onModel("topic = 'a'"), "durable = false"),
	Entry("for a temporary queue after a permanent one", onNetwork("consumer = [{ queue = 'M@X*', topic = 'a' }]", `qmgr = [
		{ name = 'X1', queues = [{ name = 'M', type = 'model', dynamic = 'permanent' }] }, { name = 'X2', queues = [{ name = 'M', type = 'model' }] }]`), "durable = false"),
	Entry("for a power loss of an application", table("fault", "kind = 'power-loss', qmgr = 'Van1', application = '*', at = 0"), "only for a crash, stop or pause"),
	Entry("for a backout queue that is not there", queue("backout_threshold = 1, backout_queue = 'R'"), "no local queue"),
	Entry("for a backout queue with no threshold", queue("backout_queue = 'DeadLetterQ'"), "with a backout_threshold"),
	Entry("for a depth trigger with no depth", queue("trigger = 'depth'"), "needs trigger_depth"),
	Entry("for depth events with no event queue", queue("depth_high = 5"), "needs an event_queue"),
	Entry("for a misspelt parent", alone("parent = 'Van11'"), "matches no queue manager"),
	Entry("for a broker that is its own parent", table("qmgr", "name = 'X', parent = 'X'"), "in a circle"),
	Entry("for a service on an indirect connection", connection("via = 'C', service = 'at-most-once'"), "service means nothing here"),
)
