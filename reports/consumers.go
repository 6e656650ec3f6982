package reports

import (
	"maps"
	"slices"

	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
)

func (f figures) writeConsumers() {
	for place, consumer := range f.runs[0].Consumers {
		var items []string
		for i, check := range result.ConsumerChecks {
			if count := spreadOf(f.runs, func(run *result.Run) int64 { return run.Consumers[place].Of(check) }); i == 0 || count.most > 0 {
				items = append(items, string(check)+" "+count.counts())
			}
		}
		if slices.ContainsFunc(f.runs, func(run *result.Run) bool { return run.Consumers[place].Commits+run.Consumers[place].Rollbacks > 0 }) {
			f.row("consumer", consumer.Name+": "+list(items))
		} else {
			f.row("consumer", consumer.Name+": "+list(items)+", ", Warning("so it tested nothing"))
		}
	}
}

// alertsShown bounds the rows of events. The JSON has them all.
const alertsShown = 8

// writeAlerts adds up a fleet's like events.
func (f figures) writeAlerts() {
	owners := map[string]map[string]bool{} // by fleet
	for _, run := range f.runs {
		for _, alert := range run.Alerts {
			fleet := f.fleets.queueKey("@" + alert.QMgr)
			if owners[fleet] == nil {
				owners[fleet] = map[string]bool{}
			}
			owners[fleet][alert.QMgr] = true
		}
	}
	names := map[string]string{}
	for fleet, members := range owners {
		names[fleet] = f.fleets.name(members)
	}
	counts := map[string]map[*result.Run]int64{}
	for _, run := range f.runs {
		for _, alert := range run.Alerts {
			owner := names[f.fleets.queueKey("@"+alert.QMgr)]
			what := alert.Event + " on " + alert.Object + "@" + owner
			if slices.Contains(result.ChannelEventChecks, alert.Check()) {
				what = alert.Event + " at " + owner
			}
			if counts[what] == nil {
				counts[what] = map[*result.Run]int64{}
			}
			counts[what][run] += alert.Count
		}
	}
	kinds := slices.Sorted(maps.Keys(counts))
	for _, what := range kinds[:min(len(kinds), alertsShown)] {
		f.row("events", spreadOf(f.runs, func(run *result.Run) int64 { return counts[what][run] }).counts()+" "+what)
	}
	if len(kinds) > alertsShown {
		f.row("events", "and "+units.Counted(int64(len(kinds)-alertsShown), "other kind"))
	}
}
