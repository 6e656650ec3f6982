package ledger

import (
	"encoding/binary"
	"time"
)

// Records come in chunks, so that growing never copies them. In a long run the chunks whose messages
// have all come to an end are packed to a third. That loses nothing: a chunk is opened again if one
// of its messages should turn up once more.
const (
	chunkSize = 1 << 7
	// openChunks is how many stay open whatever they hold.
	openChunks = 2048
)

type chunk struct {
	records *[chunkSize]record // nil while it is packed
	// putAt is when each began to age, if any has an expiry or a confirm id.
	putAt *[chunkSize]time.Duration
	links *[chunkSize]link

	packed []byte
	ages   bool // packed has putAt
}

// shelf is a ledger's chunks.
type shelf struct {
	chunks []*chunk
	steps  []*step // by id
	// open are the chunks that are not packed, in the order in which tidy is to look at them.
	open []*chunk
	// The rest is memory that is used again.
	spareRecords *[chunkSize]record
	sparePutAt   *[chunkSize]time.Duration
	packing      []byte
}

// record is good until the next tidy.
func (s *shelf) record(serial Serial) *record {
	return &s.chunkOf(serial).records[uint(serial)%chunkSize]
}

func (s *shelf) putAt(serial Serial) time.Duration { return s.chunkOf(serial).putAt[serial%chunkSize] }

func (s *shelf) setPutAt(serial Serial, at time.Duration) {
	c := s.chunkOf(serial)
	if c.putAt == nil {
		c.putAt = take(&s.sparePutAt)
	}
	c.putAt[serial%chunkSize] = at
}

// chunkOf opens a message's chunk, if it is not open.
func (s *shelf) chunkOf(serial Serial) (c *chunk) {
	if c = s.chunks[uint(serial)/chunkSize]; c.records == nil {
		s.reopen(c)
	}
	return c
}

func (s *shelf) reopen(c *chunk) {
	c.records, s.open = take(&s.spareRecords), append(s.open, c)
	if c.ages {
		c.putAt = take(&s.sparePutAt)
	}
	c.unpack(s.steps)
}

func (s *shelf) addChunk() {
	s.tidy()
	c := &chunk{records: take(&s.spareRecords)}
	s.chunks, s.open = append(s.chunks, c), append(s.open, c)
}

// tidy looks at two chunks for each that is opened, so it keeps up.
func (s *shelf) tidy() {
	for looks := 0; looks < 2 && len(s.open) > openChunks; looks++ {
		c := s.open[0]
		if s.open = s.open[1:]; !c.ended() {
			s.open = append(s.open, c)
			continue
		}
		s.packing = c.pack(s.packing[:0])
		c.packed, c.ages = append(c.packed[:0], s.packing...), c.putAt != nil
		s.spareRecords, s.sparePutAt, c.records, c.putAt = c.records, c.putAt, nil, nil
	}
}

// take gives a zero value, in the spare memory if there is any.
func take[T any](spare **T) (taken *T) {
	if taken, *spare = *spare, nil; taken == nil {
		return new(T)
	}
	var zero T
	*taken = zero
	return taken
}

// ended reports whether nothing more is to be expected of any of its messages.
func (c *chunk) ended() bool {
	for i := range c.records {
		if r := &c.records[i]; r.copies == 0 && r.seen&expired == 0 && r.answer != Refused && r.answer != Withdrawn {
			return false
		}
	}
	return true
}

// marks are a record's small fields as one number.
func (r *record) marks() int64 {
	return int64(r.answer) | int64(r.seen)<<8 | int64(r.copies)<<24 | int64(r.reason)<<32 | int64(r.priority)<<40
}

// pack writes how each record differs from the one before, which is mostly by little.
func (c *chunk) pack(b []byte) []byte {
	last := &record{trail: &step{}}
	for i := range c.records {
		r := &c.records[i]
		b = binary.AppendVarint(b, int64(r.due-last.due))
		b = binary.AppendVarint(b, int64(r.stored-r.due-(last.stored-last.due)))
		b = binary.AppendVarint(b, int64(r.trail.id)-int64(last.trail.id))
		b = binary.AppendVarint(b, r.marks()^last.marks())
		if last = r; c.putAt != nil {
			b = binary.AppendVarint(b, int64(c.putAt[i]-r.due))
		}
	}
	return b
}

func (c *chunk) unpack(steps []*step) {
	rest, last := c.packed, &record{trail: &step{}}
	next := func() int64 {
		number, size := binary.Varint(rest)
		rest = rest[size:]
		return number
	}
	for i := range c.records {
		r := &c.records[i]
		r.due = last.due + time.Duration(next())
		r.stored = r.due + last.stored - last.due + time.Duration(next())
		r.trail = steps[int64(last.trail.id)+next()]
		marks := next() ^ last.marks()
		r.answer, r.seen, r.copies, r.reason = Answer(marks), sightings(marks>>8), uint8(marks>>24), Reason(marks>>32)
		r.priority = Priority(marks >> 40)
		if last = r; c.putAt != nil {
			c.putAt[i] = r.due + time.Duration(next())
		}
	}
}
