package disk

import "github.com/mqesim/mqesim/internal/warm"

// Fetch is for package warm, before a write and its sync.
func (d *Disk) Fetch() { warm.Until(d, &d.files) }

// Follow is for package warm.
func (d *Disk) Follow(b *warm.Batch) {
	if d.written != nil {
		b.Add(d.written)
	}
}

func (f *file) Fetch() { warm.Until(f, &f.name) }

func (f *file) Follow(*warm.Batch) {
	if f.size%smallSize > 0 {
		rest := f.from(f.size)
		warm.Slice(rest[:min(len(rest), 320)])
	}
}
