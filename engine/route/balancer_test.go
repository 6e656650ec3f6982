package route_test

import (
	"cmp"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
)

var _ = It("A balancer chooses the least used of 1,000 channels after a look at few, though others use them too", func() {
	var channels []*route.Channel
	var candidates []route.Candidate
	for i := range 1000 {
		channels = append(channels, &route.Channel{Def: &defs.IBMChannel{Weight: 1 + i%7}})
		candidates = append(candidates, route.Candidate{IBM: &route.Resolution{Instance: &route.Instance{Channel: channels[i]}}})
	}
	usage, looks := map[*route.Channel]route.Usage{}, 0
	balancer := route.Balancer{Usage: func(c *route.Channel) route.Usage { looks++; return usage[c] }}
	balancer.Weigh(candidates)
	const choices = 1500
	looks = 0
	for turn := range int64(choices) {
		chosen, other := balancer.Choose().IBM.Instance.Channel, channels[turn*turn%1000]
		Expect(chosen).To(BeIdenticalTo(slices.MinFunc(channels, func(a, b *route.Channel) int {
			return cmp.Or(cmp.Compare(usage[a].Load, usage[b].Load), cmp.Compare(usage[a].Turn, usage[b].Turn))
		})))
		usage[chosen] = usage[chosen].Chosen(chosen, 2*turn+1)
		usage[other] = usage[other].Chosen(other, 2*turn+2)
	}
	Expect(looks).To(BeNumerically("<=", 3*choices))
})
