package html

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/scenarios/trace"
)

const slots, mostLanes = 300, 12

// shading is, for each slot of time, the share of a fault's targets that it was striking.
type shading [slots]float64

// lane is one fault over time.
type lane struct {
	title string
	shading
}

// lanesOf is in the order in which the faults first struck.
func lanesOf(strikes []faults.Strike, end time.Duration) (lanes []*lane) {
	byFault := map[*faults.Fault]*lane{}
	slotOf := func(t time.Duration) int { return int(min(float64(t)/float64(end)*slots, slots-1)) }
	// A target counts once in a slot, however often it is struck there.
	type target struct {
		fault *faults.Fault
		place int
	}
	shadedUpTo := map[target]int{}
	for _, s := range strikes {
		l, key := byFault[s.Fault], target{s.Fault, s.Target}
		if l == nil {
			l = &lane{title: trace.FaultOf(s.Fault).Title()}
			byFault[s.Fault], lanes = l, append(lanes, l)
		}
		for slot := max(slotOf(s.At), shadedUpTo[key]); slot <= slotOf(trace.EndOf(s)); slot++ {
			l.shading[slot] += 1 / float64(len(s.Fault.QMgrs)+len(s.Fault.Pairs))
			shadedUpTo[key] = slot + 1
		}
	}
	return lanes
}

func darkest(lanes []*lane) (all shading) {
	for _, l := range lanes {
		for slot, share := range l.shading {
			all[slot] = max(all[slot], share)
		}
	}
	return all
}

// paint fills a band with one box for each stretch of like slots, in a few tones from faintest to darkest.
func (s *shading) paint(p *plot, top, bottom length, faintest, darkest float64) {
	const tones = 5
	tone := func(slot int) float64 { return math.Ceil(s[slot]*tones - 1e-6) }
	edge := func(slot int) length { return p.left + (p.right-p.left)*length(slot)/slots }
	for first, end := 0, 0; first < slots; first = end {
		for end < slots && tone(end) == tone(first) {
			end++
		}
		if tone(first) > 0 {
			opacity := faintest + (darkest-faintest)*(tone(first)-1)/(tones-1)
			grey := fmt.Sprintf("%02x", uint8(255*(1-opacity)))
			p.addBox(colour("#"+grey+grey+grey), edge(first), edge(end), top, bottom)
		}
	}
}

func faultChart(lanes []*lane, end time.Duration) *chart {
	shown := slices.Clone(lanes[:min(len(lanes), mostLanes)])
	c := &chart{ID: "faults-in-time", Title: "Faults", Note: "The darker the band, the more of a fault's targets it was striking. The charts below are shaded likewise."}
	if len(shown) < len(lanes) {
		shown[mostLanes-1] = &lane{"all the others", darkest(lanes[mostLanes-1:])}
	}
	c.draw(func(width length) *plot {
		p := newPlot(width, length(27*len(shown))+topRoom+bottomRoom, timeAxis(end, width), axis{high: float64(len(shown))})
		for place, l := range shown {
			bottom := p.down(float64(len(shown)-1-place)) - 3
			p.stroke(pen{Colour: "#c0c0c0", Width: 0.5}, level(p.left, p.right, bottom-4))
			l.paint(p, bottom-8, bottom, 0.22, 0.8)
			p.write(p.left, bottom-11, atStart, shorten(l.title, int(width/6)))
		}
		return p
	})
	return c
}
