package route_test

import (
	"cmp"
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/property"
)

// members is a cluster's channels, with a plain account of their use beside the route.Usage.
type members struct {
	candidates   []route.Candidate
	usage        *route.Usage
	states       map[*route.Channel]route.State
	loads, turns map[*route.Channel]int
	turn, looks  int
}

func newMembers() *members {
	m := &members{states: map[*route.Channel]route.State{}, loads: map[*route.Channel]int{}, turns: map[*route.Channel]int{}}
	m.usage = route.NewUsage(func(c *route.Channel) route.State { m.looks++; return m.states[c] })
	return m
}

func (m *members) add(owner int, def defs.IBMChannel) {
	c := &route.Channel{Def: &def, Peer: defs.Name(fmt.Sprint(owner))}
	m.candidates = append(m.candidates, route.Candidate{IBM: &route.Resolution{Instance: &route.Instance{Channel: c}}})
}

func channelOf(c route.Candidate) *route.Channel { return c.IBM.Instance.Channel }

func (m *members) become(c *route.Channel, state route.State) {
	m.states[c] = state
	m.usage.Changed(c)
}

func (m *members) use(c *route.Channel) {
	m.turn++
	m.loads[c], m.turns[c] = m.loads[c]+1_000_000/c.Def.Weight, m.turn
	m.usage.Chosen(c)
}

// plainChoice takes the steps of the algorithm one by one.
func (m *members) plainChoice(candidates []route.Candidate, recent int) *route.Channel {
	var left []*route.Channel
	for _, c := range candidates {
		left = append(left, channelOf(c))
	}
	dropWorse := func(worse func(c, other *route.Channel) bool) {
		all := slices.Clone(left)
		left = slices.DeleteFunc(left, func(c *route.Channel) bool {
			return slices.ContainsFunc(all, func(other *route.Channel) bool { return worse(c, other) })
		})
	}
	dropWorse(func(c, other *route.Channel) bool { return m.states[c] > max(m.states[other], route.Running) })
	dropWorse(func(c, other *route.Channel) bool {
		return c.Peer == other.Peer && c.Def.NetworkPriority < other.Def.NetworkPriority
	})
	dropWorse(func(c, other *route.Channel) bool { return c.Def.ClusterPriority < other.Def.ClusterPriority })
	if slices.SortStableFunc(left, func(a, b *route.Channel) int { return m.turns[b] - m.turns[a] }); recent > 0 {
		left = left[:min(recent, len(left))]
	}
	return slices.MinFunc(left, func(a, b *route.Channel) int { return cmp.Or(m.loads[a]-m.loads[b], m.turns[a]-m.turns[b]) })
}

var _ = It("Balancers that share channels choose as the plain algorithm does, whatever becomes of those", func() {
	property.Check(300, func(t *rapid.T, g Gomega) {
		below := func(limit int) int { return rapid.IntRange(0, limit-1).Draw(t, "") }
		m := newMembers()
		for range 3 + below(10) {
			m.add(below(8), defs.IBMChannel{Weight: 1 + below(3), NetworkPriority: below(2), ClusterPriority: below(4) / 3})
		}
		recent, shares := below(5), [][]route.Candidate{m.candidates, m.candidates[1:], m.candidates[:2]}
		var balancers []*route.Balancer
		for _, share := range shares {
			balancers = append(balancers, route.NewBalancer(share, m.usage, int64(recent)))
		}
		for range 100 {
			switch step, c := below(9), channelOf(m.candidates[below(len(m.candidates))]); step {
			case 6:
				m.become(c, route.State(below(5)))
			case 7:
				m.states[c] = route.State(below(5))
				m.usage.AllChanged()
			case 8:
				clear(m.loads)
				m.usage.Level()
			default:
				chosen := channelOf(balancers[step%3].Choose())
				g.Expect(chosen).To(BeIdenticalTo(m.plainChoice(shares[step%3], recent)))
				m.use(chosen)
			}
		}
	})
})

var _ = DescribeTable("A balancer looks at few of 1,000 channels, though they start, fail and come back", func(recent int64) {
	m := newMembers()
	for owner := range 1000 {
		m.add(owner, defs.IBMChannel{Weight: 1 + owner%7})
	}
	balancer := route.NewBalancer(m.candidates, m.usage, recent)
	const choices = 1500
	for turn := range choices {
		m.use(channelOf(balancer.Choose()))
		if m.become(channelOf(m.candidates[turn*turn%1000]), route.State(turn%5)); turn%10 == 0 {
			m.usage.Level()
		}
	}
	Expect(m.looks).To(BeNumerically("<=", 1000+3*choices))
}, Entry("with no limit", int64(0)), Entry("under CLWLMRUC", int64(500)))
