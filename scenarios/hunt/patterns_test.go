package hunt_test

import (
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/hunt"
)

var patternMutants = []mutant{
	{"answers a commit before the sync", "engine/unit.go", "		q.emit(e, e.place)\n		q.depend(e.place)\n", "		q.emit(e, e.place)\n		e.place.synced = false\n"},
	{"keeps the puts of a unit that is rolled back", "engine/unit.go", "	q.dropPuts(u)\n	place", "	q.commit(&unit{puts: u.puts})\n	place"},
	{"drops the gets of a unit that is rolled back", "engine/unit.go", "		q.giveBack(e, u.ahead[place])\n		q.update(e)\n", "		q.discard(e)\n"},
	{"forgets the last commit at a restart", "engine/application.go", "q.setNote(a.lastCommit, codec.AppendNumber(value[:0], number))", "a.lastCommit.value = codec.AppendNumber(value[:0:0], number)"},
	{"forgets a durable subscription at a restart", "engine/interest.go", "	case subscriptionNote:\n", "	case subscriptionNote:\n		break\n"},
	{"forgets a neighbour's interest at a restart", "engine/interest.go", "if n.kind == wantedNote {", "if from == nil {"},
	{"replays no retained publication", "engine/broker.go", "			show(&m)\n", "			_ = show\n"},
	{"reports no delivery", "engine/report.go", "if !e.unreported &&", "if e.unreported &&"},
	{"raises no trigger for what waited through a restart", "engine/trigger.go", "			queue.count(e, +1)\n", "			_ = e\n"},
}

var _ = Describe("A hunt among applications that do more than put and get", func() {
	ground := func(changes ...string) string {
		text, err := os.ReadFile("testdata/patterns.toml")
		Expect(err).NotTo(HaveOccurred())
		return strings.NewReplacer(changes...).Replace(string(text))
	}

	It("finds nothing in sound ones", func() {
		Expect(huntIn(ground(), hunt.Options{Seeds: 60})).To(And(HaveField("Found", false), HaveField("Messages", BeNumerically(">", 1000))))
	})

	DescribeTable("writes a scenario that fails by itself, for",
		func(flaw string, changes ...string) {
			Expect(huntIn(ground(changes...), hunt.Options{Seeds: 500}).Finding).To(HaveField("Flaw", MatchRegexp(flaw)))
		},
		Entry("puts outside a unit of work", `consumer "worker" puts are delivered twice when .*, because it puts outside`, `forward = "Done"`, `forward = "Done", unit_of_work = false`),
		Entry("a temporary reply queue", `from A to Q@B (go unanswered|lack a report) when`, `, dynamic = "permanent"`, ""),
		Entry("a broker in memory", `Publications from A on a/b are .*memory storage`, `name = "B", parent`, `name = "B", storage = "memory", parent`, `  { name = "asks"`, `#`, `reply = true, `, ""),
		Entry("a weaker service", `because a connection on their way is at-least-once`,
			`[{ name = "B" }], queues = [`, `[{ name = "B", service = "at-least-once" }], queues = [{ name = "Q", type = "remote", qmgr = "B", mode = "async" }, `, `  { name = "news"`, `#`),
	)
})
