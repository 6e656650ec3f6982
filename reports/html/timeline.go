package html

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios/history"
	"github.com/mqesim/mqesim/scenarios/result"
)

// timeline draws the charts that share a run's time axis.
type timeline struct {
	*history.History
	end   time.Duration
	shade shading
}

// timeCharts leaves out the long, flat wait at the end of a run that stalled.
func timeCharts(h *history.History) (charts []*chart, end time.Duration) {
	t := timeline{History: h, end: h.Span}
	if len(h.Strikes) > 0 {
		t.end = max(t.end, h.Strikes[len(h.Strikes)-1].At)
	}
	if t.end = max(t.end+t.end/10, time.Millisecond); t.end > h.End/2 {
		t.end = max(h.End, time.Millisecond)
	}
	if lanes := lanesOf(h.Strikes, t.end); len(lanes) > 0 {
		t.shade, charts = darkest(lanes), append(charts, faultChart(lanes, t.end))
	}
	charts = append(charts,
		t.levels(&chart{ID: "depth", Title: "Queue depth"}, h.Depths, "messages", reports.InCounts, "queue"),
		t.levels(&chart{ID: "disk", Title: "Disk use"}, h.Disks, "journal size", reports.InBytes, "disk"))
	return slices.DeleteFunc(append(charts, t.rateCharts()...), func(c *chart) bool { return c == nil }), t.end
}

// greatest is so many of the series that are not empty, and a note if there are more.
func (t *timeline) greatest(all []*history.Series, most int, noun string) (shown []*history.Series, note string) {
	shown = greatestBy(all, len(all), func(s *history.Series) int64 { return s.Peak + s.Total })
	if len(shown) > most {
		shown, note = shown[:most], fmt.Sprintf("The %d greatest of %s are shown. ", most, units.Counted(int64(len(shown)), noun))
	}
	for i := range shown {
		shown[i] = shown[i].Until(t.end)
	}
	return shown, note
}

func (t *timeline) levels(c *chart, all []*history.Series, label string, unit reports.Unit, noun string) *chart {
	var lines [][]point
	var shown []*history.Series
	shown, c.Note = t.greatest(all, len(pens), noun)
	for place, s := range shown {
		c.Legend = append(c.Legend, key{s.Name, "peak " + unit.Format(float64(s.Peak)), pens[place]})
		lines = append(lines, t.points(s, 1))
	}
	return t.draw(c, lines, func(high float64) axis { return valueAxis(label, unit, high, 1) })
}

func (t *timeline) rateCharts() (charts []*chart) {
	const mostCharts = 4
	all := make([]*history.Series, len(t.Channels))
	for i, channel := range t.Channels {
		all[i] = &channel.Series
	}
	shown, note := t.greatest(all, mostCharts*len(pens), "channel")
	c := &chart{ID: "rate", Title: "Messages on each channel", Note: note}
	for some := range slices.Chunk(shown, len(pens)) {
		charts, c = append(charts, t.rates(c, some)), &chart{Title: "Messages on quieter channels"}
	}
	return charts
}

func (t *timeline) rates(c *chart, shown []*history.Series) *chart {
	// A rate is taken over enough messages not to flicker, and over few enough to show its course.
	const mostSteps, fewestSteps, messagesInStep = 150, 50, 20
	var lines [][]point
	for place, s := range shown {
		for len(s.Buckets) > int(min(max(shown[0].Total/messagesInStep, fewestSteps), mostSteps)) {
			s.Coarsen()
		}
		c.Legend = append(c.Legend, key{s.Name, units.Counted(s.Total, "message"), pens[place]})
		lines = append(lines, t.points(s, 1/s.Width().Seconds()))
	}
	c.Note += "Each point is the mean over " + duration(shown[0].Width()) + "."
	usual := float64(shown[0].Total) / t.end.Seconds()
	return t.draw(c, lines, func(high float64) axis {
		// The burst in which a backlog drains would flatten all else.
		if high > 8*usual {
			return compressedAxis("messages a second, log scale", usual/5, high)
		}
		return valueAxis("messages a second", reports.InCounts, high, 0)
	})
}

// points has one for each bucket, except along a flat stretch.
func (t *timeline) points(s *history.Series, scale float64) (points []point) {
	last := len(s.Buckets) - 1
	for i, bucket := range s.Buckets {
		if i == 0 || i == last || bucket != s.Buckets[i-1] || bucket != s.Buckets[i+1] {
			at := min(time.Duration(i)*s.Width()+s.Width()/2, t.end)
			points = append(points, point{x: milliseconds(at), y: float64(bucket) * scale})
		}
	}
	return points
}

// draw gives nil if there are no lines.
func (t *timeline) draw(c *chart, lines [][]point, yAxis func(high float64) axis) *chart {
	if len(lines) == 0 {
		return nil
	}
	highest := slices.MaxFunc(slices.Concat(lines...), func(a, b point) int { return cmp.Compare(a.y, b.y) })
	c.draw(func(width length) *plot {
		p := newPlot(width, chartHeight, timeAxis(t.end, width), yAxis(highest.y))
		t.shade.paint(p, p.top, p.bottom, 0.025, 0.15)
		p.addLines(lines)
		return p
	})
	return c
}

// latencyChart gives nil if nothing was delivered.
func latencyChart(h *history.History, flows []result.Flow) *chart {
	flows = slices.DeleteFunc(slices.Clone(flows), func(f result.Flow) bool { return h.Latencies[f.Name] == nil })
	c := &chart{ID: "latency", Title: "Latency", Note: "How many of the delivered messages arrived within each time."}
	if len(flows) == 0 {
		return nil
	} else if len(flows) > len(pens) {
		slices.SortStableFunc(flows, func(a, b result.Flow) int { return cmp.Compare(b.Latency.P99, a.Latency.P99) })
		c.Note += fmt.Sprintf(" The %d slowest of %d flows are shown.", len(pens), len(flows))
		flows = flows[:len(pens)]
	}
	lines := make([][]point, len(flows))
	least, most := units.MaxDuration, time.Duration(0)
	for place, flow := range flows {
		histogram, share := h.Latencies[flow.Name], 0.0
		for within, count := range histogram.Cumulative() {
			within = min(within, time.Duration(flow.Latency.Max))
			least, most = min(least, within), max(most, within)
			lines[place] = append(lines[place], point{x: logTime(within), y: share})
			share = 100 * float64(count) / float64(histogram.Count)
			lines[place] = append(lines[place], point{x: logTime(within), y: share})
		}
		c.Legend = append(c.Legend, key{flow.Name, "p50 " + duration(flow.Latency.P50) + ", p99 " + duration(flow.Latency.P99), pens[place]})
	}
	c.draw(func(width length) *plot {
		p := newPlot(width, chartHeight, logAxis("latency, on a logarithmic scale", least, most, width), percentAxis("delivered within it", 100))
		p.addLines(lines)
		return p
	})
	return c
}
