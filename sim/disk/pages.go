package disk

const pageSize = 1 << 10

type page [pageSize]byte

// Pool is spare pages, which all disks on one goroutine may share. The zero Pool works.
type Pool struct {
	spare []*page
	slab  []page
	made  int
}

func (p *Pool) get() *page {
	if last := len(p.spare) - 1; last >= 0 {
		taken := p.spare[last]
		p.spare = p.spare[:last]
		return taken
	}
	if len(p.slab) == 0 {
		p.slab = make([]page, min(max(p.made, 8), 1024))
		p.made += len(p.slab)
	}
	taken := &p.slab[0]
	taken[0] = 0 // fresh memory that is read before it is written takes two page faults
	p.slab = p.slab[1:]
	return taken
}

// content is a file's bytes.
type content struct {
	pool  *Pool
	pages []*page
	size  int64
}

func (c *content) write(data []byte, offset int64) {
	c.size = max(c.size, offset+int64(len(data)))
	for place, within := int(uint64(offset)/pageSize), uint64(offset)%pageSize; len(data) > 0; place, within = place+1, 0 {
		if place == len(c.pages) {
			c.pages = append(c.pages, c.pool.get())
		}
		data = data[copy(c.pages[place][within:], data):]
	}
}

func (c *content) read(from int64) []byte {
	data := make([]byte, c.size-from)
	for rest := data; len(rest) > 0; {
		copied := copy(rest, c.pages[from/pageSize][from%pageSize:])
		rest, from = rest[copied:], from+int64(copied)
	}
	return data
}

func (c *content) truncate(size int64) {
	needed := (size + pageSize - 1) / pageSize
	c.pool.spare = append(c.pool.spare, c.pages[needed:]...)
	c.pages, c.size = c.pages[:needed], size
}

func (c *content) zero(s span) {
	if s.to = min(s.to, c.size); s.from < s.to {
		c.write(make([]byte, s.to-s.from), s.from)
	}
}

// span is the bytes from one offset up to another.
type span struct{ from, to int64 }
