package faults

import (
	"strconv"
	"time"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/sim/disk"
	"github.com/mqesim/mqesim/topologies"
)

// Agenda is the run's list of what is yet to happen.
type Agenda interface {
	// Hold keeps the run from ending until Release.
	Hold()
	Release()
	// Putting reports whether flows are putting now, and whether they may later.
	Putting() (now, later bool)
	// FaultEnded is called after each end of a fault, and after each instant.
	FaultEnded()
	// Strike begins a fault on an application, and returns what ends it.
	Strike(application string, machine topologies.ID, kind Kind, hits *int64) (end func())
}

// Schedule is the faults of one run.
type Schedule struct {
	// Tables are in file order.
	Tables []*Table
	// Strikes are the times at which faults began, in order.
	Strikes []Strike
	// Elsewhere, if set, strikes the queue managers, which are real processes.
	Elsewhere func(kind Kind, qmgr topologies.ID, hits *int64) (end func())

	world  *sim.World
	agenda Agenda
	alike  map[string]int
}

// Table is a fault, and what it has done so far.
type Table struct {
	*Fault
	// Fired counts its beginnings, on each thing that it acts on. Hits counts what they affected.
	Fired, Hits int64

	backups map[topologies.ID]disk.Image
}

// Strike is one beginning of a fault on one thing.
type Strike struct {
	Fault *Fault
	// Target is a place in Fault.QMgrs or Fault.Pairs.
	Target int
	At     time.Duration
	// For is how long it was to last, if Fault.For is set.
	For time.Duration
}

// Plan sets the faults to strike. Those at time 0 come before any timer that is set later.
func Plan(w *sim.World, agenda Agenda, faults []Fault) *Schedule {
	s := &Schedule{world: w, agenda: agenda, alike: map[string]int{}}
	for i := range faults {
		s.Add(&faults[i])
	}
	return s
}

// Add sets one more fault to strike. The times of a single fault count from now.
func (s *Schedule) Add(fault *Fault) {
	t, w := &Table{Fault: fault}, s.world
	s.Tables = append(s.Tables, t)
	if t.Kind == Restore {
		s.after(t.BackupAt, func() { t.backUp(w) })
	}
	// A fault with no name is known by its kind, its target and its place among those like it.
	stream := func(target string) random.Stream {
		name := t.Name + "\x00" + t.Kind.String() + "\x00" + target
		s.alike[name]++
		return random.New(w.Seed, "fault", name, strconv.Itoa(s.alike[name]))
	}
	if t.Together {
		s.plan(t, 0, t.targets(), stream("together with "+t.TargetName(w.Topology, 0)))
		return
	}
	for target := range t.targets() {
		s.plan(t, target, target+1, stream(t.TargetName(w.Topology, target)))
	}
}

func (f *Fault) targets() int { return len(f.QMgrs) + len(f.Pairs) }

// TargetName names one of the things that the fault acts on.
func (f *Fault) TargetName(t *topologies.Topology, target int) string {
	if f.Kind.OnLinks() {
		return string(t.QMgrs[f.Pairs[target][0]].Name + " and " + t.QMgrs[f.Pairs[target][1]].Name)
	}
	if f.Applications != nil {
		return f.Applications[target] + " on " + string(t.QMgrs[f.QMgrs[target]].Name)
	}
	return string(t.QMgrs[f.QMgrs[target]].Name)
}

// after does something once, and holds the run open until then.
func (s *Schedule) after(wait time.Duration, action func()) {
	c := s.world.Clock
	s.agenda.Hold()
	c.NewTimer(clock.Func(func() {
		action()
		s.agenda.Release()
	})).Set(c.Now() + wait)
}

// series is the strikes of one table on the targets from first up to end, which draw their times together.
type series struct {
	*Schedule
	table      *Table
	first, end int
	stream     random.Stream
	timer      *clock.Timer
	// overlapping counts the strikes that have yet to end, of a kind that merges them, and endAll ends those.
	overlapping int
	endAll      func()
}

func (s *Schedule) plan(t *Table, first, end int, stream random.Stream) {
	r := &series{Schedule: s, table: t, first: first, end: end, stream: stream}
	var start time.Duration
	if t.Start != nil {
		start = random.Within(&r.stream, *t.Start)
	}
	if t.Every == 0 {
		s.after(start, r.strike)
		return
	}
	if t.Poisson || t.Start == nil {
		start += r.gap()
	}
	r.timer = s.world.Clock.NewTimer(r)
	r.repeatAt(start)
}

func (r *series) gap() time.Duration {
	if r.table.Poisson {
		return r.stream.Gap(r.table.Every)
	}
	return r.table.Every
}

func (r *series) repeatAt(at time.Duration) {
	if at >= 0 && (r.table.Until == 0 || at < r.table.Until) {
		r.timer.Set(at)
	}
}

// Fire is the next time of a repeating fault.
func (r *series) Fire() {
	now, later := r.agenda.Putting()
	if now {
		r.agenda.Hold()
		r.strike()
		r.agenda.Release()
	}
	if later {
		r.repeatAt(r.world.Clock.Now() + r.gap())
	}
}

func (r *series) strike() {
	t, w := r.table, r.world
	var lasting time.Duration
	if t.For != nil {
		lasting = random.Within(&r.stream, *t.For)
	}
	ends := make([]func(), 0, r.end-r.first)
	for target := r.first; target < r.end; target++ {
		t.Fired++
		r.Strikes = append(r.Strikes, Strike{t.Fault, target, w.Clock.Now(), lasting})
		switch {
		case t.Kind.OnLinks():
			ends = append(ends, t.strikeLink(w, t.Pairs[target]))
		case t.Applications != nil:
			ends = append(ends, r.agenda.Strike(t.Applications[target], t.QMgrs[target], t.Kind, &t.Hits))
		case r.Elsewhere != nil:
			ends = append(ends, r.Elsewhere(t.Kind, t.QMgrs[target], &t.Hits))
		default:
			ends = append(ends, t.strikeNode(&w.Nodes[t.QMgrs[target]]))
		}
	}
	end := func() {
		for _, end := range ends {
			end()
		}
	}
	if t.Kind.merges() {
		end = r.merge(end)
	}
	if t.Kind.Instant() {
		r.agenda.FaultEnded()
	} else if t.For != nil {
		r.after(lasting, func() {
			end()
			r.agenda.FaultEnded()
		})
	}
}

// merge has a strike take the place of those that it overlaps, and last until all would have ended.
func (r *series) merge(end func()) (endOne func()) {
	if r.overlapping++; r.overlapping > 1 {
		r.endAll()
	}
	r.endAll = end
	return func() {
		if r.overlapping--; r.overlapping == 0 {
			r.endAll()
		}
	}
}
