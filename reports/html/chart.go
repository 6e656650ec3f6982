package html

import (
	"fmt"
	"html/template"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// chart is a figure on a page. Narrow, if it is set, takes the place of Wide on a small screen.
type chart struct {
	ID, Title, Note string
	Wide, Narrow    template.HTML
	Legend          []key
}

// key is one line of a legend.
type key struct{ Name, Figure, Colour, Dashes string }

// The widths of charts, and the room for the upright axis, in points.
const (
	wide, narrow, half vg.Length = 690, 280, 330
	axisRoom           vg.Length = 56
)

// pens have Okabe and Ito's colours, which colour-blind readers can tell apart, and dashes for grey paper.
var pens = []draw.LineStyle{
	pen(0x0072B2), pen(0xD55E00, 6, 2), pen(0x009E73, 2, 2), pen(0xCC79A7, 8, 2, 2, 2), pen(0xE69F00, 4, 4), pen(0x000000, 1, 3),
}

func pen(rgb uint32, dashes ...vg.Length) draw.LineStyle {
	return draw.LineStyle{Color: color.NRGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xFF}, Width: 1.4, Dashes: dashes}
}

func keyOf(place int, name, figure string) key {
	r, g, b, _ := pens[place].Color.RGBA()
	return key{name, figure, fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8), strings.Trim(fmt.Sprint(pens[place].Dashes), "[]")}
}

var lettering = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 9}

func newPlot(x, y axis) *plot.Plot {
	p := plot.New()
	for to, from := range map[*plot.Axis]axis{&p.X: x, &p.Y: y} {
		to.Label.Text, to.Min, to.Max, to.Tick.Marker, to.Padding = from.label, from.low, from.high, plot.ConstantTicks(from.ticks), 3
		to.Label.TextStyle.Font, to.Tick.Label.Font, to.Label.Padding, to.Tick.Length = lettering, lettering, 3, 3
	}
	return p
}

func addGrid(p *plot.Plot) {
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{0xD8}
	p.Add(grid)
}

// painter draws in a plot's data area, and leaves its axes as they are.
type painter func(c draw.Canvas, x, y func(float64) vg.Length)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	paint(c, x, y)
}

func addLine(p *plot.Plot, place int, points plotter.XYs) {
	line := plotter.Line{XYs: points, LineStyle: pens[place]}
	p.Add(painter(func(c draw.Canvas, _, _ func(float64) vg.Length) { line.Plot(c, p) }))
}

// inline draws a plot so that the data of all that have one width line up.
func inline(p *plot.Plot, width, height vg.Length) template.HTML {
	canvas := vgsvg.New(width, height)
	area := draw.Crop(draw.New(canvas), 0, 0, 0, -2)
	data := p.DataCanvas(area)
	const rightRoom = 18
	p.Draw(draw.Crop(area, max(axisRoom-data.Min.X, 0), min(width-rightRoom-data.Max.X, 0), 0, 0))
	var out strings.Builder
	_, _ = canvas.WriteTo(&out) // A Builder never fails.
	_, afterProlog, _ := strings.Cut(out.String(), "<svg")
	return template.HTML("<svg" + afterProlog)
}

func box(c draw.Canvas, fill color.Color, left, right, bottom, top vg.Length) {
	c.FillPolygon(fill, []vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}})
}

// draw makes the chart at both widths.
func (c *chart) draw(height vg.Length, build func(width vg.Length) *plot.Plot) {
	c.Wide, c.Narrow = inline(build(wide), wide, height), inline(build(narrow), narrow, height)
}
