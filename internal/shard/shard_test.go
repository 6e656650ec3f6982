package shard

import (
	"testing"

	"github.com/onsi/ginkgo/v2" // Its Label would clash with this package's.
	. "github.com/onsi/gomega"
)

func TestShard(t *testing.T) {
	RegisterFailHandler(ginkgo.Fail)
	ginkgo.RunSpecs(t, "shard")
}

var _ = ginkgo.Describe("Parts from two builds of one version", func() {
	ginkgo.It("are told apart only if the version does not fix the source", func() {
		Expect([]string{buildUnder("(devel)"), buildUnder("v1.2.0+dirty")}).To(HaveEach(And(Equal(Build()), Not(Equal("00000000")))))
		Expect(buildUnder("v1.2.0")).To(BeEmpty())
	})

	ginkgo.It("are then refused", func() {
		var gathering Gathering
		Expect(gathering.Add(NewLabel(Study, "x", Shard{0, 2}), "a.json")).To(Succeed())
		other := NewLabel(Study, "x", Shard{1, 2})
		other.Build = "another"
		Expect(gathering.Add(other, "b.json")).To(MatchError(ContainSubstring("another build of mqesim than a.json")))
	})
})
