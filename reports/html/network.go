package html

import (
	"cmp"
	"fmt"
	"image"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mqesim/mqesim/internal/units"
)

// The measures of the diagram, in pixels.
const (
	boxWidth, boxHeight    = 150, 56
	columnPitch, rowPitch  = 180, 160
	joinedPitch            = 290
	margin, loopRoom       = 16, 110
	letterWidth, lineSpace = 7, 14
	lettersInBox           = 16
)

// diagram is a graph, laid out for its template.
type diagram struct {
	Width, Height int
	Boxes         []nodeBox
	Lines         []edgeLine
}

type nodeBox struct {
	X, Y                      int // of its centre
	Title, Name, Role, Faults string
	Fleet                     bool
}

type edgeLine struct {
	Path, Title string
	Width       int
	// Forth and Back say which ends have an arrow.
	Forth, Back, Struck bool
	Label               []labelLine
}

type labelLine struct {
	image.Point
	Text string
}

func (g *graph) diagram() *diagram {
	d := &diagram{Height: (len(g.rows)-1)*rowPitch + boxHeight + 2*margin}
	for _, row := range g.rows {
		d.Width = max(d.Width, (len(row)-1)*pitchOf(row)+columnPitch)
	}
	if d.Width += 2 * margin; slices.ContainsFunc(g.edges, func(e *edge) bool { return e.ends[0] == e.ends[1] }) {
		d.Width += 2 * loopRoom
	}
	var taken room
	for i, row := range g.rows {
		slices.SortStableFunc(row, func(a, b *node) int { return cmp.Compare(a.pull(), b.pull()) })
		for place, n := range row {
			n.x, n.y = (d.Width+(2*place+1-len(row))*pitchOf(row))/2, margin+boxHeight/2+i*rowPitch
			d.Boxes = append(d.Boxes, n.box())
			taken.areas = append(taken.areas, image.Rect(n.x-boxWidth/2, n.y-boxHeight/2, n.x+boxWidth/2, n.y+boxHeight/2))
		}
	}
	for _, e := range g.edges {
		c, _ := e.curve()
		taken.curves = append(taken.curves, c)
	}
	for _, e := range g.edges {
		d.Lines = append(d.Lines, e.line(&taken))
		if e.ends[0].row == len(g.rows) && e.ends[1].row == len(g.rows) && e.ends[0] != e.ends[1] {
			d.Height = max(d.Height, e.ends[0].y+rowPitch*2/3)
		}
	}
	return d
}

// pitchOf leaves room for a label between the nodes of a short row, if any are joined.
func pitchOf(row []*node) int {
	joined := func(n *node) bool {
		return slices.ContainsFunc(n.edges, func(e *edge) bool { return e.other(n) != n && e.other(n).row == n.row })
	}
	if len(row) < mostInRow && slices.ContainsFunc(row, joined) {
		return joinedPitch
	}
	return columnPitch
}

func (e *edge) total() int64 { return e.messages[0] + e.messages[1] }

// pull is the mean place of a node's neighbours in the row above, which keeps lines from crossing.
func (n *node) pull() int {
	sum, count := 0, 0
	for _, e := range n.edges {
		if other := e.other(n); other.row < n.row {
			sum, count = sum+other.x, count+1
		}
	}
	return sum / max(count, 1)
}

func (n *node) box() nodeBox {
	b := nodeBox{X: n.x, Y: n.y, Title: n.name, Name: shorten(n.name, lettersInBox), Role: n.role, Fleet: n.members > 1}
	if b.Faults = shorten(strings.Join(n.faults, ", "), lettersInBox+7); b.Fleet {
		b.Role = units.FormatCount(n.members) + " × " + n.role
	}
	return b
}

// curve is a cubic Bézier curve.
type curve [4]image.Point

// steps are those into which a curve is divided.
const steps = 40

// at is the point so many steps along.
func (c curve) at(t int) image.Point {
	u := steps - t
	return c[0].Mul(u * u * u).Add(c[1].Mul(3 * u * u * t)).Add(c[2].Mul(3 * u * t * t)).Add(c[3].Mul(t * t * t)).Div(steps * steps * steps)
}

func (c curve) crosses(area image.Rectangle) bool {
	for t := range steps {
		if c.at(t).In(area) {
			return true
		}
	}
	return false
}

// room is what has been drawn so far.
type room struct {
	areas  []image.Rectangle
	curves []curve
}

// curve runs from the upper or left end. It gives the arrows that stand for that way, and the way back.
func (e *edge) curve() (c curve, arrows [2]string) {
	if a, b := e.ends[0], e.ends[1]; a.y > b.y || a.y == b.y && a.x > b.x {
		e.ends, e.messages = [2]*node{b, a}, [2]int64{e.messages[1], e.messages[0]}
	}
	a, b := e.ends[0], e.ends[1]
	// Lines leave a box at points of their own, so that their arrows do not merge.
	lean := min(max((b.x-a.x)/7, -boxWidth*2/5), boxWidth*2/5)
	from, to := image.Pt(a.x+lean, a.y+boxHeight/2+2), image.Pt(b.x-lean, b.y-boxHeight/2-2)
	switch {
	case a == b:
		from, to = image.Pt(a.x+boxWidth/2+2, a.y-14), image.Pt(a.x+boxWidth/2+2, a.y+14)
		return curve{from, from.Add(image.Pt(loopRoom*2/3, -20)), to.Add(image.Pt(loopRoom*2/3, 20)), to}, [2]string{"↻", "↺"}
	case a.y == b.y && b.x-a.x == joinedPitch:
		return straight(image.Pt(a.x+boxWidth/2+2, a.y), image.Pt(b.x-boxWidth/2-2, a.y)), [2]string{"→", "←"}
	case a.y == b.y:
		from.X, to = a.x+boxWidth*2/5, image.Pt(b.x-boxWidth*2/5, from.Y)
		sag := image.Pt(0, min(30+(b.x-a.x)/12, 70))
		return curve{from, from.Add(sag), to.Add(sag), to}, [2]string{"→", "←"}
	}
	return straight(from, to), [2]string{"↓", "↑"}
}

func straight(from, to image.Point) curve {
	third := to.Sub(from).Div(3)
	return curve{from, from.Add(third), to.Sub(third), to}
}

func (e *edge) line(taken *room) edgeLine {
	c, arrows := e.curve()
	var counts []string
	for end, messages := range e.messages {
		if messages > 0 {
			counts = append(counts, arrows[end]+units.FormatCount(messages))
		}
	}
	texts := slices.DeleteFunc([]string{strings.Join(counts, " "), units.Size(e.bytes).String(), strings.Join(e.faults, ", ")}, func(text string) bool { return text == "" })
	return edgeLine{
		Path:  fmt.Sprintf("M%d %d C%d %d %d %d %d %d", c[0].X, c[0].Y, c[1].X, c[1].Y, c[2].X, c[2].Y, c[3].X, c[3].Y),
		Title: e.ends[0].name + " and " + e.ends[1].name + ": " + strings.Join(texts, "; "),
		Width: 1 + min(bits.Len64(uint64(e.total()))/6, 3), Forth: e.messages[0] > 0, Back: e.messages[1] > 0, Struck: len(e.faults) > 0,
		Label: taken.place(texts, c),
	}
}

// place finds a point on a curve at which a label covers nothing else. With none, the table has its figures.
func (r *room) place(texts []string, c curve) (label []labelLine) {
	size := image.Pt(0, len(texts)*lineSpace)
	for i := range texts {
		texts[i] = shorten(texts[i], 24)
		size.X = max(size.X, utf8.RuneCountInString(texts[i])*letterWidth)
	}
	for _, step := range []int{20, 17, 23, 14, 26, 11, 29, 8, 32} {
		centre := c.at(step)
		area := image.Rectangle{Min: centre.Sub(size.Div(2)), Max: centre.Add(size.Div(2))}
		if slices.ContainsFunc(r.areas, area.Overlaps) || slices.ContainsFunc(r.curves, func(other curve) bool { return other != c && other.crosses(area) }) {
			continue
		}
		r.areas = append(r.areas, area)
		for i, text := range texts {
			label = append(label, labelLine{image.Pt(centre.X, area.Min.Y+i*lineSpace+11), text})
		}
		break
	}
	return label
}

// traffic is the graph as a table.
func (g *graph) traffic() *table {
	t := &table{ID: "traffic", Titles: []string{"From", "To", "Messages", "Back", "Bytes, both ways"}, Names: 2}
	for _, e := range g.edges {
		busier := 0
		if e.messages[1] > e.messages[0] {
			busier = 1
		}
		t.add(false, e.ends[busier].name, e.ends[1-busier].name, units.FormatCount(e.messages[busier]), units.FormatCount(e.messages[1-busier]), units.Size(e.bytes).String())
	}
	return t
}
