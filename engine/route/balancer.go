package route

import (
	"cmp"
	"container/heap"
	"slices"
)

// Balancer is steps 7 to 11 of the workload algorithm, for one message after another. It keeps the
// candidates in order, so that a choice takes little longer in a large cluster.
type Balancer struct {
	Usage func(*Channel) Usage
	// Recent is CLWLMRUC.
	Recent int64

	preferred []Candidate
	ranks     ranks
}

// rank is a preferred candidate's place, and its usage when that was last looked at.
type rank struct {
	Usage
	place int
}

func leastUsed(a, b rank) int {
	return cmp.Or(cmp.Compare(a.Load, b.Load), cmp.Compare(a.Turn, b.Turn), cmp.Compare(a.place, b.place))
}

// ranks is a heap that keeps its size.
type ranks []rank

func (r ranks) Len() int           { return len(r) }
func (r ranks) Less(i, j int) bool { return leastUsed(r[i], r[j]) < 0 }
func (r ranks) Swap(i, j int)      { r[i], r[j] = r[j], r[i] }
func (ranks) Push(any)             {}
func (ranks) Pop() any             { return nil }

// Weigh takes in the candidates of one request. It must be called again once a channel's usage has
// changed in any other way than by being Chosen.
func (b *Balancer) Weigh(candidates []Candidate) {
	b.preferred, b.ranks = Prefer(append(b.preferred[:0], candidates...), b.Usage), b.ranks[:0]
	for place := 0; place < len(b.preferred) && len(b.preferred) > 1; place++ {
		b.ranks = append(b.ranks, b.rankOf(place))
	}
	heap.Init(&b.ranks)
}

func (b *Balancer) rankOf(place int) rank {
	return rank{b.Usage(b.preferred[place].IBM.Instance.Channel), place}
}

// Choose gives the candidate for the next message.
func (b *Balancer) Choose() Candidate {
	switch {
	case len(b.preferred) == 1:
		return b.preferred[0]
	case 0 < b.Recent && b.Recent < int64(len(b.preferred)):
		return b.chooseRecent()
	}
	// A choice only makes a channel less wanted, so the first is the best once it is up to date.
	for now := b.rankOf(b.ranks[0].place); leastUsed(now, b.ranks[0]) != 0; now = b.rankOf(b.ranks[0].place) {
		b.ranks[0] = now
		heap.Fix(&b.ranks, 0)
	}
	return b.preferred[b.ranks[0].place]
}

func (b *Balancer) chooseRecent() Candidate {
	for i := range b.ranks {
		b.ranks[i] = b.rankOf(b.ranks[i].place)
	}
	slices.SortFunc(b.ranks, func(x, y rank) int { return cmp.Or(cmp.Compare(y.Turn, x.Turn), cmp.Compare(x.place, y.place)) })
	return b.preferred[slices.MinFunc(b.ranks[:b.Recent], leastUsed).place]
}
