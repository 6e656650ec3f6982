package route

import "github.com/mqesim/mqesim/internal/collections"

// Balancer is steps 7 to 11 of the workload algorithm, for one message after another. It keeps the
// candidates in order, so that neither a choice nor a change takes much longer in a large cluster.
type Balancer struct {
	usage *Usage
	// seen counts the changes of the usage that the ranks have.
	seen   int64
	rivals rivals
	ranks  []rank
	// uses are those of the candidates' channels, and affected has the places on which a change of each bears.
	uses     []*use
	affected map[*use][]int
	// eligible are the most recent, as many as CLWLMRUC allows, and its winner is the least used.
	eligible collections.Tournament
	// recency is nil if all are eligible.
	recency *recency
}

// recency finds the next candidates to change places: the stalest that is eligible, and the freshest that is not.
type recency struct{ stalest, freshest collections.Tournament }

// rank is how a candidate stood when it was last looked at.
type rank struct {
	preference preference
	use
}

// NewBalancer chooses among the candidates of one request, which must be two or more. recent is CLWLMRUC.
func NewBalancer(candidates []Candidate, usage *Usage, recent int64) *Balancer {
	count := len(candidates)
	b := &Balancer{usage: usage, seen: -1, rivals: rivals{candidates, kinOf(candidates)}}
	b.ranks, b.uses, b.affected = make([]rank, count), make([]*use, count), make(map[*use][]int, count)
	usage.widest, b.eligible = max(usage.widest, count), collections.NewTournament(count, b.lessUsed)
	if 0 < recent && recent < int64(count) {
		staler := func(x, y int) bool { return b.fresher(y, x) }
		b.recency = &recency{collections.NewTournament(count, staler), collections.NewTournament(count, b.fresher)}
	}
	for place := range count {
		b.uses[place] = usage.of(b.rivals.instance(place).Channel)
		b.affected[b.uses[place]] = b.rivals.kin[place]
		b.seat(place, b.recency == nil || int64(place) < recent)
	}
	return b
}

func (b *Balancer) lessUsed(x, y int) bool {
	switch p, q := &b.ranks[x], &b.ranks[y]; {
	case p.preference != q.preference:
		return p.preference > q.preference
	case p.load != q.load:
		return p.load < q.load
	case p.turn != q.turn:
		return p.turn < q.turn
	}
	return x < y
}

func (b *Balancer) fresher(x, y int) bool {
	switch p, q := &b.ranks[x], &b.ranks[y]; {
	case p.preference != q.preference:
		return p.preference > q.preference
	case p.turn != q.turn:
		return p.turn > q.turn
	}
	return x < y
}

func (b *Balancer) seat(place int, eligible bool) {
	if b.eligible.Set(place, eligible); b.recency != nil {
		b.recency.stalest.Set(place, eligible)
		b.recency.freshest.Set(place, !eligible)
	}
}

// Choose gives the candidate for the next message.
func (b *Balancer) Choose() Candidate {
	b.catchUp()
	for r := b.recency; r != nil && b.fresher(r.freshest.Winner(), r.stalest.Winner()); {
		in, out := r.freshest.Winner(), r.stalest.Winner()
		b.seat(in, true)
		b.seat(out, false)
	}
	return b.rivals.candidates[b.eligible.Winner()]
}

func (b *Balancer) catchUp() {
	u := b.usage
	if b.seen < u.forgotten || u.logged()-b.seen > int64(len(b.ranks)) {
		for place := range b.ranks {
			b.weigh(place)
		}
	} else {
		for _, changed := range u.changes[b.seen-u.forgotten:] {
			for _, place := range b.affected[changed] {
				b.weigh(place)
			}
		}
	}
	b.seen = u.logged()
}

func (b *Balancer) weigh(place int) {
	now := rank{b.rivals.preference(place, b.usage.state), *b.uses[place]}
	if now != b.ranks[place] {
		b.ranks[place] = now
		b.seat(place, b.eligible.Has(place))
	}
}
