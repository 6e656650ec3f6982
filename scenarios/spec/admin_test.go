package spec_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/admin"
)

func command(keys string) files { return table("admin", "qmgr = 'Van*', "+keys) }

func scheduled(terms string) files {
	return queue("type = 'remote', qmgr = 'B', mode = 'async', max_depth = 9, schedule = " + terms)
}

var _ = DescribeTable("one mistake in an admin message gives one message", refusedOnce,
	Entry("for no action", command("queue = 'Jobs'"), "needs action"),
	Entry("for a misspelt action", command("action = 'delet', queue = 'Jobs', purge = true"), `did you mean "delete"?`),
	Entry("for no object", command("action = 'create'"), "needs queue, connection, alias or listener"),
	Entry("for two objects", command("action = 'delete', queue = 'Jobs', connection = 'Hub'"), "one object too many"),
	Entry("for a purge that removes nothing", command("action = 'inquire', queue = 'Jobs', purge = true"), "purge means nothing here"),
	Entry("for a target that is not there", table("admin", "qmgr = 'Hbu', action = 'trigger'"), `did you mean "Hub"?`),
	Entry("for several senders", command("action = 'trigger', from = 'Van*'"), "matches several queue managers"),
	Entry("for a new queue that is not whole", command("action = 'create', queue = { name = 'R', type = 'remote', qmgr = 'Hub' }"), "needs mode"),
	Entry("for a key that the queue's type lacks", command("action = 'update', queue = { name = 'Jobs', poll = '1s' }"), "poll means nothing here"),
	Entry("for a queue whose type cannot be known", command("action = 'update', queue = { name = 'ToVan', poll = '1s' }"), "or give its type"),
	Entry("for a property that is fixed", command("action = 'update', properties = { undeliverable = 'hold', role = 'peer' }"), "cannot be changed"),
	Entry("for an answer to a change", command("action = 'trigger', answer = { depth = 1 }"), `only for action = "inquire"`),
	Entry("for an answer to a failure", command("action = 'inquire', queue = 'Q', expect = 'failed', answer = { depth = 1 }"), "expected to be done"),
	Entry("for a misspelt key of an answer", command("action = 'inquire', queue = 'Jobs', answer = { put_disabld = false }"), `did you mean "put_disabled"?`),
	Entry("for another object's key in an answer", command("action = 'inquire', connection = 'Hub', answer = { depth = 0 }"), `has no key "depth"`),
	Entry("for an outcome that never passes", command("action = 'trigger', expect = 'repeated'"), "is not done, "),
)

var _ = DescribeTable("one mistake in a schedule, a via list or a remote consumer gives one message", refusedOnce,
	Entry("for a word that is no schedule", scheduled("'night'"), `is not "always", "trigger", or a table`),
	Entry("for no terms", scheduled("{}"), "needs hours, priority or depth"),
	Entry("for hours that are no range", scheduled("{ hours = '22-6' }"), "is not two times of day"),
	Entry("for hours of no length", scheduled("{ hours = '06:00..6:00' }"), "ends as it begins"),
	Entry("for a depth that is never reached", scheduled("{ depth = 10 }"), "above max_depth"),
	Entry("for a local queue's schedule", queue("schedule = 'trigger'"), "schedule means nothing here"),
	Entry("for a way that is named twice", connection("via = ['N', 'S', 'N']"), "names N twice"),
	Entry("for too many ways", connection("via = ['A', 'C', 'D', 'E', 'F', 'G', 'H', 'I', 'J']"), "limit of 8"),
	Entry("for a consumer that runs nowhere", table("consumer", "queue = 'Readings@Office', on = 'Vna1'"), `did you mean "Van1"?`),
)

var _ = Describe("an admin message", func() {
	It("carries only the keys that are given", func() {
		read := command("action = 'update', queue = { name = 'ToVans', poll = '1m' }").load().Admins[0]
		Expect(read.Targets).To(HaveLen(3))
		Expect(read.Command.Keys).To(Equal(admin.Keys{"Name": admin.Value(`"ToVans"`), "Poll": admin.Value("60000000000")}))
	})

	It("may update a queue that an earlier one creates, and have a consumer on it", func() {
		Expect(onNetwork(
			"admin = [{ qmgr = 'Hub', action = 'create', queue = { name = 'New' } }, { qmgr = 'Hub', action = 'update', queue = { name = 'New', max_depth = 2 } }]",
			"consumer = [{ queue = 'New@Hub' }]",
		).load().Consumers[0].Queues).To(HaveLen(1))
	})
})
