package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/trace"
)

const queuesShown = 3

// figures tells what happened in one or more runs of a scenario. What differs among them is a range.
type figures struct {
	page   *Page
	fleets *fleets
	runs   []*result.Run
}

func (f figures) write() {
	for place := range f.runs[0].Flows {
		flows := make([]*result.Flow, len(f.runs))
		for i, run := range f.runs {
			flows[i] = &run.Flows[place]
		}
		f.writeFlow(flows)
	}
	f.writeConsumers()
	f.writeAlerts()
	for place := range f.runs[0].Faults {
		f.writeFault(place)
	}
	f.writeAudit()
	f.row("deepest", f.deepest())
	f.row("ended", f.endings())
}

// row writes nothing if there is no text.
func (f figures) row(label, text string, rest ...Span) {
	if text != "" {
		f.page.Line(append([]Span{Plain("  %-9s  %s", label, text)}, rest...)...)
	}
}

func (f figures) writeFlow(flows []*result.Flow) {
	if slices.ContainsFunc(flows, func(flow *result.Flow) bool { return flow.Sent == 0 }) {
		f.row("flow", flows[0].Name+": "+counts(flows)+", ", Warning("so it tested nothing"))
	} else {
		f.row("flow", flows[0].Name+": "+counts(flows))
	}
	f.row("  latency", times(flows, func(flow *result.Flow) *result.Times { return flow.Latency }))
	f.row("  handled", times(flows, func(flow *result.Flow) *result.Times { return flow.Handled }))
	f.row("  replied", times(flows, func(flow *result.Flow) *result.Times { return flow.RoundTrip }))
	for _, route := range f.fleets.foldRoutes(flows) {
		f.row("  route", route)
	}
	f.row("  reasons", reasons(flows))
}

// counts leaves out the zeros, and accepted, which follows from the others.
func counts(flows []*result.Flow) string {
	var items []string
	for _, check := range result.CountChecks {
		count := spreadOf(flows, func(flow *result.Flow) int64 { return *flow.Of(check) })
		if check == result.Sent || check == result.Delivered || count.most > 0 && check != result.Accepted {
			items = append(items, count.counts()+" "+string(check))
		}
	}
	return list(items)
}

func times(flows []*result.Flow, of func(*result.Flow) *result.Times) string {
	flows = slices.DeleteFunc(slices.Clone(flows), func(flow *result.Flow) bool { return of(flow) == nil })
	if len(flows) == 0 {
		return ""
	}
	var items []string
	for i, name := range []string{"mean", "p50", "p99", "max"} {
		figure := spreadOf(flows, func(flow *result.Flow) int64 {
			t := of(flow)
			return int64([...]result.Milliseconds{t.Mean, t.P50, t.P99, t.Max}[i])
		})
		items = append(items, name+" "+figure.times())
	}
	return list(items)
}

func reasons(flows []*result.Flow) string {
	given := result.Reasons{}
	for _, flow := range flows {
		maps.Copy(given, flow.Reasons)
	}
	// Of messages that only waited, just those at the front were given a reason, so a count would mislead.
	cleared := !slices.ContainsFunc(flows, func(flow *result.Flow) bool { return flow.Refused+flow.Stuck+flow.DeadLettered > 0 })
	var items []string
	for _, reason := range slices.Sorted(maps.Keys(given)) {
		// A lost message may have been discarded for its reason.
		if cleared && (reason == defs.Unreachable.String() || !slices.ContainsFunc(flows, func(flow *result.Flow) bool { return flow.Lost > 0 })) {
			items = append(items, reason+" for a while")
		} else {
			items = append(items, spreadOf(flows, func(flow *result.Flow) int64 { return flow.Reasons[reason] }).counts()+" "+reason)
		}
	}
	return list(items)
}

func (f figures) writeFault(place int) {
	fault := f.runs[0].Faults[place]
	name := (&trace.Fault{Name: fault.Name, Kind: fault.Kind, At: fault.At}).Title()
	fired := spreadOf(f.runs, func(run *result.Run) int64 { return run.Faults[place].Fired })
	hits := spreadOf(f.runs, func(run *result.Run) int64 { return run.Faults[place].Hits })
	switch {
	case fired.most == 0:
		f.row("fault", name+": ", Warning("never fired"))
	case hits.most == 0:
		f.row("fault", name+": fired "+fired.counts()+", ", Warning("but hit nothing"))
	default:
		f.row("fault", name+": fired "+fired.counts()+", hits "+hits.counts())
	}
}

// deepest gives the greatest depths in any of the runs. Of a fleet's like queues it names only one.
func (f figures) deepest() string {
	peaks := map[string]result.Queue{}
	for _, run := range f.runs {
		for _, queue := range run.Queues {
			if key := f.fleets.queueKey(queue.Queue); queue.PeakDepth > peaks[key].PeakDepth {
				peaks[key] = queue
			}
		}
	}
	sorted := slices.SortedFunc(maps.Values(peaks), func(a, b result.Queue) int {
		return cmp.Or(cmp.Compare(b.PeakDepth, a.PeakDepth), strings.Compare(a.Queue, b.Queue))
	})
	var items []string
	for _, queue := range sorted[:min(len(sorted), queuesShown)] {
		items = append(items, units.FormatCount(queue.PeakDepth)+" on "+queue.Queue)
	}
	return list(items)
}

func (f figures) endings() string {
	var items []string
	for _, ending := range []result.Ending{result.Drained, result.Stalled} {
		runs := slices.DeleteFunc(slices.Clone(f.runs), func(run *result.Run) bool { return run.Ended != ending })
		if len(runs) == 0 {
			continue
		}
		at := spreadOf(runs, func(run *result.Run) int64 { return int64(run.SimSeconds * float64(time.Second)) })
		item := fmt.Sprintf("%s at %s", ending, at.times())
		if len(runs) < len(f.runs) {
			item += " (" + units.Counted(int64(len(runs)), "seed") + ")"
		}
		items = append(items, item)
	}
	return list(items)
}
