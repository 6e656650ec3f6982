package html

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/trace"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// Run is the page for the run command: the verdict on all the runs, and one of them in detail.
type Run struct {
	reports.Runs
	*scenarios.Recording
}

type runPage struct {
	Title, Description, Summary string
	Passed                      bool
	// Standings is set if there are several runs, of which Shown names the one that is drawn.
	Standings *table
	Shown     string

	Failures          []result.Failure
	MoreFailures      int64
	Replay, Caveats   string
	Flows, Times      *table
	Faults            *table
	Depths, Disks     *table
	Diagram           *diagram
	Traffic, Routes   *table
	Charts            []*chart
	ChartsEnd, RunEnd string
	Latency           *chart
	Sequence          *sequence
}

// Write writes the page.
func (r Run) Write(to io.Writer) error {
	run, sets := r.Run, r.SetsOf(r.Scenario)
	p := &runPage{
		Title: run.Scenario, Description: r.Scenario.Description, Passed: r.Result.Passed,
		Summary: fmt.Sprintf("Seed %d. It %s at %s of simulated time.", run.Seed, run.Ended, duration(r.History.End)),
		Replay:  reports.Running(r.Scenario.File, run.Seed, sets), Latency: latencyChart(r.History, run.Flows),
	}
	r.addVerdict(p)
	r.addFlows(p)
	p.Faults, p.Depths, p.Disks = faultTable(run), depthTable(run), diskTable(run)
	g := graphOf(r.Recording)
	p.Diagram, p.Traffic = g.diagram(), g.traffic()
	var end time.Duration
	if p.Charts, end = timeCharts(r.History); end < r.History.End {
		p.ChartsEnd, p.RunEnd = duration(end), duration(r.History.End)
	}
	if r.Story != nil {
		p.Sequence = sequenceOf(reports.Story{Story: r.Story}, r.Abridged)
		p.Sequence.Command = reports.Explaining(r.Scenario.File, run.Seed, sets, r.Story.Message)
	}
	return render(to, "run.html", p)
}

func (r Run) addVerdict(p *runPage) {
	t := &table{ID: "scenarios", Titles: []string{"Scenario", "Verdict", "Failing seeds", "Seeds passed"}, Names: 3}
	var accounts []*mqsc.Account
	p.Failures = slices.Clone(r.Run.Failures)
	for _, s := range r.Standings() {
		seeds := int64(len(s.Runs))
		t.add(!s.Passed(), s.Scenario.File, verdictWord(s.Passed()), s.FailingSeeds(), units.FormatCount(seeds-int64(len(s.Failed)))+" of "+units.FormatCount(seeds))
		if accounts = append(accounts, s.Scenario.Account()); s.Scenario == r.Scenario {
			p.Failures = append(p.Failures, s.OverSeeds...)
		}
	}
	if len(p.Failures) > mostRows {
		p.Failures, p.MoreFailures = p.Failures[:mostRows], int64(len(p.Failures)-mostRows)
	}
	if p.Caveats = reports.Caveats(mqsc.Merge(accounts...)); len(r.Result.Runs) > 1 {
		p.Standings, p.Shown = t, "The rest of this page shows one run of "+r.Run.Scenario+". "+p.Summary
		p.Summary = units.Counted(int64(len(r.Result.Runs)), "run") + "."
	}
	if len(r.Scenarios) > 1 {
		p.Title, p.Description = units.Counted(int64(len(r.Scenarios)), "scenario"), ""
	}
}

func verdictWord(passed bool) string {
	if passed {
		return "PASS"
	}
	return "FAIL"
}

func (r Run) addFlows(p *runPage) {
	flows := r.Run.Flows
	checks := slices.DeleteFunc(slices.Clone(result.CountChecks), func(check result.Check) bool {
		always := check == result.Sent || check == result.Delivered || check == result.Lost || check == result.Duplicated
		return check == result.Accepted || !always && !slices.ContainsFunc(flows, func(f result.Flow) bool { return *f.Of(check) > 0 })
	})
	p.Flows = &table{ID: "flows", Titles: []string{"Flow"}, Names: 1}
	for _, check := range checks {
		p.Flows.Titles = append(p.Flows.Titles, string(check))
	}
	p.Times = &table{ID: "times", Titles: []string{"Flow", "Until", "mean", "p50", "p99", "max"}, Names: 2}
	p.Routes = &table{ID: "routes", Titles: []string{"Flow", "Route, and the messages that it delivered"}, Names: 2}
	routesOf, failed := reports.RouteLines(r.Scenario.Topology), r.Run.FailedChecks()
	for i := range flows {
		flow, cells := &flows[i], []string{flows[i].Name}
		for _, check := range checks {
			cells = append(cells, units.FormatCount(*flow.Of(check)))
		}
		p.Flows.add(len(failed[flow.Name]) > 0, cells...)
		for place, t := range []*result.Times{flow.Latency, flow.Handled, flow.RoundTrip} {
			if t != nil {
				p.Times.add(false, flow.Name, []string{"delivered", "handled", "answered"}[place], duration(t.Mean), duration(t.P50), duration(t.P99), duration(t.Max))
			}
		}
		for _, line := range routesOf(flow) {
			p.Routes.add(false, flow.Name, line)
		}
	}
}

func faultTable(run *result.Run) *table {
	t := &table{ID: "faults", Titles: []string{"Fault", "fired", "hits"}, Names: 1}
	for _, f := range run.Faults {
		title := (&trace.Fault{Name: f.Name, Kind: f.Kind, At: f.At}).Title()
		if f.Hits == 0 {
			title += ", which tested nothing"
		}
		t.add(false, title, units.FormatCount(f.Fired), units.FormatCount(f.Hits))
	}
	return t
}

// peaksShown is how many of the deepest queues and fullest disks are listed.
const peaksShown = 6

// greatestBy sorts a copy, and leaves out what is 0 or past the most that is wanted.
func greatestBy[T any](all []T, most int, figure func(T) int64) []T {
	used := slices.DeleteFunc(slices.Clone(all), func(item T) bool { return figure(item) == 0 })
	slices.SortStableFunc(used, func(a, b T) int { return cmp.Compare(figure(b), figure(a)) })
	return used[:min(len(used), most)]
}

func depthTable(run *result.Run) *table {
	t := &table{ID: "queues", Titles: []string{"Deepest queues", "peak_depth", "final_depth", "drain_time"}, Names: 1}
	for _, q := range greatestBy(run.Queues, peaksShown, func(q result.Queue) int64 { return q.PeakDepth }) {
		drained := ""
		if q.DrainTime != nil {
			drained = duration(*q.DrainTime)
		}
		t.add(false, q.Queue, units.FormatCount(q.PeakDepth), units.FormatCount(q.FinalDepth), drained)
	}
	return t
}

func diskTable(run *result.Run) *table {
	t := &table{ID: "qmgrs", Titles: []string{"Fullest disks", "peak_disk", "peak_channels"}, Names: 1}
	for _, q := range greatestBy(run.QMgrs, peaksShown, func(q result.QMgr) int64 { return q.PeakDisk }) {
		t.add(false, q.Name, units.Size(q.PeakDisk).String(), units.FormatCount(q.PeakChannels))
	}
	return t
}
