package clock

import (
	"math/bits"
	"slices"
	"time"
)

const (
	digitBits = 6
	slots     = 1 << digitBits
	levels    = 11 // enough digits for 63 bits of nanoseconds
)

// entry is one setting of a timer. It is left where it is when the timer is moved or cancelled.
type entry struct {
	at      time.Duration
	timer   Timer
	setting uint32
}

// wheel holds each later entry on the level of the highest digit in which its time differs from
// now, in the slot of that digit. So the first slot of the lowest occupied level has the next.
type wheel struct {
	due      []entry // those for now
	dueFrom  int
	stale    int    // entries that no longer count
	levels   uint16 // a bit for each level that has an occupied slot
	occupied [levels]uint64
	spare    arrays
	slots    [levels][slots][]entry
}

func (c *Clock) counts(e entry) bool { return c.timers[e.timer].setting == e.setting }

func (c *Clock) insert(e entry) {
	if e.at == c.now {
		c.due = append(c.due, e)
		return
	}
	level := uint(bits.Len64(uint64(e.at^c.now))-1) / digitBits
	digit := uint(uint64(e.at)>>(level*digitBits&63)) % slots
	slot := &c.slots[level][digit]
	if len(*slot) == cap(*slot) {
		c.occupied[level] |= 1 << digit
		c.levels |= 1 << (level & 15)
		*slot = c.spare.enlarge(*slot)
	}
	*slot = append(*slot, e)
}

// arrays are those that no slot has, by the bits in their size, the most recent last. A slot has
// one that fits it, or each array would in turn grow to the size of the fullest slot.
type arrays [bits.UintSize + 1][][]entry

// enlarge moves entries to an array with room for more.
func (a *arrays) enlarge(full []entry) (larger []entry) {
	const least = 16
	size := max(2*len(full), least)
	if spare := &a[bits.Len(uint(size))]; len(*spare) > 0 {
		larger, *spare = (*spare)[len(*spare)-1], (*spare)[:len(*spare)-1]
	} else {
		larger = make([]entry, 0, size)
	}
	if len(full) > 0 {
		larger = append(larger, full...)
		a.put(full)
	}
	return larger
}

func (a *arrays) put(array []entry) {
	spare := &a[bits.Len(uint(cap(array)))]
	*spare = append(*spare, array[:0])
}

// vacate empties a slot. The caller puts its array among the spare ones.
func (c *Clock) vacate(level, digit int) []entry {
	entries := c.slots[level][digit]
	c.slots[level][digit] = nil
	if c.occupied[level] &^= 1 << digit; c.occupied[level] == 0 {
		c.levels &^= 1 << level
	}
	return entries
}

// next moves to the time of the next timer, and takes its entry out.
func (c *Clock) next() (Timer, bool) {
	for c.dueFrom < len(c.due) {
		e := c.due[c.dueFrom]
		if c.dueFrom++; c.dueFrom == len(c.due) {
			c.due, c.dueFrom = c.due[:0], 0
		}
		if c.counts(e) {
			return e.timer, true
		}
		c.stale--
	}
	if c.stale > 4*len(c.timers)+1024 {
		c.sweep()
	}
	for c.levels != 0 {
		level := bits.TrailingZeros16(c.levels)
		entries := c.vacate(level, bits.TrailingZeros64(c.occupied[level]))
		if len(entries) == 1 && len(c.timers) <= crowd && c.counts(entries[0]) {
			c.now = entries[0].at // There is nothing to spread, nor to warm up.
			c.spare.put(entries)
			return entries[0].timer, true
		}
		timer, found := c.cascade(entries)
		if c.spare.put(entries); found {
			return timer, true
		}
	}
	return 0, false
}

// cascade moves to the earliest of a slot's entries, and spreads the rest over lower levels.
func (c *Clock) cascade(entries []entry) (Timer, bool) {
	live, earliest := 0, 0
	for _, e := range entries {
		if entries[live] = e; c.counts(e) {
			if e.at < entries[earliest].at {
				earliest = live
			}
			live++
		}
	}
	if c.stale -= len(entries) - live; live == 0 {
		return 0, false
	}
	c.now = entries[earliest].at
	if len(c.timers) > crowd && live <= batchSize {
		c.warmUp(entries[:live])
	}
	for i, e := range entries[:live] {
		if i != earliest {
			c.insert(e)
		}
	}
	return entries[earliest].timer, true
}

// sweep drops the stale entries, so that a distant timer that is moved often takes no more room.
func (c *Clock) sweep() {
	for level := range c.slots {
		for digit := range c.slots[level] {
			if slot := &c.slots[level][digit]; len(*slot) > 0 {
				if *slot = slices.DeleteFunc(*slot, func(e entry) bool { return !c.counts(e) }); len(*slot) == 0 {
					c.spare.put(c.vacate(level, digit))
				}
			}
		}
	}
	c.stale = 0
}

const (
	// crowd is the number of timers beyond which a run's state no longer stays in the cache.
	crowd = 2000
	// coolingEvents is how many events push what another will need out of it.
	coolingEvents = 1000
	// batchSize is how many events' needs it holds at once, with room to spare.
	batchSize = 48
)

func (c *Clock) warmUp(entries []entry) {
	for _, e := range entries {
		if t := &c.timers[e.timer]; uint32(c.events)-t.setAt > coolingEvents {
			t.setAt = uint32(c.events)
			c.batch.Try(t.handler)
		}
	}
	c.batch.Run()
}
