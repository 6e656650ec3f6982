package hunt_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/hunt"
)

// The ways in which a queue manager of a diamond may treat the messages for Q@T.
const (
	passes   = ``
	queues   = `{ name = "Q", type = "remote", qmgr = "T", mode = "async" }`
	forwards = `{ name = "Out", type = "store-and-forward", destinations = ["T"], forward_to = "T" }`
	keeps    = `{ name = "Out", type = "store-and-forward", destinations = ["T"] }`
)

// diamond is S, which reaches T by N or by M, and T, which reaches S the same way.
type diamond struct {
	source, north, middle string
	// via is that of S and of T, and crossing has N and M fall back on each other.
	via, adapter, policy, link string
	crossing, remoteGets       bool
	changes                    []string
}

func (d diamond) String() string {
	ends := func(name, other, own string) string {
		return fmt.Sprintf(`{ name = %q, undeliverable = %q, connections = [{ name = "N", adapter = %q }, { name = "M" }, { name = %q, via = %s }], queues = [%s] }`,
			name, d.policy, d.adapter, other, d.via, own)
	}
	relay := func(name, other, own string) string {
		onward := `{ name = "T" }`
		if d.crossing {
			onward = fmt.Sprintf(`{ name = "Line", host = "T" }, { name = %q }, { name = "T", via = ["Line", %[1]q] }`, other)
		}
		return fmt.Sprintf(`{ name = %q, undeliverable = %q, connections = [{ name = "S" }, %s], queues = [%s] }`, name, d.policy, onward, own)
	}
	target := []string{`{ name = "Q" }`}
	for place, own := range []string{d.source, d.north, d.middle} {
		if own == keeps {
			target = append(target, fmt.Sprintf(`{ name = "Out", type = "home-server", qmgr = "%c", poll = "2s" }`, "SNM"[place]))
		}
	}
	consumer := `{ queue = "Q@T" }`
	if d.remoteGets {
		consumer = `{ queue = "Q@T", on = "S" }`
	}
	return fmt.Sprintf("qmgr = [\n%s,\n%s,\n%s,\n%s,\n]\nlink = [{ between = [\"*\", \"*\"], %s }]\nflow = [{ from = \"S\", to = \"Q@T\", count = 60 }]\nconsumer = [%s]\nadmin = [\n%s]\n",
		ends("S", "T", d.source), relay("N", "M", d.north), relay("M", "N", d.middle), ends("T", "S", strings.Join(target, ", ")),
		d.link, consumer, strings.Join(d.changes, ""))
}

func change(from, qmgr, action, object string) string {
	return fmt.Sprintf("{ from = %q, qmgr = %q, action = %q, %s },\n", from, qmgr, action, object)
}

func reroute(from, via string) string {
	return change(from, "S", "update", `connection = { name = "T", via = `+via+` }`)
}

func drawDiamond(t *rapid.T) diamond {
	pick := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	d := diamond{
		source: pick("source", passes, queues, queues, forwards, keeps),
		north:  pick("north", passes, passes, queues, forwards, keeps), middle: pick("middle", passes, passes, queues, forwards, keeps),
		via: pick("via", `["N", "M"]`, `["N", "M"]`, `"N"`), adapter: pick("adapter", "tcp", "udp", "http"),
		policy: pick("policy", "hold", "hold", "dead-letter", "stop-channel"),
		link:   pick("link", `latency = "1ms"`, `latency = "200ms"`, `latency = "40ms", loss = "5%"`),
	}
	synchronous := d.north == passes && d.middle == passes
	d.crossing = synchronous && rapid.Bool().Draw(t, "crossing")
	d.remoteGets = synchronous && d.source == passes && rapid.Bool().Draw(t, "remote gets")
	from := pick("administrator", "S", "S", "N")
	for range rapid.IntRange(0, 3).Draw(t, "changes") {
		options := []string{
			reroute(from, `"M"`), reroute(from, `["M", "N"]`), reroute(from, `"N"`),
			change(from, "S", "update", `connection = { name = "T", host = "T" }`),
			change(from, "S", "update", `connection = { name = "N", adapter = "udp", heartbeat = "5s" }`),
			change("S", "S", "stop", `connection = "N"`) + change("S", "S", "start", `connection = "N"`),
			change("T", "T", "delete", `listener = {}`) + change("T", "T", "create", `listener = {}`),
		}
		if d.north == keeps {
			options = append(options, change("N", "N", "update", `queue = { name = "Out", forward_to = "T" }`))
		}
		d.changes = append(d.changes, pick("change", options...))
	}
	if from == "S" && d.source != keeps && d.north != keeps && rapid.Bool().Draw(t, "retire") {
		d.changes = append(d.changes, reroute("S", `"M"`), change("S", "S", "delete", `connection = "N"`))
	}
	return d
}

var _ = Describe("a network that fails over or is rerouted", func() {
	It("gives a hunt nothing", func() {
		const seedsEach = 15
		var trials int64
		property.Check(40, func(t *rapid.T, g Gomega) {
			quarry, err := load(drawDiamond(t).String())
			g.Expect(err).NotTo(HaveOccurred())
			found, err := hunt.Hunt(quarry, hunt.Options{Seed: random.Seed(trials), Seeds: seedsEach})
			g.Expect(err).NotTo(HaveOccurred())
			if trials += found.Trials; found.Found {
				Fail(string(found.Finding.TOML(quarry.Network)))
			}
			g.Expect(found.SetAside).To(BeEmpty())
		})
	})

	It("is found out if its fallback forgets", func() {
		weak := diamond{source: queues, north: forwards, middle: strings.Replace(forwards, " }", `, storage = "memory" }`, 1), adapter: "tcp", policy: "hold", link: `latency = "5ms"`}
		weak.via = `["N", "M"]`
		Expect(huntIn(weak.String(), hunt.Options{Seed: 1, Seeds: 20_000}).Finding).To(HaveField("Flaw", HaveSuffix("because Out@M has memory storage.")))
		weak.via, weak.changes = `"N"`, []string{reroute("N", `"M"`)}
		Expect(huntIn(weak.String(), hunt.Options{Seed: 1}).Finding).To(HaveField("Flaw", HaveSuffix("because Out@M has memory storage.")))
	})
})
