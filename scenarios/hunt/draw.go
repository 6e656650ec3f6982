package hunt

import (
	"slices"
	"strconv"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// dice makes one trial's choices.
type dice struct{ random.Stream }

func (d *dice) oneIn(n int64) bool { return d.Below(n) == 0 }

func pick[T any](d *dice, choices ...T) T { return choices[d.Below(int64(len(choices)))] }

// spread draws from low to high, as likely near one power of two as near another.
func spread[T ~int64](d *dice, low, high T) T {
	doublings := int64(0)
	for low<<(doublings+1) <= high {
		doublings++
	}
	low <<= d.Below(doublings + 1)
	return min(high, low+T(d.Below(int64(low))))
}

// draw makes the trial for a seed.
func (g *ground) draw(seed random.Seed, also []faults.Kind) *plan {
	d := &dice{random.New(seed, "hunt")}
	p := g.newPlan(seed)
	if !d.oneIn(4) {
		p.tuning = engine.Tuning{SegmentSize: pick[units.Size](d, 0, 128, 256, 512, 1024), Window: pick[units.Size](d, 0, 0, 1, 1024, 4096)}
	}
	// The first flow is dealt in turn, so that none is passed over.
	p.drawFlow(d, &g.flows[seed%random.Seed(len(g.flows))])
	for range d.Below(mostFlows) {
		p.drawFlow(d, &g.flows[d.Below(int64(len(g.flows)))])
	}
	for _, queue := range p.targetQueues() {
		if consumer, wanted := g.drawConsumer(d, queue); wanted {
			p.consumers = append(p.consumers, consumer)
		}
	}
	p.timeAdmins(func() time.Duration {
		f := pick(d, p.flows...)
		return time.Duration(d.Below(1 + int64(f.Start.High-p.opens+time.Duration(f.Count)*max(f.Every, time.Millisecond))/int64(len(g.admins))))
	})
	p.drawFaults(d, slices.Concat(g.survivable(), also))
	return p
}

// addFlow numbers a flow whose name is taken.
func (p *plan) addFlow(f flow) {
	for name, n := f.Name, 2; slices.ContainsFunc(slices.Concat(p.flows, p.outputs()), func(other flow) bool { return other.Name == f.Name }); n++ {
		f.Name = name + "-" + strconv.Itoa(n)
	}
	p.flows = append(p.flows, f)
}

func (p *plan) drawFlow(d *dice, given *flow) {
	f := p.narrow(given, trip{pick(d, given.Sources...), pick(d, given.Targets...)}, false)
	if opens := p.opening(&f); len(p.flows) == 0 && opens > 0 && !d.oneIn(4) {
		p.opens = opens
	}
	f.Count = min(f.Count, spread[int64](d, 2, mostMessages))
	f.Every = pick(d, 0, 2*time.Millisecond, 20*time.Millisecond, 200*time.Millisecond, time.Second)
	f.Poisson = f.Every > 0 && d.oneIn(2)
	f.Start = units.Exactly(p.opens + pick(d, 0, 0, 100*time.Millisecond, 3*time.Second))
	if p.madeUp {
		largest := pick[units.Size](d, 64, 256, 256, 2000, 20_000)
		f.Size = units.Range[units.Size]{Low: 0, High: min(largest, f.route.maxSize)}
	}
	p.addFlow(f)
}

func (g *ground) drawConsumer(d *dice, queue spec.QueueRef) (spec.Consumer, bool) {
	consumer, needed := g.consumerOf(queue)
	consumer.Start = units.Exactly(pick(d, 0, 0, 0, 2*time.Second))
	consumer.ServiceTime = units.Exactly(pick(d, 0, 0, time.Millisecond, 50*time.Millisecond))
	consumer.Workers = pick(d, 1, 1, 3)
	// With no consumer, nothing syncs a receiver's journal after the last message.
	return consumer, needed || g.madeUp && !d.oneIn(3)
}
