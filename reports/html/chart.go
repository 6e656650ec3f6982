package html

import "slices"

// chart is a figure on a page. Narrow, if it is set, takes the place of Wide on a small screen.
type chart struct {
	ID, Title, Note string
	Wide, Narrow    *plot
	Legend          []key
}

// key is one line of a legend.
type key struct {
	Name, Figure string
	Pen          pen
}

// The sizes of charts.
const (
	wide, narrow, half length = 690, 280, 330
	chartHeight        length = 170
)

// pens have Okabe and Ito's colours, which colour-blind readers can tell apart, and dashes for grey paper.
var pens = []pen{
	{"#0072b2", 1.4, ""}, {"#d55e00", 1.4, "6 2"}, {"#009e73", 1.4, "2 2"},
	{"#cc79a7", 1.4, "8 2 2 2"}, {"#e69f00", 1.4, "4 4"}, {"#000000", 1.4, "1 3"},
}

// draw makes the chart at both widths.
func (c *chart) draw(build func(width length) *plot) { c.Wide, c.Narrow = build(wide), build(narrow) }

// addLines draws each line with the pen of its place, and the first on top, over a grid.
func (p *plot) addLines(lines [][]point) {
	p.addGrid()
	for place, line := range slices.Backward(lines) {
		p.addLine(pens[place], line)
	}
}
