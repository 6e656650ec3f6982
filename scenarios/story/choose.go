package story

import (
	"slices"

	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
)

// Choice is why a message's story is told.
type Choice string

// The choices.
const (
	Named   Choice = "named"
	Failed  Choice = "failed"
	Slowest Choice = "slowest"
)

// Chooser picks the message that is most worth explaining. The zero Chooser is ready.
type Chooser struct {
	// troubled has the first message with each mix of counts, of each flow.
	troubled []ledger.Fate
	known    map[mix]bool
	slowest  map[*ledger.Flow]*ledger.Fate
}

type mix struct {
	flow   *ledger.Flow
	counts result.Counts
}

var success = result.Counts{Sent: 1, Accepted: 1, Delivered: 1}

// Note is for the ledger.
func (*Chooser) Note(*ledger.Note) {}

// Fate is for the ledger.
func (c *Chooser) Fate(fate *ledger.Fate) {
	if c.known == nil {
		c.known, c.slowest = map[mix]bool{}, map[*ledger.Flow]*ledger.Fate{}
	}
	flow := fate.Source.Flow
	if key := (mix{flow, fate.Counts}); fate.Counts != success && !c.known[key] {
		c.known[key], c.troubled = true, append(c.troubled, *fate)
	}
	if slowest := c.slowest[flow]; fate.Counts.Delivered > 0 && (slowest == nil || fate.Latency > slowest.Latency) {
		c.slowest[flow] = new(*fate)
	}
}

// Choose takes the first message behind one of the run's failures, then the first that went wrong
// as it was allowed to, and then the slowest. It reports false if the run had no message.
func (c *Chooser) Choose(run *result.Run) (fate ledger.Fate, why Choice, found bool) {
	failed := run.FailedChecks()
	blamed := func(f ledger.Fate) bool {
		return slices.ContainsFunc(failed[f.Source.Flow.Name], func(check result.Check) bool {
			count := f.Counts.Of(check)
			return count != nil && *count > 0 && *success.Of(check) == 0
		})
	}
	if place := slices.IndexFunc(c.troubled, blamed); place >= 0 {
		return c.troubled[place], Failed, true
	}
	tooSlow := func(flow *ledger.Flow) bool {
		return slices.ContainsFunc(failed[flow.Name], func(check result.Check) bool { return slices.Contains(result.TimeChecks, check) })
	}
	if slowest := c.slowestOf(tooSlow); slowest != nil {
		return *slowest, Slowest, true
	}
	if place := slices.IndexFunc(c.troubled, wentWrong); place >= 0 {
		return c.troubled[place], Failed, true
	}
	if slowest := c.slowestOf(func(*ledger.Flow) bool { return true }); slowest != nil {
		return *slowest, Slowest, true
	}
	if len(c.troubled) > 0 {
		return c.troubled[0], Failed, true
	}
	return fate, why, false
}

// wentWrong lets pass a put that was in doubt or withdrawn, and of which nothing worse is known.
func wentWrong(f ledger.Fate) bool {
	f.Counts.Sent, f.Counts.Accepted, f.Counts.InDoubt, f.Counts.Delivered = 0, 0, 0, 0
	return f.Counts != result.Counts{}
}

func (c *Chooser) slowestOf(fits func(*ledger.Flow) bool) (slowest *ledger.Fate) {
	for flow, f := range c.slowest {
		if fits(flow) && (slowest == nil || f.Latency > slowest.Latency || f.Latency == slowest.Latency && f.Serial < slowest.Serial) {
			slowest = f
		}
	}
	return slowest
}
