package disk

import "github.com/mqesim/mqesim/internal/warm"

// Fetch is for package warm, before a write and its sync.
func (d *Disk) Fetch() { warm.Until(d, &d.files) }

// Follow is for package warm.
func (d *Disk) Follow(b *warm.Batch) {
	if warm.Slice(d.syncing); d.written != nil {
		b.Add(d.written)
	}
}

func (f *file) Fetch() { warm.Value(f) }

func (f *file) Follow(b *warm.Batch) {
	warm.Slice(f.recent[:min(cap(f.recent), 1)])
	b.Add(&f.content)
}

func (c *content) Fetch() { warm.Slice(c.pages[max(0, len(c.pages)-1):]) }

func (c *content) Follow(*warm.Batch) {
	if end := c.size % pageSize; end > 0 {
		warm.Slice(c.pages[len(c.pages)-1][end:min(end+pageSize/3, pageSize)])
	}
}
