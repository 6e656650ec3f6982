package clock_test

import (
	"cmp"
	"runtime"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/mqesim/mqesim/internal/property"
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
