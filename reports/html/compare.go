package html

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/scenarios/study"
)

// strand is the cells that differ only in the factor along a chart, in the order of its values.
type strand struct {
	name  string
	cells []int
}

// strands lays the factor with the most values along the chart.
func (s Study) strands() (along study.Factor, strands []strand) {
	if len(s.Vary) == 0 {
		return study.Factor{Values: []string{s.Scenario}}, []strand{{cells: []int{0}}}
	}
	chosen := 0
	for place, factor := range s.Vary {
		if len(factor.Values) > len(s.Vary[chosen].Values) {
			chosen = place
		}
	}
	places := map[string]int{}
	for cell := range s.Cells {
		name := strings.Join(slices.Delete(s.Outline.SetsOf(cell)[len(s.Outline.Sets):], chosen, chosen+1), ", ")
		if _, known := places[name]; !known {
			places[name], strands = len(strands), append(strands, strand{name: name})
		}
		strands[places[name]].cells = append(strands[places[name]].cells, cell)
	}
	return s.Vary[chosen], strands
}

// compare draws each cell's estimate, with its interval, against what was varied.
func (s Study) compare(title string, estimates []*study.Estimate, yAxis func(high float64) axis) *chart {
	c := &chart{Title: title}
	along, strands := s.strands()
	if len(strands) > len(pens) {
		c.Note = fmt.Sprintf("The first %d of %d combinations of the other keys are drawn.", len(pens), len(strands))
		strands = strands[:len(pens)]
	}
	high := 0.0
	for _, e := range estimates {
		if e != nil {
			_, top := bounds(e)
			high = max(high, top)
		}
	}
	p := newPlot(half, chartHeight, valuesAxis(along), yAxis(high))
	p.addGrid()
	for place, st := range strands {
		if len(strands) > 1 {
			c.Legend = append(c.Legend, key{st.name, "", pens[place]})
		}
		// Strands stand a little apart, so that no interval hides another.
		addStrand(p, place, (float64(place)-float64(len(strands)-1)/2)*0.07, st, estimates)
	}
	c.Wide = p
	return c
}

// bounds are cut off at 0, which no figure is below.
func bounds(e *study.Estimate) (low, high float64) {
	if e.Low == nil {
		return e.Mean, e.Mean
	}
	return max(*e.Low, 0), *e.High
}

func valuesAxis(along study.Factor) axis {
	const lettersAcross, longest = 48, 16
	a, widest := axis{label: shorten(along.Key, lettersAcross), low: -0.5, high: float64(len(along.Values)) - 0.5}, 1
	for _, value := range along.Values {
		widest = max(widest, len([]rune(shorten(value, longest)))+2)
	}
	for place := 0; place < len(along.Values); place += (len(along.Values)*widest-1)/lettersAcross + 1 {
		a.ticks = append(a.ticks, tick{value: float64(place), label: shorten(along.Values[place], longest)})
	}
	return a
}

func addStrand(p *plot, place int, offset float64, st strand, estimates []*study.Estimate) {
	var points []point
	var drawn []*study.Estimate
	for step, cell := range st.cells {
		if e := estimates[cell]; e != nil {
			points, drawn = append(points, point{x: float64(step) + offset, y: e.Mean}), append(drawn, e)
		}
	}
	p.addLine(pens[place], points)
	for i, e := range drawn {
		low, high := bounds(e)
		p.addInterval(pens[place].Colour, points[i], low, high)
	}
}
