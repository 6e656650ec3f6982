package hunt_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/scenarios/hunt"
	"github.com/mqesim/mqesim/scenarios/result"
)

func TestHunt(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "hunt")
}

func load(text string, sets ...string) (*hunt.Quarry, error) {
	return hunt.Load(fstest.MapFS{"net.toml": {Data: []byte(text)}}, "net.toml", strings.Fields(strings.Join(sets, " ")))
}

func huntIn(text string, options hunt.Options) *hunt.Result {
	GinkgoHelper()
	quarry, err := load(text)
	Expect(err).NotTo(HaveOccurred())
	found, err := hunt.Hunt(quarry, options)
	Expect(err).NotTo(HaveOccurred())
	if found.Found {
		replayed, err := hunt.Replay(found.Finding.TOML(quarry.Network), "flaw.toml")
		Expect(err).NotTo(HaveOccurred(), "what is written must fail by itself")
		Expect(replayed.Failures).To(ContainElement(HaveField("Check", found.Finding.Check)))
	}
	return found
}

// chain is five hops of store-and-forward, with this storage in the middle.
func chain(storage string) string {
	var text strings.Builder
	for i, name := range "ABCDE" {
		fmt.Fprintf(&text, `[[qmgr]]
			name = "%c"
			storage = %q
			connections = [{ name = "%c", adapter = %q }]
			queues = [{ name = "Out", type = "store-and-forward", destinations = ["F"], forward_to = "%[3]c" }]
			`, name, []string{"disk", "disk", storage, "disk", "disk"}[i], name+1, []string{"tcp", "udp", "http"}[i%3])
	}
	return text.String() + "[[qmgr]]\nname = \"F\"\nqueues = [{ name = \"Q\" }]\n"
}

const pair = `qmgr = [
	{ name = "A", connections = [{ name = "B", adapter = "udp" }], queues = [{ name = "Q", type = "remote", qmgr = "B", mode = "async" }] },
	{ name = "B", queues = [{ name = "Q" }] },
]
`

var _ = Describe("a hunt", func() {
	DescribeTable("finds a weak relay in the middle of five hops, and shrinks it to one fault", func(storage, flows string) {
		finding := huntIn(chain(storage)+flows, hunt.Options{Seed: 1}).Finding
		Expect(finding).NotTo(BeNil())
		Expect(finding.Size).To(Equal(hunt.Size{Faults: 1, Flows: 1, Messages: 1}))
		Expect(finding.Flaw).To(HaveSuffix("because Out@C has " + storage + " storage."))
	},
		Entry("in memory, with flows made up", "memory", ""),
		Entry("on reduced-disk, with flows made up", "reduced-disk", ""),
		Entry("in memory, from end to end", "memory", "[[flow]]\nfrom = \"A\"\nto = \"Q@F\"\ncount = 1000\n"),
		Entry("on reduced-disk, from end to end", "reduced-disk", "[[flow]]\nfrom = \"A\"\nto = \"Q@F\"\ncount = 1000\n"),
	)

	It("finds nothing in a sound chain, and says that every survivable fault hit something", func() {
		found := huntIn(chain("disk"), hunt.Options{Seeds: 200})
		Expect(found).To(HaveField("Found", false))
		Expect(found.Complete).To(BeTrue())
		Expect(found.Trials).To(BeEquivalentTo(200))
		Expect(found.Faults).To(HaveLen(len(faults.KindWords) - len(hunt.Optional)))
		Expect(found.Faults).To(HaveEach(HaveField("Hits", BeNumerically(">", 0))))
	})

	It("finds nothing where the messages are many times what the disks hold", func() {
		const small = `name = "B", disk_size = "40kB"`
		text := strings.NewReplacer(`name = "A"`, `name = "A", disk_size = "30kB"`, `name = "B", queues`, small+", queues").Replace(pair)
		found := huntIn(text+`flow = [{ from = "A", to = "Q@B", count = 1000, size = "10..5000" }]`, hunt.Options{Seeds: 300})
		Expect(found.Finding).To(BeNil())
	})

	It("finds the same whatever the number of jobs", func() {
		one, four := huntIn(chain("reduced-disk"), hunt.Options{Jobs: 1}), huntIn(chain("reduced-disk"), hunt.Options{Jobs: 4})
		Expect(one.Finding.TOML(nil)).To(Equal(four.Finding.TOML(nil)))
	})

	DescribeTable("uses a destructive fault only when asked", func(kind faults.Kind, deed string) {
		Expect(huntIn(pair, hunt.Options{Also: []faults.Kind{kind}}).Finding.Flaw).To(ContainSubstring(deed))
	},
		Entry(nil, faults.Wipe, "is wiped"),
		Entry(nil, faults.Restore, "is restored from a backup"),
		Entry(nil, faults.BitRot, "has its disk damaged"),
	)

	It("takes neither a due expiry nor a lost non-persistent message for a finding, and says what it sets aside", func() {
		found := huntIn(pair+`
			flow = [{ from = "A", to = "Q@B", count = 50, expiry = "1s" }, { from = "A", to = "Q@B", count = 50, persistent = false }]
			consumer = [{ queue = "Q@B" }]
			fault = [{ kind = "wipe", qmgr = "B", at = "1s", for = "1s" }]
			expect = [{ latency_max = "< 1ms", route = ["B"] }, { queue = "Q@A", peak_depth = 0 }]`, hunt.Options{Seeds: 200})
		Expect(found.Finding).To(BeNil())
		Expect(found.SetAside).To(Equal([]string{"its faults", "its expectations of latency_max, peak_depth, route"}))
	})

	It("finds a broken route with no fault at all, unless the scenario expects it", func() {
		const broken = pair + `flow = [{ from = "A", to = "Missing@B", count = 5 }]` + "\n"
		finding := huntIn(broken, hunt.Options{}).Finding
		Expect(finding.Check).To(Equal(result.Refused))
		Expect(finding.Flaw).To(HaveSuffix("with no fault at all, because the route ends in unknown_queue."))
		Expect(huntIn(broken+`expect = [{ refused = 5 }]`, hunt.Options{Seeds: 50}).Finding).To(BeNil())
	})

	It("finds the one weak queue among many", func() {
		var queues strings.Builder
		for i := range 500 {
			fmt.Fprintf(&queues, `{ name = "Q%d", storage = %q }, `, i, map[bool]string{true: "memory", false: "disk"}[i == 321])
		}
		Expect(huntIn(`qmgr = [{ name = "A", queues = [`+queues.String()+`] }]`, hunt.Options{}).Finding.Flaw).To(ContainSubstring("Q321@A has memory"))
	})

	It("thins a fleet out but for the members that are named, and says what it tried and left out", func() {
		found := huntIn(`qmgr = [
			{ name = "Van", count = 5000, connections = [{ name = "Hub" }], queues = [{ name = "Q" }] },
			{ name = "Hub", connections = [{ name = "Van12" }, { name = "Nowhere" }], queues = [{ name = "Q" }, { name = "R", type = "remote", qmgr = "Nowhere", mode = "sync" }] },
		]`, hunt.Options{Seeds: 2})
		Expect(found.Tried).To(BeNumerically("<=", 6))
		Expect(found.Routes).To(BeNumerically(">", 12))
		Expect(found.SetAside).To(ConsistOf("all but 12 of the 5,000 members of Van", ContainSubstring("may not deliver")))
	})

	It("keeps a scenario's consumer of dead letters", func() {
		text := strings.NewReplacer(`{ name = "B", queues = [{ name = "Q" }] }`, `{ name = "B", undeliverable = "dead-letter" }`).Replace(pair)
		Expect(huntIn(text+`flow = [{ from = "A", to = "Q@B", count = 5 }]
			consumer = [{ queue = "DeadLetterQ@B" }]`, hunt.Options{Seeds: 50}).Finding).To(BeNil())
	})

	It("refuses a topology with nothing to hunt", func() {
		quarry, err := load(`qmgr = [{ name = "A" }]`)
		Expect(err).NotTo(HaveOccurred())
		Expect(hunt.Hunt(quarry, hunt.Options{})).Error().To(MatchError(hunt.ErrNoRoutes))
	})

	It("says so when it is cut short", func() {
		found := huntIn(pair, hunt.Options{Jobs: 1, Progress: func(done, _ int) bool { return done < 3 }})
		Expect(found.Complete).To(BeFalse())
		Expect(found.Trials).To(BeEquivalentTo(3))
	})
})

var _ = Describe("an exhaustive hunt", func() {
	It("finds the one step at which reduced-disk loses a message", func() {
		finding := huntIn(chain("reduced-disk"), hunt.Options{Exhaustive: true}).Finding
		Expect(finding.Faults).To(Equal(1))
		Expect(finding.Flaw).To(ContainSubstring("C loses power"))
	})

	DescribeTable("finds nothing in a figure of the configuration guide", func(name string) {
		quarry, err := hunt.Load(os.DirFS("../.."), "scenarios/examples/"+name+".toml", nil)
		Expect(err).NotTo(HaveOccurred())
		found, err := hunt.Hunt(quarry, hunt.Options{Exhaustive: true})
		Expect(err).NotTo(HaveOccurred())
		Expect(found.Finding).To(BeNil())
		Expect(found.Trials).To(BeNumerically(">", 1000))
	}, Entry(nil, "15-1-sync"), Entry(nil, "15-6-pull"), Entry(nil, "16-2-via-async"))

	It("finds nothing between two sound queue managers, and every kind of step hits", func() {
		found := huntIn(pair+`flow = [{ from = "A", to = "Q@B", count = 1 }]`, hunt.Options{Exhaustive: true})
		Expect(found.Finding).To(BeNil())
		Expect(found.Trials).To(BeNumerically(">", 1000))
		Expect(found.Faults).To(And(HaveLen(3), HaveEach(HaveField("Hits", BeNumerically(">", 0)))))
	})
})
