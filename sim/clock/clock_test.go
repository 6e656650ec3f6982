package clock_test

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/property"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/sim/clock"
)

func TestClock(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "clock")
}

var _ = It("takes no more room for a distant timer that is moved at every event", func() {
	c := clock.New()
	distant, fired := c.NewTimer(clock.Func(func() { Fail("it was always moved on") })), 0
	var ticker *clock.Timer
	ticker = c.NewTimer(clock.Func(func() {
		fired++
		distant.Set(c.Now() + time.Hour)
		ticker.Set(c.Now() + 1)
	}))
	ticker.Set(0)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range 1_000_000 {
		c.Step()
	}
	runtime.ReadMemStats(&after)
	Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", 1_000_000))
	Expect(fired).To(Equal(1_000_000))
})

var _ = It("fires timers as a stably sorted list would", func() {
	type due struct {
		timer int
		at    time.Duration
	}
	property.Check(300, func(t *rapid.T, g Gomega) {
		c := clock.New()
		var fired due
		var timers [20]*clock.Timer
		for i := range timers {
			timers[i] = c.NewTimer(clock.Func(func() { fired = due{i, c.Now()} }))
		}
		var model []due
		for range 200 {
			i, action := rapid.IntRange(0, 19).Draw(t, "timer"), rapid.IntRange(0, 4).Draw(t, "action")
			if action == 0 && len(model) > 0 {
				g.Expect(c.Step()).To(BeTrue())
				g.Expect(fired).To(Equal(model[0]))
				model = model[1:]
				continue
			}
			model = slices.DeleteFunc(model, func(d due) bool { return d.timer == i })
			if action == 1 {
				timers[i].Cancel()
				continue
			}
			at := c.Now() + time.Duration(rapid.Int64Range(0, 3).Draw(t, "digit")<<rapid.IntRange(0, 50).Draw(t, "shift"))
			timers[i].Set(at)
			model = append(model, due{i, at})
			slices.SortStableFunc(model, func(a, b due) int { return cmp.Compare(a.at, b.at) })
		}
		g.Expect(c.Step()).To(Equal(len(model) > 0))
	})
})

// crowd is many timers, and a plain model of them.
type crowd struct {
	*clock.Clock
	draws  random.Stream
	timers []*clock.Timer
	model  []modelled
	sets   int64
	// fired is the timer that last did.
	fired int
}

type modelled struct {
	at         time.Duration
	order      int64
	set, fired bool
}

func newCrowd(seed random.Seed, size int) *crowd {
	c := &crowd{Clock: clock.New(), draws: random.New(seed), model: make([]modelled, size)}
	for i := range size {
		c.timers = append(c.timers, c.NewTimer(clock.Func(func() {
			c.fired, c.model[i] = i, modelled{fired: true}
			for left := c.draws.Below(4); left > 0 && c.sets < int64(4*size); left-- {
				c.meddle()
			}
		})))
	}
	return c
}

// meddle cancels or sets some timer, mostly to a time that others have, or beside one.
func (c *crowd) meddle() {
	i := c.draws.Below(int64(len(c.timers)))
	if c.draws.Below(4) == 0 {
		c.timers[i].Cancel()
		c.model[i] = modelled{}
		return
	}
	shift := c.draws.Below(6) * 9
	at := (c.Now()>>shift+time.Duration(c.draws.Below(3)))<<shift + time.Duration(c.draws.Below(3)-1)
	c.timers[i].Set(at)
	c.sets++
	c.model[i] = modelled{at: max(at, c.Now()), order: c.sets, set: true}
}

// next is the timer that should fire next, or -1.
func (c *crowd) next() int {
	first := -1
	for i, m := range c.model {
		if c.timers[i].IsSet() != m.set || c.timers[i].Fired() != m.fired {
			Fail(fmt.Sprintf("timer %d is not %+v", i, m))
		}
		if m.set && (first < 0 || cmp.Or(cmp.Compare(m.at, c.model[first].at), cmp.Compare(m.order, c.model[first].order)) < 0) {
			first = i
		}
	}
	return first
}

var _ = DescribeTable("keeps crowded timers in order, while those that fire move and cancel the rest,", func(seeds, size int) {
	for seed := range random.Seed(seeds) {
		c := newCrowd(seed, size)
		for range 3 * size {
			c.meddle()
		}
		for next := c.next(); next >= 0; next = c.next() {
			at := c.model[next].at
			if !c.Step() || c.fired != next || c.Now() != at {
				Fail(fmt.Sprintf("seed %d: timer %d fired at %d, and not %d at %d", seed, c.fired, c.Now(), next, at))
			}
		}
		Expect(c.Step()).To(BeFalse())
		Expect(c.Events()).To(BeNumerically(">", size/2))
	}
}, Entry("if there are a few", 200, 40), Entry("or so many that they are warmed", 1, 4100))
