package reports_test

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/study"
)

var _ = DescribeTable("A name in CSV is no formula",
	func(name, written string) {
		var text strings.Builder
		all := &result.Result{Runs: []result.Run{{Scenario: name, Flows: []result.Flow{{Name: name}}}}}
		Expect(reports.Runs{Result: all}.WriteCSV(&text)).To(Succeed())
		rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
		Expect(err).NotTo(HaveOccurred())
		Expect(rows[1][:4]).To(Equal([]string{written, "0", "false", written}))
	},
	Entry("if it is plain", "to-Sales@Hub, a+b", "to-Sales@Hub, a+b"),
	Entry("after =", "=1+1", "'=1+1"),
	Entry("after +", "+1", "'+1"),
	Entry("after -", "-A1", "'-A1"),
	Entry("after @", "@SUM(A1)", "'@SUM(A1)"),
	Entry("after spaces", "  =1", "'  =1"),
	Entry("after a tab", "\t=1", "\t'=1"),
	Entry("after a semicolon, which is some countries' separator", `a;"=1";@b`, `a;'"=1";'@b`),
)

var _ = It("A study's CSV has columns for only the 50 deepest queues of a large network", func() {
	var file, text strings.Builder
	for i := 1; i <= 60; i++ {
		fmt.Fprintf(&file, "[[qmgr]]\nname = 'M%d'\nqueues = [{ name = 'Q' }]\n[[flow]]\nname = 'f%[1]d'\nfrom = 'M%[1]d'\nto = 'Q'\ncount = %[1]d\n", i)
	}
	plan, err := study.Load(fstest.MapFS{"s.toml": {Data: []byte(file.String())}}, "s.toml", study.Options{Seeds: 1})
	Expect(err).NotTo(HaveOccurred())
	tally := study.NewTally(&plan.Outline)
	tally.Keep = true
	Expect(plan.Run(tally, study.Work{})).To(Succeed())
	Expect(reports.Study{Result: tally.Result()}.WriteCSV(&text)).To(Succeed())
	rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	Expect(rows, err).To(HaveLen(61))
	depths := map[string]string{}
	for i, title := range rows[0] {
		if queue, found := strings.CutPrefix(title, "peak_depth:"); found {
			depths[queue] = rows[1][i]
		}
	}
	Expect(depths).To(And(HaveLen(50), HaveKeyWithValue("Q@M11", "11"), HaveKeyWithValue("Q@M60", "60")))
})
