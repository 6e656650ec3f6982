package verdict_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/scenarios/verdict"
)

func TestVerdict(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "verdict")
}

const network = `
qmgr = [{ name = "A", queues = [{ name = "Q" }] }, { name = "B" }]
flow = [{ name = "plain", from = "A", to = "Q", count = 2 }, { name = "sure", from = "A", to = "Q", count = 2, confirm = true }]
`

func judge(tables string, accounts []*ledger.Account) *result.Run {
	GinkgoHelper()
	scenario, err := spec.LoadFS(fstest.MapFS{"s.toml": {Data: []byte(network + tables)}}, "s.toml", nil)
	Expect(err).NotTo(HaveOccurred())
	evidence := verdict.Evidence{
		Scenario: scenario, Run: &result.Run{}, Accounts: accounts,
		Definition: func(*ledger.Queue) *defs.Queue { return &scenario.Topology.QMgrs[0].Defs.Queues[0] },
	}
	evidence.Judge()
	Expect(evidence.Run.Passed).To(Equal(len(evidence.Run.Failures) == 0))
	return evidence.Run
}

// failing gives both flows a count of 1, and names those that fail by it.
func failing(check result.Check, tables string) (flows []string) {
	GinkgoHelper()
	accounts := []*ledger.Account{{}, {}}
	*accounts[0].Of(check), *accounts[1].Of(check) = 1, 1
	for _, failure := range judge(tables, accounts).Failures {
		Expect(failure.Check).To(Equal(check))
		flows = append(flows, failure.Flow)
	}
	return flows
}

var _ = Describe("the counts", func() {
	for _, check := range []result.Check{
		"unsent", "refused", "dead_lettered", "stuck", "expired", "lost", "duplicated", "reordered", "corrupted", "misdelivered", "in_doubt",
	} {
		It(fmt.Sprintf("fail a run by %s, unless an expectation allows it for that flow", check), func() {
			Expect(failing(check, "")).To(Equal([]string{"plain", "sure"}))
			Expect(failing(check, `expect = [{ delivered = "any" }]`)).To(Equal([]string{"plain", "sure"}))
			Expect(failing(check, fmt.Sprintf(`expect = [{ flow = "plain", %s = 1 }]`, check))).To(Equal([]string{"sure"}))
			Expect(failing(check, fmt.Sprintf(`expect = [{ %s = "any" }]`, check))).To(BeEmpty())
			Expect(failing(check, fmt.Sprintf(`expect = [{ %[1]s = "any" }, { flow = "sure", %[1]s = 2 }]`, check))).To(Equal([]string{"sure"}))
		})
	}

	DescribeTable("allow a doubt only to a flow without confirm, and only where there is",
		func(tables string) { Expect(failing(result.InDoubt, tables)).To(Equal([]string{"sure"})) },
		Entry("a fault", `fault = [{ kind = "crash", qmgr = "B", at = 0 }]`),
		Entry("a lossy link", `link = [{ between = ["A", "B"], loss = "1%" }]`),
	)
})

// broken stands for an engine that does what no fault can make the real one do, to two accepted messages.
type broken struct {
	ledger.Ledger
	right, wrong  ledger.Queue
	first, second []byte
}

func (b *broken) hand(queue *ledger.Queue, bodies ...[]byte) {
	for _, body := range bodies {
		b.Got(b.Examine(body), queue, 0)
	}
}

var _ = DescribeTable("a broken engine fails the run",
	func(misbehave func(*broken), check result.Check, detail, note string) {
		b := &broken{right: ledger.Queue{Name: "Q", Owner: "A"}, wrong: ledger.Queue{Name: "AdminQ", Owner: "B"}}
		flows := []*ledger.Flow{{Name: "plain"}, {Name: "sure"}}
		stream := &ledger.Stream{Source: &ledger.Source{Flow: flows[0], QMgr: "A"}, LeadsTo: func(q *ledger.Queue) bool { return q == &b.right }}
		for _, body := range []*[]byte{&b.first, &b.second} {
			serial, err := b.Issue(stream, 0)
			Expect(err).NotTo(HaveOccurred())
			*body = slices.Clone(b.Put(flows[0], serial, 20, 0))
			b.Answered(serial, ledger.Accepted, 0)
		}
		misbehave(b)
		Expect(judge(`expect = [{ refused = "any" }]`, b.Close(flows, defs.ReasonWords)).Failures).To(Equal([]result.Failure{
			{Check: check, Flow: "plain", Detail: detail + ` of flow "plain"`, Notes: []string{note}},
		}))
	},
	Entry("if it drops a message", func(b *broken) { b.hand(&b.right, b.first) },
		result.Lost, "1 of 2 messages", "It was accepted, but never stored."),
	Entry("if it calls one expired that is not", func(b *broken) {
		b.hand(&b.right, b.first)
		b.Stored(b.second, 0, &b.right, 0, nil, 0, 0)
		b.Expired(b.second, &b.right, 0)
	}, result.Lost, "1 of 2 messages", "It was last seen on Q@A."),
	Entry("if it repeats one", func(b *broken) { b.hand(&b.right, b.first, b.second, b.first) },
		result.Duplicated, "1 extra copy among 2 messages", "It came to Q@A."),
	Entry("if it delivers one that it refused", func(b *broken) {
		b.Answered(1, ledger.Refused, ledger.Reason(defs.QueueFull))
		b.hand(&b.right, b.first, b.second)
	}, result.Duplicated, "1 extra copy among 2 messages", "It came to Q@A, although the put was refused as queue_full."),
	Entry("if it swaps two", func(b *broken) { b.hand(&b.right, b.second, b.first) },
		result.Reordered, "1 of 2 messages", "It came to Q@A after a later message did."),
	Entry("if it changes one", func(b *broken) { b.hand(&b.right, b.first, append(b.second, 0)) },
		result.Corrupted, "1 of 2 messages", "It was changed on the way to Q@A."),
	Entry("if it makes one up", func(b *broken) { b.hand(&b.right, b.first, b.second, []byte("nobody put this")) },
		result.Corrupted, "1 of 2 messages", "What arrived is too damaged to tell which message it was, or of which flow."),
	Entry("if it uses the wrong queue", func(b *broken) { b.hand(&b.wrong, b.first, b.second) },
		result.Misdelivered, "2 of 2 messages", "They came to AdminQ@B, where the routing rules do not lead."),
)
