package sim

import "github.com/mqesim/mqesim/internal/warm"

// Fetch is for package warm, before an application puts.
func (n *Node) Fetch() { warm.Until(n, &n.world) }

// Follow is for package warm.
func (n *Node) Follow(b *warm.Batch) {
	if n.qm != nil {
		b.Add(n.qm.Putter())
		b.Add(n.Disk)
	}
}

func (p *process) Fetch()           { warm.Until(p, &p.postponed) }
func (*process) Follow(*warm.Batch) {}

func (t *timer) Fetch()           { warm.Value(&t.Timer) }
func (*timer) Follow(*warm.Batch) {}
