package spec

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/topologies"
)

// selectors are the keys that say what an expectation is about.
var selectors = []string{"flow", "queue", "qmgr", "link", "fault", "consumer"}

func (r *reader) readExpects() {
	flows := r.match.NewNames("[[flow]]", r.flowsInDoubt, len(r.Flows)+len(r.Outputs), func(i int) string { return r.FlowAt(i).Name })
	consumers := r.match.NewNames("[[consumer]]", false, len(r.Consumers), func(i int) string { return r.Consumers[i].Title })
	faults := r.match.NewNames("[[fault]]", r.faultsInDoubt, len(r.Faults), func(i int) string { return r.Faults[i].Name })
	for _, t := range r.expects {
		e := Expect{At: t.At}
		tomlfile.Read(t, "flow", &e.Flows, flows.Places)
		tomlfile.Read(t, "queue", &e.Queues, r.queues(topologies.AnyByName))
		tomlfile.Read(t, "qmgr", &e.QMgrs, r.match.IDs)
		tomlfile.Read(t, "link", &e.Links, r.match.LinkPairs)
		tomlfile.Read(t, "fault", &e.Faults, faults.Places)
		tomlfile.Read(t, "consumer", &e.Consumers, tomlfile.Then(consumers.Places, r.inUnits))
		selected := selectOne(t, &e, flows)
		r.readChecks(t, &e, selected)
		t.Close()
		if t.Flawless() && e.Limits == nil && e.Route == nil && e.DeliveredTo == "" && e.Reason == defs.OK {
			t.Reject("", errors.New("has no key to judge, such as delivered = 100 or peak_depth = \"< 50\""))
		}
		r.Expects = append(r.Expects, e)
	}
}

// selectOne returns the table's selectors, of which there should be one. With none, it selects all flows.
func selectOne(t *tomlfile.Table, e *Expect, flows *topologies.Names) []string {
	given := slices.DeleteFunc(slices.Clone(selectors), func(key string) bool { return !t.Has(key) })
	var err error
	switch {
	case len(given) == 0:
		given = selectors[:1]
		e.Flows, err = flows.Match("*")
	case len(given) > 1:
		err = errors.New("selects " + source.List(given, "and") + "; write one [[expect]] for each")
	}
	if err != nil {
		t.Reject("", err)
	}
	return given
}

func (r *reader) readChecks(t *tomlfile.Table, e *Expect, selected []string) {
	about := func(selector string, read func()) {
		t.When(selector, slices.Contains(selected, selector), "an [[expect]] that selects a "+selector, read)
	}
	about("flow", func() {
		readLimits(t, e, units.ParseCount, result.CountChecks...)
		readLimits(t, e, units.ParseDuration, result.TimeChecks...)
		tomlfile.Read(t, string(result.Route), &e.Route, r.route)
		tomlfile.Read(t, string(result.DeliveredTo), &e.DeliveredTo, tomlfile.Then(topologies.ParseAddressPattern, r.destination))
		tomlfile.Read(t, string(result.Reason), &e.Reason, tomlfile.Word[defs.Reason](defs.ReasonWords))
	})
	about("queue", func() {
		readLimits(t, e, units.ParseCount, result.PeakDepth, result.FinalDepth)
		readLimits(t, e, units.ParseCount, result.QueueEventChecks...)
		readLimits(t, e, units.ParseDuration, result.DrainTime)
	})
	about("qmgr", func() {
		readLimits(t, e, units.ParseSize, result.PeakDisk)
		readLimits(t, e, units.ParseCount, result.PeakChannels)
		readLimits(t, e, units.ParseCount, result.ChannelEventChecks...)
	})
	about("consumer", func() { readLimits(t, e, units.ParseCount, result.ConsumerChecks...) })
	about("link", func() { readLimits(t, e, units.ParseSize, result.Bytes) })
	about("fault", func() { readLimits(t, e, units.ParseCount, result.Fired, result.Hits) })
	slices.SortFunc(e.Limits, func(a, b Limit) int { return t.Place(string(a.Check)) - t.Place(string(b.Check)) })
}

func readLimits[T ~int64](t *tomlfile.Table, e *Expect, parse func(string) (T, error), checks ...result.Check) {
	parseBound := tomlfile.Quantity(func(text string) (units.Bound, error) { return units.ParseBound(text, parse) })
	for _, check := range checks {
		var bound units.Bound
		if tomlfile.Read(t, string(check), &bound, parseBound) {
			e.Limits = append(e.Limits, Limit{check, bound, t.Where(string(check))})
		}
	}
}

// inUnits keeps the consumers that have figures of their own.
func (r *reader) inUnits(places []int) ([]int, error) {
	if places = slices.DeleteFunc(places, func(place int) bool { return !r.Consumers[place].Sessions }); len(places) == 0 {
		return nil, errors.New("matches only plain consumers, which have no figures of their own; judge the flow's handled times")
	}
	return places, nil
}

func (r *reader) route(v *tomlfile.Value) ([]pattern.Pattern, error) {
	selection, err := r.match.Selection(v)
	return selection.Side, err
}

// destination checks that messages could end at an address, and gives it an owner if it has none.
func (r *reader) destination(a topologies.AddressPattern) (pattern.Pattern, error) {
	_, err := r.matchQueues(a, topologies.LocalByName)
	return a.Queue + "@" + cmp.Or(a.Owner, "*"), err
}
