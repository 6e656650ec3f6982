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

// Follow fetches where a small record would go. A small page that it reaches is given to the file now.
func (f *file) Follow(*warm.Batch) {
	const usualRecord = 340
	for at, end := f.size, min(f.size+usualRecord, smallPart); at < end; {
		rest := f.from(at)
		warm.Slice(rest[:min(int64(len(rest)), end-at)])
		at += int64(len(rest))
	}
}
