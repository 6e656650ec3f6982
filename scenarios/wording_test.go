package scenarios_test

import (
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
)

var _ = DescribeTable("a failure says what happened, where and why",
	func(parts []string, expected ...string) {
		var lines []string
		for _, failure := range run(parts...).Failures {
			lines = append(append(lines, string(failure.Check)+": "+failure.Detail), failure.Notes...)
		}
		Expect(strings.Join(lines, "\n")).To(Equal(strings.Join(expected, "\n")))
	},
	Entry("lost from memory", []string{alone, local, downAWhile, set("qmgr.A", "storage=memory")},
		`lost: 3 of 10 messages of flow "f"`,
		`They were on Q@A when A crashed at 2.5s (s.toml:3).`,
		`That queue is stored in memory (--set qmgr.A.storage=memory).`),
	Entry("lost as not persistent", []string{alone, local, downAWhile, set("flow.f", "persistent=false")},
		`lost: 3 of 10 messages of flow "f"`,
		`They were on Q@A when A crashed at 2.5s (s.toml:3).`,
		`The flow's messages are not persistent (s.toml:2).`),
	Entry("lost by a consumer that does not confirm", []string{alone, local, later, strike(`kind = "crash", qmgr = "A", at = "60000500us", for = 0`), set("consumer.c", "confirm=false")},
		`lost: 1 of 10 messages of flow "f"`,
		`It was last seen on Q@A.`,
		`Its consumer does not confirm (s.toml:3), so a restart loses what is being handed over.`),
	Entry("lost to a clock", []string{alone, local, later, strike(`kind = "clock", qmgr = "A", offset = "2h", at = "30s"`), set("flow.f", "expiry=1h")},
		`lost: 10 of 10 messages of flow "f"`,
		`They were last seen on Q@A.`,
		`A had its clock moved at 30s (s.toml:4), which can make messages expire before their time.`),
	Entry("lost to a wipe", []string{alone, local, downAWhile, set("fault.x", "kind=wipe")},
		`lost: 3 of 10 messages of flow "f"; A was wiped at 2.5s, by fault "x"`,
		`They were on Q@A when A was wiped at 2.5s (s.toml:3).`),
	Entry("lost to a wipe, after bit-rot", []string{alone, local, `fault = [{ kind = "bit-rot", qmgr = "A", at = "5s" }, { kind = "wipe", qmgr = "A", at = "1m", for = 0 }]`},
		`lost: 10 of 10 messages of flow "f"; A had its disk damaged at 5s, by fault 1 (bit-rot); A was wiped at 1m, by fault 2 (wipe)`,
		`They were on Q@A when A had its disk damaged at 5s (s.toml:3).`,
		`After that, A was wiped at 1m (s.toml:3).`),
	Entry("lost to a restore, and not to that of the sender", []string{pushed, ten,
		`fault = [{ kind = "stop", qmgr = "B", at = 0, for = "5s" }, { name = "old", kind = "restore", qmgr = "A", backup_at = "2500ms", at = "1m", for = 0 }, { kind = "restore", qmgr = "B", backup_at = "3s", at = "30s", for = 0 }]`},
		`lost: 7 of 10 messages of flow "f"; B was restored from a backup at 30s, by fault 3 (restore)`,
		`They were on Q@B when B was restored from a backup at 30s (s.toml:3).`),
	Entry("repeated by a restore", []string{alone, local, later, strike(`kind = "restore", qmgr = "A", backup_at = "2500ms", at = "2m", for = 0`), `expect = [{ duplicated = 0 }]`},
		`duplicated: 3 extra copies among 10 messages of flow "f", but 0 is expected; A was restored from a backup at 2m, by fault "x"`,
		`They came to Q@A.`,
		`A was restored from a backup at 2m (s.toml:4), and forgot what it had passed on.`,
		`The expectation is at s.toml:5.`),
	Entry("stuck behind a fault", []string{pushed, ten, strike(`kind = "partition", between = ["A", "B"], at = "8500ms"`)},
		`stuck: 1 of 10 messages of flow "f"`,
		`It is on Out@A (s.toml:1), held up as unreachable.`,
		`The next queue manager did not answer: it is down or cut off, or has no link or free, fitting listener.`,
		`The partition of A and B at 8.5s (s.toml:3) never ends, since it has no "for".`),
	Entry("stuck and not pulled", []string{pulled, ten, set("qmgr.B.queue.Out", "name=Other")},
		`stuck: 10 of 10 messages of flow "f"`,
		`They are on Out@A (s.toml:1), held up as not_pulled.`,
		`No pull came: the addressee needs a home-server queue of that name, a way to its server, and a free channel there.`),
	Entry("stuck under a lock", []string{alone, local, later, strike(`kind = "crash", qmgr = "A", at = "65s"`), set("consumer.c", "service_time=10s")},
		`stuck: 1 of 10 messages of flow "f"`,
		`It is locked on Q@A, by a get or put that was never confirmed.`,
		`The crash of A at 1m5s (s.toml:4) never ends, since it has no "for".`),
	Entry("stuck throughout a fleet", []string{pushed, fleetTen, set("qmgr.A", "count=5"), set("flow.f", "to=Typo@B")},
		`stuck: 50 of 50 messages of flow "f"`,
		`They are on Out@A1 and that queue of 4 other members (s.toml:1), held up as unknown_queue.`,
		`The queue manager in the address has no local queue with that name or alias.`),
	Entry("stuck in many places", []string{`qmgr = [` + senders("A1", "A2", "A3", "A4", "A5") + target + `]`, fleetTen, set("flow.f", "to=Typo@B")},
		`stuck: 50 of 50 messages of flow "f"`,
		`10 are on Out@A1 (s.toml:1), held up as unknown_queue.`,
		`The queue manager in the address has no local queue with that name or alias.`,
		`10 are on Out@A2 (s.toml:1), held up as unknown_queue.`,
		`10 are on Out@A3 (s.toml:1), held up as unknown_queue.`,
		`That leaves 20, in 2 more places.`),
	Entry("dead-lettered", []string{pushed, ten, set("qmgr.B", "undeliverable=dead-letter"), set("qmgr.B.queue.Q", "put_disabled=true")},
		`dead_lettered: 10 of 10 messages of flow "f"`,
		`They are on DeadLetterQ@B, as put_disabled.`,
		`A queue on the way has put_disabled set.`),
	Entry("expired", []string{alone, local, later, set("qmgr.A.queue.Q", "expiry=5s")},
		`expired: 10 of 10 messages of flow "f"`,
		`They expired on Q@A.`,
		`That queue's messages expire after 5s (s.toml:1).`),
	Entry("refused", []string{alone, local, set("qmgr.A.queue.Q", "max_depth=4")},
		`refused: 6 of 10 messages of flow "f"`,
		`They were refused as queue_full, first on A at 4s.`,
		`A queue on the way is at its max_depth: raise that, or have it emptied sooner.`,
		`To wait it out, give the flow a retry (s.toml:2).`),
	Entry("refused in an outage", []string{direct, ten, downAWhile, set("fault.x", "qmgr=B")},
		`refused: 7 of 10 messages of flow "f"`,
		`They were refused as unreachable, first on A at 3s.`,
		`The next queue manager did not answer: it is down or cut off, or has no link or free, fitting listener.`,
		`To wait it out, give the flow a retry (s.toml:2), or store its messages on an asynchronous queue.`),
	Entry("refused for ever, with the rest unsent", []string{alone, ten, set("flow.f", "retry=1m")},
		`refused: 1 of 1 message of flow "f"`,
		`It was refused as no_route, first on A at 0s.`,
		`A queue manager on the way has no connection, or store-and-forward queue, that leads on.`,
		`unsent: 9 of 10 messages of flow "f"`,
		`The run stalled while the flow's queue manager was down, or a put was refused or unanswered.`),
	Entry("unsent at until", []string{alone, local, downAWhile, set("flow.f", "until=8s")},
		`unsent: 5 of 8 messages of flow "f"`,
		`The flow was behind when it reached its until (s.toml:2).`),
	Entry("in doubt", []string{alone, local, midPut, `expect = [{ in_doubt = 0 }]`},
		`in_doubt: 1 of 10 messages of flow "f", but 0 is expected`,
		`The application on A never learnt the outcome of the put due at 2s.`,
		`To settle every put, give the flow confirm = true (s.toml:2).`,
		`The expectation is at s.toml:4.`),
	Entry("expectations that do not hold", []string{chain, ten, `expect = [{ handled_p50 = "< 1ms", route = ["A", "B"], reason = "loop" }]`},
		`handled_p50: there is no such figure for flow "f", but < 1ms is expected`,
		`The expectation is at s.toml:3.`,
		`No consumer finished with a message.`,
		`route: 10 messages of flow "f" did not take A > B; the first took A > Hub > B`,
		`The expectation is at s.toml:3.`,
		`reason: no message of flow "f" was given the reason loop`,
		`The expectation is at s.toml:3.`),
)

var _ = DescribeTable("a loss that is left to chance is explained too",
	func(parts []string, detail, where, why string) {
		var failures []result.Failure
		for _, r := range runSeeds(5, parts...).Runs {
			failures = append(failures, r.Failures...)
		}
		Expect(failures).To(ContainElement(And(
			HaveField("Detail", HaveSuffix(detail)), HaveField("Notes", HaveExactElements(HaveSuffix(where), MatchRegexp(why))))))
	},
	Entry("after lazy writes", []string{alone, local, downAWhile, set("qmgr.A", "storage=reduced-disk"), set("fault.x", "kind=power-loss")},
		`of 10 messages of flow "f"`, `on Q@A when A lost power at 2.5s (s.toml:3).`, `^That queue is on reduced-disk storage \(.*\), which does not wait for a sync\.$`),
	Entry("after bit-rot", []string{alone, local, `fault = [{ kind = "bit-rot", qmgr = "A", at = "5s" }, { kind = "crash", qmgr = "A", at = "1m", for = 0 }]`},
		`; A had its disk damaged at 5s, by fault 1 (bit-rot)`, `on Q@A when A had its disk damaged at 5s (s.toml:3).`, `^At 1m recovery could not read \d+ bytes of its journal\.$`),
)

var _ = It("names the fault in the JSON, the same by whatever path the file was named", func() {
	asJSON := func(path string) string {
		r, err := scenarios.Run(loadAs(path, alone, local, downAWhile, set("fault.x", "kind=wipe")), 1)
		Expect(err).NotTo(HaveOccurred())
		text, err := json.Marshal(r)
		Expect(err).NotTo(HaveOccurred())
		return string(text)
	}
	Expect(asJSON("some/where/s.toml")).To(And(Equal(asJSON("s.toml")), ContainSubstring(`A was wiped at 2.5s, by fault \"x\"`)))
})

// senders are queue managers like sender, which are no fleet.
func senders(names ...string) (tables string) {
	for _, name := range names {
		tables += strings.Replace(sender, `"A"`, `"`+name+`"`, 1) + ", "
	}
	return tables
}
