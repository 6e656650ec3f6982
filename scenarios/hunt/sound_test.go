package hunt_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/randomnet"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/hunt"
)

// soundNetwork draws a tree of queue managers on all three adapters, whose links have one of these qualities.
func soundNetwork(t *rapid.T, qualities ...string) (*randomnet.Network, string) {
	network := randomnet.Sound(t)
	return network, linked(t, network, qualities...)
}

func linked(t *rapid.T, network *randomnet.Network, qualities ...string) string {
	links, text := network.Links, []string{network.TOML()}
	if len(links) == 0 {
		links = []randomnet.Link{{Between: [2]string{"*", "*"}}}
	}
	for _, link := range links {
		text = append(text, fmt.Sprintf("[[link]]\nbetween = [%q, %q]\n%s\n", link.Between[0], link.Between[1], rapid.SampledFrom(qualities).Draw(t, "link")))
	}
	return strings.Join(text, "\n")
}

var lossy = []string{
	"latency = \"40ms\"\nloss = \"5%\"",
	"latency = \"80ms\"\njitter = \"60ms\"\nloss = \"10%\"\nburst = 3\nduplicate = \"5%\"\nreorder = \"10%\"\ncorrupt = \"2%\"",
	`profile = "gprs"`,
}

// strains make a network tight, and leave it sound.
var strains = []string{
	"qmgr.*.disk_size=150kB", "qmgr.*.sync_time=30ms", "qmgr.*.write_back=1m",
	"qmgr.*.undeliverable=hold qmgr.*.queue.To*.max_depth=3 qmgr.*.queue.R.max_depth=2",
	"qmgr.*.undeliverable=stop-channel qmgr.*.queue.R.max_depth=5",
}

var _ = Describe("a random sound network", func() {
	// With -rapid.checks=4000 this is the long search of docs/hunt.md.
	It("gives a hunt nothing", func() {
		const seedsEach = 25
		var trials, messages int64
		property.Check(40, func(t *rapid.T, g Gomega) {
			_, text := soundNetwork(t, append(lossy, `profile = "lan"`, `profile = "lan"`, `profile = "wan"`, `profile = "satellite"`)...)
			// The queue that is added here gives the strains something to match in any network.
			text += "[[qmgr]]\nname = \"Z\"\nqueues = [{ name = \"To\", type = \"store-and-forward\", destinations = [\"Nobody\"] }]\n"
			quarry, err := load(text, rapid.SliceOfN(rapid.SampledFrom(strains), 0, 3).Draw(t, "strains")...)
			g.Expect(err).NotTo(HaveOccurred())
			found, err := hunt.Hunt(quarry, hunt.Options{Seed: random.Seed(trials), Seeds: seedsEach})
			g.Expect(err).NotTo(HaveOccurred())
			if found.Found {
				Fail(string(found.Finding.TOML(quarry.Network))) // which is shrunk already
			}
			trials, messages = trials+found.Trials, messages+found.Messages
		})
		AddReportEntry("hunted", ReportEntryVisibilityFailureOrVerbose, fmt.Sprint(trials, " seeds, ", messages, " messages"))
	})

	It("gives a hunt nothing when its queues are protected, and its links are tampered with", func() {
		var trials int64
		property.Check(8, func(t *rapid.T, g Gomega) {
			network := randomnet.Sound(t)
			network.Secure(t)
			quarry, err := load(linked(t, network, append(lossy, `profile = "lan"`, `profile = "wan"`)...))
			g.Expect(err).NotTo(HaveOccurred())
			found, err := hunt.Hunt(quarry, hunt.Options{Seed: random.Seed(trials), Seeds: 15, Also: []faults.Kind{faults.Tamper}})
			g.Expect(err).NotTo(HaveOccurred())
			if trials += found.Trials; found.Found {
				Fail(string(found.Finding.TOML(quarry.Network)))
			}
		})
	})

	It("delivers every message once and in order while every queue manager keeps crashing on lossy links", func() {
		property.Check(40, func(t *rapid.T, g Gomega) {
			network, text := soundNetwork(t, lossy...)
			var flows strings.Builder
			for _, from := range network.QMgrs {
				to := rapid.SampledFrom(network.QMgrs).Draw(t, "to")
				fmt.Fprintf(&flows, "[[flow]]\nfrom = %q\nto = \"Q@%s\"\ncount = 30\nconfirm = true\nretry = \"1s\"\n", from.Members()[0], to.Members()[0])
			}
			quarry, err := load(text + flows.String() + `
				[[consumer]]
				queue = "Q@*"
				service_time = "0s..20ms"
				[[fault]]
				kind = "crash"
				qmgr = "*"
				every = "20s"
				for = "10ms..3s"
				[[fault]]
				kind = "power-loss"
				qmgr = "*"
				every = "20s"
				for = "10ms..3s"`)
			g.Expect(err).NotTo(HaveOccurred())
			run, err := scenarios.Run(quarry.Scenario, random.Seed(rapid.Uint32().Draw(t, "seed")))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(run.Failures).To(BeEmpty(), "%s", text+flows.String())
			g.Expect(run.Flows).To(HaveEach(HaveField("Counts.Delivered", BeEquivalentTo(30))))
			g.Expect(run.Faults[0].Hits + run.Faults[1].Hits).To(BeNumerically(">", 0))
		})
	})
})
