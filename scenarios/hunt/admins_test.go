package hunt_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/scenarios/hunt"
)

var _ = Describe("a hunt through admin messages", func() {
	const traffic = "flow = [{ from = 'A', to = 'Q@B', count = 20 }]\n"

	It("needs no consumer to show that a queue loses what lies on it", func() {
		text := strings.Replace(pair, `[{ name = "Q" }]`, `[{ name = "Q", storage = "memory" }]`, 1) + traffic +
			"admin = [{ qmgr = 'B', action = 'create', queue = { name = 'R', max_depth = 1 } }]"
		quarry, err := load(text)
		Expect(err).NotTo(HaveOccurred())
		finding := huntIn(text, hunt.Options{Seed: 1}).Finding
		Expect(finding).NotTo(BeNil())
		Expect(string(finding.TOML(quarry.Network))).NotTo(ContainSubstring("[[consumer]]"))
	})

	It("gives a consumer to a queue on which one of them sets a limit", func() {
		text := pair + traffic + "admin = [{ qmgr = 'B', action = 'update', queue = { name = 'Q', max_depth = 1 } }]"
		Expect(huntIn(text, hunt.Options{Seed: 1, Seeds: 50}).Found).To(BeFalse())
	})
})
