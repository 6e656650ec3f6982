package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/admin"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// Admins gives each [[admin]] table at most one failure, which tells of its first bad message.
func Admins(tables []*spec.Admin, deeds []result.Deed) (failures []result.Failure) {
	for len(deeds) > 0 {
		def := tables[deeds[0].Table]
		own := deeds[:len(def.Targets)]
		deeds = deeds[len(own):]
		bad := slices.DeleteFunc(slices.Clone(own), func(d result.Deed) bool { return complaint(def, &d) == "" })
		if len(bad) == 0 {
			continue
		}
		first := &bad[0]
		detail := fmt.Sprintf("%q at %s %s", first.Command, first.QMgr, complaint(def, first))
		if len(bad) > 1 {
			detail += fmt.Sprintf("; %s of its %s messages went wrong", units.FormatCount(int64(len(bad))), units.FormatCount(int64(len(own))))
		}
		failures = append(failures, result.Failure{Check: result.Admin, Detail: detail, Notes: adminNotes(def, first)})
	}
	return failures
}

var outcomeWords = map[result.Outcome]string{
	result.Done: "was done", result.Failed: "failed", result.NotSent: "was refused",
	result.Unanswered: "was never answered", result.Repeated: "was applied more than once", result.Astray: "was misdelivered",
}

func complaint(def *spec.Admin, d *result.Deed) string {
	if d.Outcome != def.Expect && (def.Expect != result.AnyOutcome || d.Outcome == result.Repeated) {
		words := outcomeWords[d.Outcome]
		if d.Problem != "" {
			words += ": " + d.Problem
		}
		if def.Expect != result.Done && def.Expect != result.AnyOutcome {
			words += fmt.Sprintf(", but %q was expected", def.Expect)
		}
		return words
	}
	for _, key := range slices.Sorted(maps.Keys(def.Answer)) {
		if got := d.Answer[key]; !admin.Facts(d.Answer).Agree(key, def.Answer[key]) {
			return fmt.Sprintf("was answered with %s %s, but %s was expected", key, cmp.Or(got, "unset"), cmp.Or(def.Answer[key], "none"))
		}
	}
	return ""
}

func adminNotes(def *spec.Admin, d *result.Deed) []string {
	notes := []string{fmt.Sprintf("It was sent from %s at %s (%s).", d.From, units.FormatDuration(time.Duration(d.Sent)), def.At)}
	switch {
	case d.Outcome == def.Expect:
		return append(notes, "The whole answer was: "+admin.Facts(d.Answer).String()+".")
	case d.Outcome == result.Astray:
		return append(notes, fmt.Sprintf("An alias or an external queue manager on the way takes what is addressed to %s.", d.QMgr))
	case d.From == d.QMgr && d.Outcome != result.Failed: // it needs no route
	case d.Outcome == result.Unanswered && d.Taken != nil:
		return append(notes, fmt.Sprintf("%s took it at %s, so it is the way back to %s that is missing.", d.QMgr, units.FormatDuration(time.Duration(*d.Taken)), d.From))
	case d.Outcome == result.Unanswered || d.Outcome == result.NotSent:
		return append(notes, fmt.Sprintf("It is routed like any message, so %s needs a way to %s, and back.", d.From, d.QMgr))
	case d.Outcome == result.Failed:
		return append(notes, `If that is meant, give it expect = "failed".`)
	}
	return notes
}

// purgeNotes name the admin messages that removed messages from a queue.
func (e *Evidence) purgeNotes(queue *ledger.Queue) (notes []string) {
	for _, d := range e.Run.Admin {
		if d.Purged > 0 && d.QMgr == queue.Owner && d.Object == queue.Name && len(notes) < troublesShown {
			notes = append(notes, fmt.Sprintf("%q purged %s from it at %s (%s).", d.Command, units.Counted(d.Purged, "message"), units.FormatDuration(time.Duration(*d.Taken)), d.At))
		}
	}
	return notes
}
