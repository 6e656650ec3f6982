package reports_test

import (
	"encoding/csv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios/result"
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
