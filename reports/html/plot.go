package html

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// length is a distance in a plot, in points. Places are measured from the top left corner.
type length float64

func (l length) String() string { return strconv.FormatFloat(float64(l), 'f', 1, 64) }

// point is a pair of values on a plot's axes.
type point struct{ x, y float64 }

// plot is a drawing with two axes, laid out for its template.
type plot struct {
	Width, Height length
	Paths         []path
	Words         []word

	x, y axis
	// These bound the area that the values are drawn in.
	left, right, top, bottom length
}

// path is an SVG path, which is either stroked with a pen or filled.
type path struct {
	Steps string
	Pen   pen
	Fill  colour
}

type word struct {
	X, Y    length
	Text    string
	Anchor  anchor
	Upright bool
}

// anchor says which part of a word stands at its place.
type anchor string

const (
	atStart  anchor = "start"
	atMiddle anchor = "middle"
	atEnd    anchor = "end"
)

// colour is as CSS writes it.
type colour string

type pen struct {
	Colour colour
	Width  length
	Dashes string
}

var axisPen, gridPen = pen{Colour: "#000", Width: 0.5}, pen{Colour: "#d8d8d8", Width: 0.25}

const (
	// The room around the values is the same for all plots whose ticks fit it, so that they line up.
	leftRoom, rightRoom, topRoom, bottomRoom length = 56, 18, 6, 30
	axisGap, tickLength                      length = 3, 3
	digitWidth, letterHeight                 length = 5, 9
)

// newPlot draws the axes, but not one that has no ticks.
func newPlot(width, height length, x, y axis) *plot {
	p := &plot{Width: width, Height: height, x: x, y: y, left: leftRoom, right: width - rightRoom, top: topRoom, bottom: height - bottomRoom}
	for _, t := range y.ticks {
		p.left = max(p.left, 2*letterHeight+length(utf8.RuneCountInString(t.label))*digitWidth+tickLength+axisGap)
	}
	p.addLowerAxis()
	if len(y.ticks) > 0 {
		p.addUprightAxis()
	}
	return p
}

// across and down say where a value stands.
func (p *plot) across(value float64) length { return p.left + (p.right-p.left)*p.x.share(value) }
func (p *plot) down(value float64) length   { return p.bottom - (p.bottom-p.top)*p.y.share(value) }

func (p *plot) addLowerAxis() {
	y := p.bottom + axisGap
	p.stroke(axisPen, level(p.left, p.right, y))
	for _, t := range p.x.ticks {
		p.stroke(axisPen, upright(p.across(t.value), y, y+tickLength))
		p.write(p.across(t.value), y+tickLength+letterHeight, atMiddle, t.label)
	}
	p.write((p.left+p.right)/2, p.Height-3, atMiddle, p.x.label)
}

func (p *plot) addUprightAxis() {
	x := p.left - axisGap
	p.stroke(axisPen, upright(x, p.top, p.bottom))
	for _, t := range p.y.ticks {
		p.stroke(axisPen, level(x-tickLength, x, p.down(t.value)))
		p.write(x-tickLength-2, p.down(t.value)+letterHeight/3, atEnd, t.label)
	}
	p.Words = append(p.Words, word{X: letterHeight, Y: (p.top + p.bottom) / 2, Text: p.y.label, Anchor: atMiddle, Upright: true})
}

func (p *plot) addGrid() {
	for _, t := range p.y.ticks {
		p.stroke(gridPen, level(p.left, p.right, p.down(t.value)))
	}
}

func (p *plot) addLine(with pen, points []point) {
	places := make([]string, len(points))
	for i, at := range points {
		places[i] = fmt.Sprint(p.across(at.x), " ", p.down(at.y))
	}
	if len(places) > 1 {
		p.stroke(with, "M"+strings.Join(places, "L"))
	}
}

// addInterval draws a dot, on a bar from low to high.
func (p *plot) addInterval(in colour, at point, low, high float64) {
	const arm = 3.5
	x, bottom, top := p.across(at.x), p.down(low), p.down(high)
	p.stroke(pen{Colour: in, Width: 1}, upright(x, bottom, top)+level(x-arm, x+arm, bottom)+level(x-arm, x+arm, top))
	p.fill(in, fmt.Sprintf("M%v %va2 2 0 0 0 4 0a2 2 0 0 0 -4 0", x-2, p.down(at.y)))
}

func (p *plot) addBox(in colour, left, right, top, bottom length) {
	p.fill(in, level(left, right, top)+fmt.Sprintf("V%vH%vz", bottom, left))
}

func (p *plot) stroke(with pen, steps string) {
	p.Paths = append(p.Paths, path{Steps: steps, Pen: with})
}

func (p *plot) fill(in colour, steps string) { p.Paths = append(p.Paths, path{Steps: steps, Fill: in}) }

func (p *plot) write(x, y length, at anchor, text string) {
	p.Words = append(p.Words, word{X: x, Y: y, Text: text, Anchor: at})
}

// level and upright are the steps of a straight line.
func level(left, right, y length) string { return fmt.Sprintf("M%v %vH%v", left, y, right) }
func upright(x, from, to length) string  { return fmt.Sprintf("M%v %vV%v", x, from, to) }
