package network

import "math/bits"

// pool keeps things for use again, so that steady traffic allocates nothing. The last in is the
// first out, as it is the likeliest to be in the processor's cache.
type pool[T any] struct{ free []*T }

func (p *pool[T]) get() *T {
	last := len(p.free) - 1
	if last < 0 {
		return new(T)
	}
	item := p.free[last]
	p.free = p.free[:last]
	return item
}

func (p *pool[T]) put(item *T) { p.free = append(p.free, item) }

// The sizes of pooled buffers, as powers of two.
const (
	smallestBuffer = 6
	largestBuffer  = 16
)

// buffers pools byte slices by capacity.
type buffers [largestBuffer + 1][][]byte

func sizeClass(size int) int { return bits.Len(uint(size-1) | (1<<smallestBuffer - 1)) }

// extend is append, for a buffer that is nil or came from the pool.
func (b *buffers) extend(buffer, data []byte) []byte {
	if size := len(buffer) + len(data); size > cap(buffer) {
		larger := b.get(size)[:len(buffer)]
		copy(larger, buffer)
		b.put(buffer)
		buffer = larger
	}
	return append(buffer, data...)
}

func (b *buffers) get(size int) []byte {
	class := sizeClass(size)
	if class > largestBuffer || len(b[class]) == 0 {
		return make([]byte, size, 1<<class)
	}
	last := len(b[class]) - 1
	buffer := b[class][last]
	b[class] = b[class][:last]
	return buffer[:size]
}

func (b *buffers) put(buffer []byte) {
	// No capacity wraps round to a class that is too large.
	if class := sizeClass(cap(buffer)); class <= largestBuffer {
		b[class] = append(b[class], buffer)
	}
}
