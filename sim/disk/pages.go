package disk

// A file begins in small pages, so that a quiet fleet's disks take little memory, and goes on in large ones.
const (
	smallSize, smallPages = 512, 6
	largeSize             = 4 << 10
	// smallPart is how much of a file is in small pages.
	smallPart = smallSize * smallPages
)

type (
	smallPage [smallSize]byte
	largePage [largeSize]byte
)

// Pool is spare memory, which all disks on one goroutine may share. The zero Pool works.
type Pool struct {
	small pages[smallPage]
	large pages[largePage]
	files []*file
}

// pages are spare ones of a size.
type pages[P smallPage | largePage] struct {
	spare []*P
	slab  []P
	made  int
}

func (p *pages[P]) get() *P {
	if last := len(p.spare) - 1; last >= 0 {
		taken := p.spare[last]
		p.spare = p.spare[:last]
		return taken
	}
	if len(p.slab) == 0 {
		p.slab = make([]P, min(max(p.made, 4), 256))
		p.made += len(p.slab)
	}
	taken := &p.slab[0]
	(*taken)[0] = 0 // fresh memory that is read before it is written takes two page faults
	p.slab = p.slab[1:]
	return taken
}

// content is a file's bytes.
type content struct {
	size  int64
	pool  *Pool
	large []*largePage
	small [smallPages]*smallPage
}

// from is the rest of the page that an offset lies in. It adds the page, if that is the next.
func (c *content) from(offset int64) []byte {
	at := uint64(offset)
	if at < smallPart {
		if c.small[at/smallSize] == nil {
			c.small[at/smallSize] = c.pool.small.get()
		}
		return c.small[at/smallSize][at%smallSize:]
	}
	if at -= smallPart; at/largeSize == uint64(len(c.large)) {
		c.large = append(c.large, c.pool.large.get())
	}
	return c.large[at/largeSize][at%largeSize:]
}

func (c *content) write(data []byte, offset int64) {
	c.size = max(c.size, offset+int64(len(data)))
	for len(data) > 0 {
		copied := copy(c.from(offset), data)
		data, offset = data[copied:], offset+int64(copied)
	}
}

func (c *content) read(offset int64) []byte {
	data := make([]byte, c.size-offset)
	for rest := data; len(rest) > 0; {
		copied := copy(rest, c.from(offset))
		rest, offset = rest[copied:], offset+int64(copied)
	}
	return data
}

func (c *content) truncate(size int64) {
	needed := (max(0, size-smallPart) + largeSize - 1) / largeSize
	c.pool.large.spare = append(c.pool.large.spare, c.large[needed:]...)
	c.large, c.size = c.large[:needed], size
	for place := (size + smallSize - 1) / smallSize; place < smallPages && c.small[place] != nil; place++ {
		c.pool.small.spare, c.small[place] = append(c.pool.small.spare, c.small[place]), nil
	}
}

func (c *content) zero(s span) {
	if s.to = min(s.to, c.size); s.from < s.to {
		c.write(make([]byte, s.to-s.from), s.from)
	}
}

// span is the bytes from one offset up to another.
type span struct{ from, to int64 }
