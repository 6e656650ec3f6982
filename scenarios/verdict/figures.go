package verdict

import (
	"fmt"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
)

// figure is a value and the way to write it. The zero figure is one that does not exist.
type figure struct {
	value  int64
	format func(int64) string
}

func countFigure(count int64) figure { return figure{count, units.FormatCount} }

func sizeFigure(size int64) figure {
	return figure{size, func(size int64) string { return units.Counted(size, "byte") }}
}

func timeFigure(t *result.Milliseconds) figure {
	if t == nil {
		return figure{}
	}
	return figure{int64(*t), func(t int64) string { return units.FormatDuration(time.Duration(t)) }}
}

func (f figure) fails(bound units.Bound) bool {
	return !bound.Any && (f.format == nil || !bound.Holds(f.value))
}

func (f figure) against(subject string, bound units.Bound) string {
	if f.format == nil {
		return fmt.Sprintf("there is no such figure for %s, but %s is expected", subject, bound.Text)
	}
	return fmt.Sprintf("%s for %s, but %s is expected", f.format(f.value), subject, bound.Text)
}

func expectedAt(at source.Position) string { return fmt.Sprintf("The expectation is at %s.", at) }

// figures judges the expectations on queues, queue managers, links and faults. What was never
// used has no row, and figures of 0.
type figures struct {
	*Evidence
	queues    map[string]result.Queue
	qmgrs     map[string]result.QMgr
	links     map[[2]string]result.Link
	events    map[alertKey]int64
	consumers map[string]result.Consumer
}

func byKey[K comparable, Row any](rows []Row, key func(Row) K) map[K]Row {
	keyed := make(map[K]Row, len(rows))
	for _, row := range rows {
		keyed[key(row)] = row
	}
	return keyed
}

func (f *figures) judge(expect *spec.Expect) {
	if len(expect.Flows) > 0 {
		return
	}
	if f.queues == nil {
		f.queues = byKey(f.Run.Queues, func(q result.Queue) string { return q.Queue })
		f.qmgrs = byKey(f.Run.QMgrs, func(q result.QMgr) string { return q.Name })
		f.links = byKey(f.Run.Links, func(l result.Link) [2]string { return l.Between })
	}
	for _, limit := range expect.Limits {
		judgeEach(f, limit, expect.Queues, f.ofQueue)
		judgeEach(f, limit, expect.QMgrs, f.ofQMgr)
		judgeEach(f, limit, expect.Links, f.ofLink)
		judgeEach(f, limit, expect.Faults, f.ofFault)
		judgeEach(f, limit, expect.Consumers, f.ofConsumer)
	}
}

// judgeEach judges each match on its own, and tells of the first that fails.
func judgeEach[Match any](f *figures, limit spec.Limit, matches []Match, of func(Match, result.Check) (string, figure)) {
	var detail string
	var failed int64
	for _, match := range matches {
		if subject, value := of(match, limit.Check); value.fails(limit.Bound) {
			if failed++; failed == 1 {
				detail = value.against(subject, limit.Bound)
			}
		}
	}
	if failed > 1 {
		detail += fmt.Sprintf("; %s of the %s that match fail", units.FormatCount(failed), units.FormatCount(int64(len(matches))))
	}
	if failed > 0 {
		f.fail(result.Failure{Check: limit.Check, Detail: detail, Notes: []string{expectedAt(limit.At)}})
	}
}

func (f *figures) name(id topologies.ID) string { return string(f.Scenario.Topology.QMgrs[id].Name) }

func (f *figures) ofQueue(ref spec.QueueRef, check result.Check) (string, figure) {
	name := defs.Address{Queue: ref.Name, QMgr: defs.Name(f.name(ref.Owner))}.String()
	row, used := f.queues[name]
	switch check {
	case result.PeakDepth:
		return name, countFigure(row.PeakDepth)
	case result.FinalDepth:
		return name, countFigure(row.FinalDepth)
	}
	if check != result.DrainTime {
		return name, f.alerts(check, ref.Owner, ref.Name)
	}
	if !used && f.FaultEnded {
		row.DrainTime = new(result.Milliseconds)
	}
	return name, timeFigure(row.DrainTime)
}

func (f *figures) ofQMgr(id topologies.ID, check result.Check) (string, figure) {
	name := f.name(id)
	if check == result.PeakDisk {
		return name, sizeFigure(f.qmgrs[name].PeakDisk)
	}
	if check != result.PeakChannels {
		return name, f.alerts(check, id, "")
	}
	return name, countFigure(f.qmgrs[name].PeakChannels)
}

func (f *figures) ofLink(pair topologies.Pair, _ result.Check) (string, figure) {
	a, b := f.name(pair[0]), f.name(pair[1])
	return "the link between " + a + " and " + b, sizeFigure(f.links[[2]string{a, b}].Bytes + f.links[[2]string{b, a}].Bytes)
}

func (f *figures) ofFault(place int, check result.Check) (string, figure) {
	name, row := faultName(f.Scenario, &f.Scenario.Faults[place]), f.Run.Faults[place]
	if check == result.Fired {
		return name, countFigure(row.Fired)
	}
	return name, countFigure(row.Hits)
}

type alertKey struct {
	check        result.Check
	qmgr, object string
}

// alerts counts the events on a queue, or with no name those on all of a queue manager's channels.
func (f *figures) alerts(check result.Check, owner topologies.ID, queue defs.Name) figure {
	if f.events == nil {
		f.events = map[alertKey]int64{}
		for _, a := range f.Run.Alerts {
			f.events[alertKey{a.Check(), a.QMgr, a.Object}] += a.Count
			f.events[alertKey{a.Check(), a.QMgr, ""}] += a.Count
		}
	}
	// Without an event queue there is no such figure, so a bound of 0 cannot pass for want of one.
	if own := &f.Scenario.Topology.QMgrs[owner].Defs; queue != "" && own.QueueEvents == "" || queue == "" && own.ChannelEvents == "" {
		return figure{}
	}
	return countFigure(f.events[alertKey{check, f.name(owner), string(queue)}])
}

func (f *figures) ofConsumer(place int, check result.Check) (string, figure) {
	name := f.Scenario.Consumers[place].Title
	if f.consumers == nil {
		f.consumers = byKey(f.Run.Consumers, func(c result.Consumer) string { return c.Name })
	}
	row := f.consumers[name]
	return fmt.Sprintf("consumer %q", name), countFigure(row.Of(check))
}
