package html_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/reports/html"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// The pages are tested in a browser too, by the module in the folder browser.

func TestHTML(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "html")
}

func pageOf(file, text string) string {
	GinkgoHelper()
	scenario, err := spec.LoadSet(fstest.MapFS{file: {Data: []byte(text)}}, file, nil)
	Expect(err).NotTo(HaveOccurred())
	made, err := scenarios.Record(scenario, 1)
	Expect(err).NotTo(HaveOccurred())
	all := []*spec.Scenario{scenario}
	runs := reports.Runs{Result: scenarios.Sum(all, []result.Run{*made.Run}), Scenarios: all, SetsOf: func(*spec.Scenario) []string { return nil }}
	var page strings.Builder
	Expect(html.Run{Runs: runs, Recording: made}.Write(&page)).To(Succeed())
	Expect(regexp.MustCompile(`NaN|Inf\b|ZgotmplZ`).FindString(page.String())).To(BeEmpty())
	return page.String()
}

const alone = `qmgr = [{ name = "A", storage = "memory", queues = [{ name = "Q" }] }]` + "\n"

var _ = Describe("A run's page", func() {
	It("stays small for 10,000 queue managers that are no fleet, each with a flow and a fault of its own", func() {
		var text strings.Builder
		text.WriteString("[[qmgr]]\nname = 'Hub'\nqueues = [{ name = 'Q' }]\n")
		for i := range 10_000 {
			fmt.Fprintf(&text, `[[qmgr]]
name = "S%[1]d"
storage = "memory"
connections = [{ name = "Hub" }]
queues = [{ name = "Q", type = "remote", qmgr = "Hub", mode = "async" }]
[[flow]]
from = "S%[1]d"
to = "Q@Hub"
count = 2
start = "0s..10m"
[[fault]]
kind = "crash"
qmgr = "S%[1]d"
at = "0s..10m"
for = "1m"
`, i)
		}
		page := pageOf("s.toml", text.String())
		Expect(len(page)).To(BeNumerically("<", 500_000))
		Expect(strings.Contains(page, ">9,996 others<")).To(BeTrue())
	})

	It("keeps a file's name as text, in the charts too", func() {
		page := pageOf("<x>&.toml", alone+`flow = [{ from = "A", to = "Q", count = 3 }]
fault = [{ kind = "pause", qmgr = "A", at = "1s", for = "1s" }]`)
		Expect(page).NotTo(ContainSubstring("<x>"))
		var words []string
		for decoder := xml.NewDecoder(strings.NewReader(regexp.MustCompile(`(?s)<svg width.*?</svg>`).FindString(page))); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			Expect(err).NotTo(HaveOccurred())
			if text, isText := token.(xml.CharData); isText {
				words = append(words, string(text))
			}
		}
		Expect(words).To(ContainElement("pause (<x>&.toml:3)"))
	})

	DescribeTable("can be made of",
		func(text, shown string) { Expect(pageOf("s.toml", alone+text)).To(ContainSubstring(shown)) },
		Entry("a run that takes no time", `flow = [{ from = "A", to = "Q", count = 1 }]`, "delivered after 0s"),
		Entry("a run whose every put is refused", `flow = [{ from = "A", to = "Q@Nowhere", count = 2 }]`, "by A: no_route"),
		Entry("a run with no message", `flow = [{ from = "A", to = "Q", count = 2 }]
fault = [{ kind = "crash", qmgr = "A", at = "0s" }]`, "<b>unsent</b>"),
		Entry("a run of years", `flow = [{ from = "A", to = "Q", count = 9, every = "365d" }]`, ">1000d<"),
	)
})
