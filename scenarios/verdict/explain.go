package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
)

const troublesShown = 3

// explain says where the messages behind a count were, why, and what to try.
func (f flowCase) explain(check result.Check) (notes []string) {
	if check == result.Unsent && f.account.Unsent > 0 {
		return f.explainUnsent()
	}
	troubles, others := f.worstTroubles(check)
	if check == result.Corrupted && len(troubles) == 0 && f.account.Corrupted > 0 {
		return append([]string{"What arrived is too damaged to tell which message it was, or of which flow."}, f.tamperNotes()...)
	}
	var alike map[*ledger.Trouble]int64
	if check == result.Stuck {
		troubles, alike = f.foldFleets(slices.Concat(troubles, others))
		troubles, others = worstOf(troubles)
	}
	for _, t := range troubles {
		s := subjectOf(t, len(troubles))
		if alike[t] > 0 {
			s.elsewhere = " and that queue of " + units.Counted(alike[t], "other member")
		}
		for _, note := range f.explainTrouble(check, t, s) {
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	var rest int64
	for _, t := range others {
		rest += t.Count
	}
	if rest > 0 {
		notes = append(notes, fmt.Sprintf("That leaves %s, in %s.", units.FormatCount(rest), units.Counted(int64(len(others)), "more place")))
	}
	return notes
}

// worstTroubles parts a count's few largest troubles from the others.
func (f flowCase) worstTroubles(check result.Check) (worst, others []*ledger.Trouble) {
	return worstOf(slices.Clone(f.account.Troubles[check]))
}

// foldFleets adds up what waits for one reason on a fleet's like queues, under the first of them.
// alike says how many others each stands for.
func (f flowCase) foldFleets(troubles []*ledger.Trouble) (folded []*ledger.Trouble, alike map[*ledger.Trouble]int64) {
	type key struct {
		fleet  defs.Name
		queue  string
		reason ledger.Reason
	}
	first, alike := map[key]*ledger.Trouble{}, map[*ledger.Trouble]int64{}
	for _, t := range troubles {
		owner, _ := f.Scenario.Topology.Find(defs.Name(t.Queue.Owner))
		k := key{f.Scenario.Topology.QMgrs[owner].Fleet, t.Queue.Name, t.Reason}
		if sum := first[k]; sum != nil && k.fleet != "" && t.Queue.Kind == ledger.Transit && defs.Reason(t.Reason) != defs.OK {
			sum.Count += t.Count
			alike[sum]++
		} else {
			first[k] = new(*t)
			folded = append(folded, first[k])
		}
	}
	return folded, alike
}

func worstOf(troubles []*ledger.Trouble) (worst, others []*ledger.Trouble) {
	slices.SortStableFunc(troubles, func(a, b *ledger.Trouble) int { return cmp.Compare(b.Count, a.Count) })
	shown := min(len(troubles), troublesShown)
	return troubles[:shown], troubles[shown:]
}

// subject is the words for a trouble's messages.
type subject struct{ they, were, are, elsewhere string }

func subjectOf(t *ledger.Trouble, groups int) subject {
	s := subject{they: "They", were: "were", are: "are"}
	if t.Count == 1 {
		s = subject{they: "It", were: "was", are: "is"}
	}
	if groups > 1 {
		s.they = units.FormatCount(t.Count)
	}
	return s
}

func (f flowCase) explainTrouble(check result.Check, t *ledger.Trouble, s subject) []string {
	reason := defs.Reason(t.Reason)
	switch check {
	case result.Refused:
		first := fmt.Sprintf("%s %s refused as %s, first on %s at %s.", s.they, s.were, reason, t.Source, units.FormatDuration(t.Due))
		if reason == defs.Loop && f.def.Consumer != 0 {
			return []string{first, "Consumers forward them round in a circle, or the route does."}
		}
		return append([]string{first, f.meaning(t, reason)}, f.refusalAdvice(reason)...)
	case result.Stuck:
		return f.explainStuck(t, s)
	case result.DeadLettered:
		if reason == defs.OK {
			return []string{fmt.Sprintf("%s %s put on %s.", s.they, s.were, t.Queue)}
		}
		return []string{fmt.Sprintf("%s %s on %s, as %s.", s.they, s.are, t.Queue, reason), f.meaning(t, reason)}
	case result.Expired:
		return []string{fmt.Sprintf("%s expired on %s.", s.they, t.Queue), f.expiryNote(t)}
	case result.Lost:
		return slices.Concat(f.explainLost(t, s), f.outputNotes(check), f.serviceNotes(t, defs.AtMostOnce), f.tamperNotes())
	case result.Duplicated:
		return slices.Concat(f.explainDuplicated(t, s), f.outputNotes(check), f.serviceNotes(t, defs.AtLeastOnce))
	case result.Unreplied, result.Unreported, result.Misreported, result.Unheard:
		return f.explainEcho(check, t, s)
	case result.InDoubt:
		return f.explainInDoubt(t)
	case result.Reordered:
		return append([]string{fmt.Sprintf("%s came to %s after a later message did.", s.they, t.Queue)}, append(f.blameAnywhere(t), f.clusterNotes(t)...)...)
	case result.Misdelivered:
		return []string{f.explainMisdelivered(t, s)}
	}
	return append([]string{fmt.Sprintf("%s %s changed on the way to %s.", s.they, s.were, t.Queue)}, f.tamperNotes()...)
}

// meanings says what each reason means, and what to look at.
var meanings = map[defs.Reason]string{
	defs.UnknownQueue:         "The queue manager in the address has no local queue with that name or alias.",
	defs.NoRoute:              "A queue manager on the way has no connection, or store-and-forward queue, that leads on.",
	defs.Loop:                 "The route goes round in a circle: follow its via and forward_to keys.",
	defs.Unreachable:          "The next queue manager did not answer: it is down or cut off, or has no link or free, fitting listener.",
	defs.NotPulled:            "No pull came: the addressee needs a home-server queue of that name, a way to its server, and a free channel there.",
	defs.QueueFull:            "A queue on the way is at its max_depth: raise that, or have it emptied sooner.",
	defs.TooLarge:             "A queue on the way has a smaller max_message_size.",
	defs.PutDisabled:          "A queue on the way has put_disabled set.",
	defs.NotAuthorized:        "A queue on the way does not allow the sender, or its rule turns them away.",
	defs.Scheduled:            "The queue's schedule or rule holds them back until one of its terms is met, or a trigger comes.",
	defs.DiskFull:             "A disk on the way has no room.",
	defs.ChannelStopped:       "An IBM MQ channel on the way is not running, and nothing starts it.",
	defs.NotModelled:          "They are for a model queue, or for another queue manager's alias of a topic, which is not modelled.",
	defs.BackedOut:            "A consumer failed on them, or was stopped while it had them.",
	defs.PersistentNotAllowed: "A temporary dynamic queue of IBM MQ's takes no persistent message.",
}

func (f flowCase) refusalAdvice(reason defs.Reason) []string {
	passes := reason == defs.QueueFull || reason == defs.DiskFull || reason == defs.Unreachable && len(f.Strikes) > 0
	if !passes || f.def.Retry > 0 || f.def.Programmed {
		return nil
	}
	advice := fmt.Sprintf("To wait it out, give the flow a retry (%s)", f.def.At)
	if reason == defs.Unreachable { // which only a synchronous put is told
		advice += ", or store its messages on an asynchronous queue"
	}
	return []string{advice + "."}
}

func (f flowCase) explainStuck(t *ledger.Trouble, s subject) []string {
	def, reason := f.Definition(t.Queue), defs.Reason(t.Reason)
	if t.Queue.Kind == ledger.Local && len(f.consumersOf(t.Queue, func(c *spec.Consumer) bool { return c.Sessions })) > 0 && reason != defs.OK {
		return f.explainLeft(t, s, def)
	}
	if t.Queue.Kind != ledger.Transit || reason == defs.OK {
		return append([]string{fmt.Sprintf("%s %s locked on %s, by a get or put that was never confirmed.", s.they, s.are, t.Queue)}, f.lastingFaults()...)
	}
	notes := []string{fmt.Sprintf("%s %s on %s%s (%s), held up as %s.", s.they, s.are, t.Queue, s.elsewhere, def.At, reason), f.meaning(t, reason)}
	notes = append(notes, f.blockageNotes(t)...)
	if at, found := f.stoppedChannel(); found && reason != defs.Unreachable && reason != defs.NotPulled {
		notes = append(notes, fmt.Sprintf("Under stop-channel (%s), all behind a message that is held up wait too, and are given its reason.", at))
	}
	if reason == defs.Unreachable || reason == defs.ChannelStopped || reason == defs.NotPulled || reason == defs.DiskFull {
		notes = append(notes, f.lastingFaults()...)
	}
	return notes
}

func (f flowCase) expiryNote(t *ledger.Trouble) string {
	if f.def.Expiry > 0 {
		return fmt.Sprintf("The flow's messages expire after %s (%s).", units.FormatDuration(f.def.Expiry), f.def.At)
	}
	def := f.Definition(t.Queue)
	return fmt.Sprintf("That queue's messages expire after %s (%s).", units.FormatDuration(def.Expiry), def.At)
}

func (f flowCase) explainInDoubt(t *ledger.Trouble) []string {
	notes := []string{fmt.Sprintf("The application on %s never learnt the outcome of the put due at %s.", t.Source, units.FormatDuration(t.Due))}
	if id, _ := f.Scenario.Topology.Find(defs.Name(t.Source)); f.def.Confirm && !f.Scenario.Topology.QMgrs[id].Table().Journals() {
		def := &f.Scenario.Topology.QMgrs[id].Defs
		notes = append(notes, fmt.Sprintf("%s is stored in memory (%s), so it forgets confirm ids when it restarts.", t.Source, def.StorageAt))
	}
	if f.def.Programmed {
		notes = append(notes, "Every put needs a Confirm. One that a restart cut short, and Undo then took back, must be put again.")
	}
	if !f.def.Confirm && f.def.Consumer == 0 {
		notes = append(notes, fmt.Sprintf("To settle every put, give the flow confirm = true (%s).", f.def.At))
	}
	if f.def.Confirm && len(notes) == 1 {
		forgot := f.suspects(func(s faults.Strike, qmgr *topologies.QMgr) bool {
			return s.At >= t.Due && s.Fault.Kind.Harms(qmgr.Defs.Storage)
		})
		for _, s := range forgot[:min(len(forgot), 1)] {
			notes = append(notes, f.describe(s)+", and may have forgotten whether it had the message.")
		}
	}
	return append(notes, f.lastingFaults()...)
}

func (f flowCase) explainUnsent() []string {
	if f.Run.Ended == result.Drained || f.def.Until > 0 && f.account.Refused == 0 && len(f.lastingFaults()) == 0 {
		return []string{fmt.Sprintf("The flow was behind when it reached its until (%s).", f.def.At)}
	}
	notes := []string{"The run stalled while the flow's queue manager was down, or a put was refused or unanswered."}
	return append(notes, f.lastingFaults()...)
}

// stoppedChannel finds a queue manager with the stop-channel policy.
func (f flowCase) stoppedChannel() (at source.Position, found bool) {
	for _, qmgr := range f.Scenario.Topology.QMgrs {
		if qmgr.Defs.Undeliverable == defs.StopChannel {
			return qmgr.Defs.At, true
		}
	}
	return at, false
}
