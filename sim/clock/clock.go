// Package clock is the simulator's time, and the queue of all that is yet to happen.
//
// Timers fire in order of time, and then in the order in which they were set. The queue is a
// hierarchical timing wheel: setting, moving and cancelling a timer take constant time, so callers
// need not be sparing with them.
package clock

import (
	"math/bits"
	"time"
)

// Handler is what a timer calls. Use a pointer to something that exists anyway. If it is a
// warm.Target, it is warmed shortly before it is called, should it have waited long.
type Handler interface{ Fire() }

// Func makes a Handler of a function, for timers that are few.
type Func func()

// Fire calls the function.
func (f Func) Fire() { f() }

// Clock starts at time 0.
type Clock struct {
	now    time.Duration
	events int64
	digest uint64
	timers uint32 // how many were ever made
	// waiting counts the timers that are set.
	waiting int
	warmer
	wheel
}

// New returns a clock with no timers.
func New() *Clock {
	c := &Clock{}
	c.dueEnd = &c.due
	return c
}

// Now is the time since the run began.
func (c *Clock) Now() time.Duration { return c.now }

// Events is how many timers have fired.
func (c *Clock) Events() int64 { return c.events }

// Digest is a hash of every event so far, and of all that was given to Note.
func (c *Clock) Digest() uint64 { return c.digest }

// Note folds a value into the digest.
func (c *Clock) Note(value uint64) {
	c.digest = bits.RotateLeft64((c.digest^value)*0x9E3779B97F4A7C15, 29)
}

// Step moves to the next timer and fires it. It reports false if none is set.
func (c *Clock) Step() bool {
	t := c.next()
	if t == nil {
		return false
	}
	t.state = fired
	c.waiting--
	c.events++
	c.Note(uint64(c.now) + uint64(t.number)<<40)
	t.handler.Fire()
	return true
}

// Timer can be set again and again. It must not be copied.
type Timer struct {
	next *Timer
	link **Timer // what points to it, while it is set
	at   time.Duration

	handler Handler
	clock   *Clock
	number  uint32
	slot    slot
	state   timerState
	// cold says that it was set so far ahead that its handler may have left the cache by then.
	cold bool
}

type timerState uint8

const (
	stopped timerState = iota
	set
	fired
)

// NewTimer returns a timer that is not yet set.
func (c *Clock) NewTimer(handler Handler) *Timer {
	t := &Timer{}
	c.Bind(t, handler)
	return t
}

// Bind is NewTimer for a timer that is a part of its handler.
func (c *Clock) Bind(t *Timer, handler Handler) {
	c.timers++
	t.clock, t.handler, t.number = c, handler, c.timers
}

// Set makes the timer fire at the given time, or now if that has passed, and at no other.
func (t *Timer) Set(at time.Duration) {
	c := t.clock
	if t.state == set {
		c.remove(t)
	} else {
		c.waiting++
	}
	t.state, t.cold = set, at-c.now > coolingTime
	if at <= c.now {
		c.makeDue(t)
		return
	}
	t.at = at
	c.insert(t, c.slotFor(at))
}

// Cancel stops the timer, if it is set.
func (t *Timer) Cancel() {
	if t.state == set {
		t.clock.remove(t)
		t.clock.waiting--
	}
	t.state = stopped
}

// IsSet reports whether the timer is waiting to fire.
func (t *Timer) IsSet() bool { return t.state == set }

// Fired reports whether the timer has fired, and been neither set nor cancelled since.
func (t *Timer) Fired() bool { return t.state == fired }
