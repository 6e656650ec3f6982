package topologies

import "iter"

// Pairs yields each linked pair between two sides once, with the queue manager of side a first.
// Where either could be first, the earlier in the file is. The pairs come in no particular order,
// but always in the same one.
func (t *Topology) Pairs(a, b Side) iter.Seq[Pair] {
	from, to := t.Select(a), t.Select(b)
	return once(t.directed(from, to, func(int64) bool { return true }), from, to)
}
