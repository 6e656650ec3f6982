package html

import (
	"math"
	"time"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/reports"
)

// axis has ticks at round values, which carry their unit.
type axis struct {
	label     string
	low, high float64
	ticks     []tick
	// scale, if set, is applied to each value. It has been to low and high.
	scale func(float64) float64
}

type tick struct {
	value float64
	label string
}

// share is how far along the axis a value stands, from 0 to 1.
func (a axis) share(value float64) length {
	if a.scale != nil {
		value = a.scale(value)
	}
	return length((value - a.low) / (a.high - a.low))
}

// clockSteps are the round lengths of time that are not round numbers of seconds.
var clockSteps = []time.Duration{
	15 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute,
	30 * time.Minute, time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour,
}

// roundStep is the first of 1, 2, 5, 10 and so on that is no less than a step.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= least {
			return multiple * power
		}
	}
	return 10 * power
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func stepFor(unit reports.Unit, least float64) float64 {
	if unit != reports.InMilliseconds || least <= milliseconds(10*time.Second) {
		return roundStep(least)
	}
	for _, step := range clockSteps {
		if milliseconds(step) >= least {
			return milliseconds(step)
		}
	}
	return milliseconds(units.Day) * roundStep(max(least/milliseconds(units.Day), 1))
}

// evenAxis runs from 0, with at most so many steps, each of at least finest.
func evenAxis(label string, unit reports.Unit, high, finest float64, steps int) axis {
	if high <= 0 {
		high = 1
	}
	a, step := axis{label: label, high: high}, stepFor(unit, max(high/float64(steps), finest))
	for i := 0.0; i*step <= high; i++ {
		a.ticks = append(a.ticks, tick{value: i * step, label: unit.Format(i * step)})
	}
	return a
}

// headroom keeps a line off a chart's edge.
const headroom = 1.08

func valueAxis(label string, unit reports.Unit, high, finest float64) axis {
	return evenAxis(label, unit, high*headroom, finest, 6)
}

func timeAxis(end time.Duration, width length) axis {
	return evenAxis("simulated time", reports.InMilliseconds, milliseconds(end), 0, int(width/55))
}

var decades = []time.Duration{
	10 * time.Microsecond, 100 * time.Microsecond, time.Millisecond, 10 * time.Millisecond, 100 * time.Millisecond, time.Second, 10 * time.Second,
	time.Minute, 10 * time.Minute, time.Hour, 6 * time.Hour, units.Day, 10 * units.Day, 100 * units.Day, units.MaxDuration,
}

func logTime(d time.Duration) float64 { return math.Log10(float64(max(d, decades[0]))) }

// logAxis is for values that logTime gives.
func logAxis(label string, least, most time.Duration, width length) axis {
	first, last := 0, len(decades)-1
	for decades[first+1] < least && first+2 < last {
		first++
	}
	for decades[last-1] > most && last-1 > first {
		last--
	}
	a := axis{label: label, low: logTime(decades[first]), high: logTime(decades[last])}
	for every := (last-first)/int(width/40) + 1; first <= last; first += every {
		a.ticks = append(a.ticks, tick{value: logTime(decades[first]), label: units.FormatDuration(decades[first])})
	}
	return a
}

func percentAxis(label string, high float64) axis {
	a := evenAxis(label, reports.InCounts, high*1.03, 0, 6)
	for i := range a.ticks {
		a.ticks[i].label += "%"
	}
	return a
}

// compressedAxis is even up to about the knee and logarithmic above, so it has a place for 0.
func compressedAxis(label string, knee, high float64) axis {
	scale := func(value float64) float64 { return math.Asinh(value / knee) }
	a := axis{label: label, high: scale(high) * headroom, ticks: []tick{{label: "0"}}, scale: scale}
	for value := math.Pow(10, math.Ceil(math.Log10(knee/2))); scale(value) <= a.high; value *= 10 {
		a.ticks = append(a.ticks, tick{value: value, label: reports.InCounts.Format(value)})
	}
	return a
}
