package ledger_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/scenarios/ledger"
)

var _ = It("A message circles just when its line was forwarded from that queue since it was last a reply", func() {
	type line struct {
		serial ledger.Serial
		passed []int
	}
	property.Check(500, func(t *rapid.T, g Gomega) {
		b, queues := newBooks(), make([]ledger.Queue, rapid.IntRange(1, 12).Draw(t, "queues"))
		lines := []line{{serial: b.put().serial}}
		for range 40 {
			parent, at := lines[len(lines)-1-rapid.IntRange(0, len(lines)-1).Draw(t, "age")], rapid.IntRange(0, len(queues)-1).Draw(t, "queue")
			reply, passed := rapid.IntRange(0, 9).Draw(t, "kind") == 9, []int(nil)
			if !reply {
				circles := slices.Contains(parent.passed, at)
				if g.Expect(b.Circles(parent.serial, &queues[at])).To(Equal(circles)); circles {
					continue
				}
				passed = append(slices.Clone(parent.passed), at)
			}
			serial, err := b.Derive(&ledger.Stream{Source: b.stream.Source, From: &queues[at], Replies: reply}, parent.serial)
			g.Expect(err).NotTo(HaveOccurred())
			lines = append(lines, line{serial, passed})
		}
	})
})
