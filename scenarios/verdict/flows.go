package verdict

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// mustBeZero are the counts that fail a run unless an expectation names them.
var mustBeZero = []result.Check{
	result.Lost, result.Duplicated, result.Corrupted, result.Misdelivered, result.Reordered,
	result.Stuck, result.DeadLettered, result.Expired, result.Refused, result.Unsent,
	result.Unreplied, result.Unreported, result.Misreported,
}

// flowCase is one flow, being judged.
type flowCase struct {
	*Evidence
	def     *spec.Flow
	account *ledger.Account
}

// judge judges the flow. In a calm network nothing could leave a put in doubt.
func (f flowCase) judge(expects []*spec.Expect, calm bool) {
	zeros := mustBeZero
	if f.def.Confirm || calm {
		zeros = append(slices.Clone(zeros), result.InDoubt)
	}
	if f.account.Unheard == f.account.Accepted { // some may have no subscriber, but a flow that has none tests nothing
		zeros = append(slices.Clone(zeros), result.Unheard)
	}
	for _, check := range zeros {
		named := slices.ContainsFunc(expects, func(e *spec.Expect) bool {
			return slices.ContainsFunc(e.Limits, func(l spec.Limit) bool { return l.Check == check })
		})
		if !named && *f.account.Of(check) != 0 {
			f.failed(check, f.share(check)+f.harm(check), f.explain(check)...)
		}
	}
	for _, expect := range expects {
		for _, limit := range expect.Limits {
			f.judgeLimit(limit)
		}
		f.judgeRoutes(expect)
		f.judgeReason(expect)
	}
}

func (f flowCase) failed(check result.Check, detail string, notes ...string) {
	f.fail(result.Failure{Check: check, Flow: f.def.Name, Detail: detail, Notes: notes})
}

func (f flowCase) share(check result.Check) string {
	count, all := *f.account.Of(check), f.account.Sent
	if check == result.Duplicated {
		return fmt.Sprintf("%s among %s of flow %q", units.Counted(count, "extra copy"), units.Counted(all, "message"), f.def.Name)
	}
	if fates := result.CountChecks[slices.Index(result.CountChecks, result.Delivered):slices.Index(result.CountChecks, result.Unreplied)]; len(f.def.Topics) > 0 && slices.Contains(fates, check) {
		return fmt.Sprintf("%s of the %s of flow %q", units.Counted(count, "copy"), units.Counted(all, "publication"), f.def.Name)
	}
	if check == result.Unsent || check == result.Sent {
		all += f.account.Unsent
	}
	return fmt.Sprintf("%s of %s of flow %q", units.FormatCount(count), units.Counted(all, "message"), f.def.Name)
}

func (f flowCase) judgeLimit(limit spec.Limit) {
	if count := f.account.Of(limit.Check); count != nil {
		if !limit.Bound.Holds(*count) {
			notes := append(f.explain(limit.Check), expectedAt(limit.At))
			f.failed(limit.Check, f.share(limit.Check)+", but "+limit.Bound.Text+" is expected"+f.harm(limit.Check), notes...)
		}
		return
	}
	place := slices.Index(result.TimeChecks, limit.Check)
	took := f.account.Time(limit.Check)
	value := timeFigure(took)
	if value.fails(limit.Bound) {
		notes := []string{expectedAt(limit.At)}
		if took == nil {
			notes = append(notes, [...]string{"No message was delivered.", "No consumer finished with a message.", "No request was answered."}[place/4])
		}
		f.failed(limit.Check, value.against(fmt.Sprintf("flow %q", f.def.Name), limit.Bound), notes...)
	}
}

func (f flowCase) judgeRoutes(expect *spec.Expect) {
	if len(expect.Route) > 0 {
		f.judgeEveryRoute(result.Route, expect, "take "+joined(expect.Route), func(p result.Path) (string, bool) {
			return "took " + joined(p.Path), slices.EqualFunc(expect.Route, p.Path, pattern.Pattern.Match)
		})
	}
	if expect.DeliveredTo != "" {
		f.judgeEveryRoute(result.DeliveredTo, expect, "arrive on "+string(expect.DeliveredTo), func(p result.Path) (string, bool) {
			return "arrived on " + p.Queue, expect.DeliveredTo.Match(p.Queue)
		})
	}
}

func (f flowCase) judgeEveryRoute(check result.Check, expect *spec.Expect, wanted string, try func(result.Path) (string, bool)) {
	var astray int64
	var first string
	for _, path := range f.account.Routes {
		if found, holds := try(path); !holds {
			if astray += path.Count; first == "" {
				first = found
			}
		}
	}
	if len(f.account.Routes) == 0 {
		f.failed(check, fmt.Sprintf("flow %q delivered no message, but its messages are expected to %s", f.def.Name, wanted), expectedAt(expect.At))
	} else if astray > 0 {
		detail := fmt.Sprintf("%s of flow %q did not %s; the first %s", units.Counted(astray, "message"), f.def.Name, wanted, first)
		f.failed(check, detail, expectedAt(expect.At))
	}
}

func joined[T ~string](path []T) string {
	names := make([]string, len(path))
	for i, name := range path {
		names[i] = string(name)
	}
	return strings.Join(names, " > ")
}

func (f flowCase) judgeReason(expect *spec.Expect) {
	if expect.Reason == defs.OK || f.account.Reasons[expect.Reason.String()] > 0 {
		return
	}
	detail := fmt.Sprintf("no message of flow %q was given the reason %s", f.def.Name, expect.Reason)
	if given := slices.Sorted(maps.Keys(f.account.Reasons)); len(given) > 0 {
		detail += ", only " + strings.Join(given, " and ")
	}
	f.failed(result.Reason, detail, expectedAt(expect.At))
}
