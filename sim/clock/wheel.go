package clock

import (
	"math/bits"
	"time"
)

// A time is cut into digits of these widths, the least first. The fourth counts two milliseconds at a
// time, up to four seconds. It is the widest, so that most timers go straight to their last slot.
var digitBits = [...]uint8{narrowBits, narrowBits, narrowBits, wideBits, narrowBits, narrowBits, narrowBits, narrowBits, 3}

const narrowBits, wideBits = 7, 11

// slot is a place in the wheel. Each digit has a row of them, and a lower one holds earlier timers.
type slot uint16

const (
	slots = 47 * 64
	// dueSlot is never used. It stands for the list of timers that are due.
	dueSlot = slots - 1
	// wideRow is where the row of the widest digit begins.
	wideRow    slot = 3 << narrowBits
	wideRowEnd      = wideRow + 1<<wideBits
)

// digit is where in a time a digit lies, and where in the wheel its row does.
type digit struct {
	mask  uint32
	row   slot
	shift uint8
}

// digits gives the digit that each bit of a time belongs to.
var digits = func() (byBit [64]digit) {
	var d digit
	for _, width := range digitBits {
		d.mask = 1<<width - 1
		for bit := range width {
			byBit[d.shift+bit] = d
		}
		d.row, d.shift = d.row+1<<width, d.shift+width
	}
	return byBit
}()

// wheel holds each later timer in the row of the highest digit in which its time differs from
// now, in the slot of that digit. So the first occupied slot has the next.
type wheel struct {
	// due are the timers for now, the oldest first.
	due    *Timer
	dueEnd **Timer
	// occupied has a bit for each slot that has a timer, and summary one for each word of those.
	summary  uint64
	occupied [slots / 64]uint64
	// slots are lists, the newest first.
	slots [slots]*Timer
}

func (c *Clock) slotFor(at time.Duration) slot {
	d := &digits[(bits.Len64(uint64(at^c.now)|1)-1)&63]
	return d.row + slot(uint32(at>>(d.shift&63))&d.mask)
}

func (w *wheel) insert(t *Timer, s slot) {
	list := &w.slots[s]
	next := *list
	t.slot, t.next, t.link, *list = s, next, list, t
	if next != nil {
		next.link = &t.next
		return
	}
	w.occupied[s/64] |= 1 << (s % 64)
	w.summary |= 1 << (s / 64 % 64)
}

func (w *wheel) makeDue(t *Timer) {
	t.slot, t.next, t.link, *w.dueEnd, w.dueEnd = dueSlot, nil, w.dueEnd, t, &t.next
}

func (w *wheel) remove(t *Timer) {
	next, link, s := t.next, t.link, t.slot
	switch *link = next; {
	case next != nil:
		next.link = link
	case s == dueSlot:
		w.dueEnd = link
	case link == &w.slots[s]:
		w.vacate(s)
	}
}

func (w *wheel) vacate(s slot) {
	word := &w.occupied[s/64]
	if *word &^= 1 << (s % 64); *word == 0 {
		w.summary &^= 1 << (s / 64 % 64)
	}
}

// next moves to the time of the next timer, and takes it out. It is nil if none is set.
func (c *Clock) next() *Timer {
	if t := c.due; t != nil {
		c.remove(t)
		return t
	}
	if c.summary == 0 {
		return nil
	}
	word := bits.TrailingZeros64(c.summary)
	s := slot(word*64 + bits.TrailingZeros64(c.occupied[word]))
	t := c.slots[s]
	c.slots[s] = nil
	if c.vacate(s); t.next != nil {
		return c.cascade(t)
	}
	c.now = t.at
	return t
}

// cascade moves to the earliest of a slot's timers, and spreads the rest over lower rows.
func (c *Clock) cascade(newest *Timer) *Timer {
	var oldest *Timer
	earliest, count := newest, 0
	for t := newest; t != nil; count++ {
		if t.at <= earliest.at {
			earliest = t
		}
		t.next, oldest, t = oldest, t, t.next
	}
	if c.now = earliest.at; count >= crowd {
		c.warmUp(oldest, count)
	}
	for oldest != nil {
		t := oldest
		switch oldest = t.next; {
		case t == earliest:
		case t.at == c.now:
			c.makeDue(t)
		default:
			c.insert(t, c.slotFor(t.at))
		}
	}
	return earliest
}
