package browser_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
)

type runs struct {
	Passed bool
	Runs   []struct {
		Flows []struct {
			Name                  string
			Sent, Delivered, Lost float64
			Latency               map[string]float64 `json:"latency_ms"`
		}
		Queues []struct {
			Queue string
			Peak  float64 `json:"peak_depth"`
		}
		QMgrs []struct {
			Name string
			Peak float64 `json:"peak_disk"`
		}
		Failures []struct{ Detail string }
	}
}

type estimate struct{ Mean, Low, High, Max float64 }

type study struct {
	Passed bool
	Cells  []struct {
		Set           map[string]string
		Seeds, Passed int
		Chance        estimate `json:"failure_chance"`
		Flows         []struct{ Metrics, Differences map[string]*estimate }
	}
}

var quantity = regexp.MustCompile(`^([-+]?[\d.]+)(B|kB|MB|%|)$`)

// figure reads what a page shows, with times in milliseconds.
func figure(text string) float64 {
	GinkgoHelper()
	if parts := quantity.FindStringSubmatch(strings.ReplaceAll(text, ",", "")); parts != nil {
		value, err := strconv.ParseFloat(parts[1], 64)
		Expect(err).NotTo(HaveOccurred())
		return value * map[string]float64{"": 1, "B": 1, "kB": 1e3, "MB": 1e6, "%": 0.01}[parts[2]]
	}
	took, err := time.ParseDuration(text)
	Expect(err).NotTo(HaveOccurred())
	return took.Seconds() * 1000
}

func show(value float64) types.GomegaMatcher { return WithTransform(figure, Equal(value)) }

// showAbout allows for rounding to three figures, or to the second.
func showAbout(value float64) types.GomegaMatcher {
	return WithTransform(figure, BeNumerically("~", value, math.Abs(value)/110))
}

func verdict(passed bool) string { return map[bool]string{true: "PASS", false: "FAIL"}[passed] }

const examples = "scenarios/examples/"

var _ = DescribeTable("A run's page is sound, and has the figures of the JSON",
	func(arguments ...string) {
		var result runs
		page := report(&result, append([]string{"run"}, arguments...)...)
		page.beSound()
		run := result.Runs[0]
		Expect(page.texts("body > :first-child #verdict")).To(ConsistOf(verdict(result.Passed)))
		Expect(page.texts("#failures li")).To(HaveLen(len(run.Failures)))
		for i, failure := range run.Failures {
			Expect(page.texts("#failures li")[i]).To(ContainSubstring(failure.Detail))
		}
		for i, flow := range run.Flows {
			Expect(page.table("flows")[i]).To(And(
				HaveKeyWithValue("sent", show(flow.Sent)), HaveKeyWithValue("delivered", show(flow.Delivered)), HaveKeyWithValue("lost", show(flow.Lost))))
			Expect(page.table("times")).To(ContainElement(And(HaveKeyWithValue("Flow", flow.Name), HaveKeyWithValue("Until", "delivered"),
				HaveKeyWithValue("mean", showAbout(flow.Latency["mean"])), HaveKeyWithValue("p99", showAbout(flow.Latency["p99"])))))
		}
		peaks := map[string]float64{}
		for _, queue := range run.Queues {
			peaks[queue.Queue] = queue.Peak
		}
		for _, qmgr := range run.QMgrs {
			peaks[qmgr.Name] = qmgr.Peak
		}
		for _, row := range page.table("queues") {
			Expect(row["peak_depth"]).To(show(peaks[row["Deepest queues"]]))
		}
		// The charts are recorded apart from the JSON. A fleet's lines are sums, which that does not have.
		keys := slices.DeleteFunc(page.texts("#depth li, #disk li"), func(key string) bool { return strings.Contains(key, "*") })
		Expect(keys).NotTo(BeEmpty())
		for _, key := range keys {
			name, peak, _ := strings.Cut(key, " peak ")
			Expect(peak).To(showAbout(peaks[name]), name)
		}
		Expect(page.texts("figure figcaption")).To(ContainElements("Queue depth", "Disk use", "Messages on each channel", "Latency"))
		Expect(page.texts("#sequence .step b")).To(ContainElements("put", "stored"))
		Expect(page.texts("#replay")).To(ConsistOf(HavePrefix("mqesim run " + arguments[0] + " --seed ")))
	},
	Entry("for a fleet", examples+"vans.toml"),
	Entry("for a backbone", examples+"16-4-backbone.toml"),
	Entry("for an IBM MQ cluster", examples+"ibm-cluster.toml"),
	Entry("for a failure", examples+"shop.toml", "--set", "qmgr.Till.storage=memory"),
	Entry("for every kind of fault", "cmd/mqesim/testdata/stormy.toml"),
	Entry("for a mesh", "reports/html/browser/testdata/mesh.toml"),
)

var _ = Describe("A study's page", func() {
	It("is sound, and has the figures of the JSON", func() {
		var result study
		page := report(&result, "study", examples+"shop.toml", "--seeds", "8", "--vary", "qmgr.Till.storage=disk,memory", "--vary", "link.floor.loss=0%,2%,10%")
		page.beSound()
		Expect(page.texts("#verdict")).To(ConsistOf(verdict(result.Passed)))
		verdicts, latencies := page.table("cells"), page.table("flow:sales:latency_mean")
		Expect(verdicts).To(HaveLen(6))
		for i, cell := range result.Cells {
			Expect(verdicts[i]).To(And(HaveKeyWithValue("link.floor.loss", cell.Set["link.floor.loss"]), HaveKeyWithValue("Passed", fmt.Sprint(cell.Passed, " of ", cell.Seeds))))
			Expect(regexp.MustCompile(`[\d.]+%`).FindAllString(verdicts[i]["Chance of failure (95%)"], -1)).To(HaveExactElements(
				showAbout(cell.Chance.Mean), showAbout(cell.Chance.Low), showAbout(cell.Chance.High)))
			for title, e := range map[string]*estimate{"Mean ± 95%": cell.Flows[0].Metrics["latency_mean"], "Against the first": cell.Flows[0].Differences["latency_mean"]} {
				if e != nil {
					Expect(strings.Split(latencies[i][title], " ± ")).To(HaveExactElements(showAbout(e.Mean), showAbout(e.High-e.Mean)))
				}
			}
		}
		Expect(page.texts(".plot text")).To(ContainElements("link.floor.loss", "10%"))
	})
})

var _ = It("keeps users' text as text", func() {
	const hostile = `</title></svg><script>console.log(1)</script><img src=x.png>"'&amp;`
	path := filepath.Join(GinkgoT().TempDir(), `<a href="x">&lt;.toml`)
	Expect(os.WriteFile(path, fmt.Appendf(nil, `description = %q
qmgr = [{ name = "A", queues = [{ name = "Q" }] }]
flow = [{ name = "f", from = "A", to = "Q", count = 5 }]
fault = [{ kind = "crash", qmgr = "A", at = "0s", for = "1s" }]
study = { seeds = 2, vary = { "flow.f.description" = ["<a>&lt;", %[1]q] } }`, hostile), 0o600)).To(Succeed())
	for _, command := range []string{"run", "study"} {
		page := report(new(struct{}), command, path)
		page.beSound()
		Expect(page.texts("#description")).To(ConsistOf(hostile))
		Expect(page.texts("h1")).To(ConsistOf(`PASS <a href="x">&lt;`))
		Expect(page.texts(".plot text")).To(ContainElement(ContainSubstring("&lt;")))
	}
})
