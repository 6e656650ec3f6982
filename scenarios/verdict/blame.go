package verdict

import (
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/topologies"
)

// happenings says, after a queue manager's name, what a fault did to it.
var happenings = map[faults.Kind]string{
	faults.Crash: "crashed", faults.PowerLoss: "lost power", faults.Stop: "was stopped",
	faults.DiskError: "had its syncs fail", faults.BitRot: "had its disk damaged", faults.Wipe: "was wiped",
	faults.Restore: "was restored from a backup", faults.Clock: "had its clock moved",
	faults.ExpireCertificate: "had its certificate expire", faults.RevokeCertificate: "had its certificate revoked",
}

func (e *Evidence) happening(s faults.Strike) string {
	return fmt.Sprintf("%s %s at %s", s.Fault.TargetName(e.Scenario.Topology, s.Target), happenings[s.Fault.Kind], units.FormatDuration(s.At))
}

func (e *Evidence) describe(s faults.Strike) string {
	return fmt.Sprintf("%s (%s)", e.happening(s), s.Fault.At)
}

// suspects is the first strike of each fault that fits, on a queue manager, in order of time.
func (e *Evidence) suspects(fits func(faults.Strike, *topologies.QMgr) bool) (found []faults.Strike) {
	seen := map[*faults.Fault]bool{}
	for _, s := range e.Strikes {
		if strikesQMgr(s.Fault) && !seen[s.Fault] && fits(s, &e.Scenario.Topology.QMgrs[s.Fault.QMgrs[s.Target]]) {
			seen[s.Fault], found = true, append(found, s)
		}
	}
	return found
}

// takers are the faults that could have taken a trouble's first message from its last queue.
func (f flowCase) takers(t *ledger.Trouble) []faults.Strike {
	storage := f.Definition(t.Queue).Storage
	if f.fleetingNote(t) != "" {
		storage = defs.Memory
	}
	return f.suspects(func(s faults.Strike, qmgr *topologies.QMgr) bool {
		// These two end the process some time after they begin.
		slow := s.Fault.Kind == faults.DiskError || s.Fault.Kind == faults.Stop
		inTime := s.At >= t.Stored || slow && (s.Fault.For == nil || s.At+s.For >= t.Stored)
		return string(qmgr.Name) == t.Queue.Owner && inTime && s.Fault.Kind.Harms(storage)
	})
}

// forgetters are the faults that could have made a queue manager on the first message's way forget it.
func (f flowCase) forgetters(t *ledger.Trouble) []faults.Strike {
	return f.suspects(func(s faults.Strike, qmgr *topologies.QMgr) bool {
		storage, _ := weakestStorage(&qmgr.Defs)
		return s.At >= t.Due && s.Fault.Kind.Harms(storage) && slices.Contains(t.Path, string(qmgr.Name))
	})
}

// harm goes on from a failure's detail, with the faults that changed synced bytes and may be behind
// it. It names no file, since the JSON must not depend on how one was named.
func (f flowCase) harm(check result.Check) (text string) {
	if check != result.Lost && check != result.Duplicated && check != result.Reordered {
		return ""
	}
	troubles, _ := f.worstTroubles(check)
	var named []*faults.Fault
	for _, t := range troubles {
		var strikes []faults.Strike
		if check == result.Lost && t.Queue != nil {
			strikes = f.takers(t)
		}
		if len(strikes) == 0 {
			strikes = f.forgetters(t)
		}
		for _, s := range strikes {
			if s.Fault.Kind.Destroys() && !slices.Contains(named, s.Fault) && len(named) < troublesShown {
				named = append(named, s.Fault)
				text += fmt.Sprintf("; %s, by %s", f.happening(s), faultName(f.Scenario, s.Fault))
			}
		}
	}
	return text
}

func (f flowCase) explainLost(t *ledger.Trouble, s subject) []string {
	if t.Queue == nil && f.def.Consumer != 0 {
		return []string{fmt.Sprintf("%s %s never put.", s.they, s.were)}
	}
	if notes := f.explainUncopied(t, s); notes != nil {
		return notes
	}
	if t.Queue == nil {
		return []string{fmt.Sprintf("%s %s accepted, but never stored.", s.they, s.were)}
	}
	if notes := f.purgeNotes(t.Queue); notes != nil {
		return append([]string{fmt.Sprintf("%s %s last seen on %s.", s.they, s.were, t.Queue)}, notes...)
	}
	takers := f.takers(t)
	if notes := f.explainFast(t, s, len(takers) > 0); notes != nil {
		return notes
	}
	if len(takers) == 0 {
		notes := f.programNotes(t.Queue, "A message that it confirms, and never passes to Act, is lost.")
		return slices.Concat([]string{fmt.Sprintf("%s %s last seen on %s.", s.they, s.were, t.Queue)}, notes, f.otherCauses(t))
	}
	strike, def := takers[0], f.Definition(t.Queue)
	notes := []string{fmt.Sprintf("%s %s on %s when %s.", s.they, s.were, t.Queue, f.describe(strike))}
	if t.Count > 1 && strike.Fault.Every > 0 {
		notes[0] = fmt.Sprintf("%s %s last on %s; the first was there when %s.", s.they, s.were, t.Queue, f.describe(strike))
	}
	switch {
	case strike.Fault.Kind.Destroys():
		notes = append(notes, f.damageNotes(t.Queue)...)
	case f.fleetingNote(t) != "":
		notes = append(notes, f.fleetingNote(t))
	default:
		notes = append(notes, storageNote("That queue", def.Storage, def.StorageAt.String()))
	}
	if later := slices.IndexFunc(takers[1:], func(s faults.Strike) bool { return s.Fault.Kind.Destroys() }); later >= 0 {
		notes = append(notes, fmt.Sprintf("After that, %s.", f.describe(takers[1+later])))
	}
	return notes
}

func storageNote(what string, storage defs.Storage, at string) string {
	if storage == defs.Memory {
		return fmt.Sprintf("%s is stored in memory (%s).", what, at)
	}
	return fmt.Sprintf("%s is on reduced-disk storage (%s), which does not wait for a sync.", what, at)
}

func (f flowCase) damageNotes(queue *ledger.Queue) []string {
	for _, d := range f.Damage {
		if string(f.Scenario.Topology.QMgrs[d.QMgr].Name) == queue.Owner {
			return []string{fmt.Sprintf("At %s recovery could not read %s of its journal.", units.FormatDuration(d.FoundAt), units.Counted(int64(d.Size), "byte"))}
		}
	}
	return nil
}

// otherCauses is for messages that no fault took from their queue.
func (f flowCase) otherCauses(t *ledger.Trouble) (notes []string) {
	for _, c := range f.Scenario.Consumers {
		for _, ref := range c.Queues {
			if !c.Confirm && string(ref.Name) == t.Queue.Name && string(f.Scenario.Topology.QMgrs[ref.Owner].Name) == t.Queue.Owner {
				notes = append(notes, fmt.Sprintf("Its consumer does not confirm (%s), so a restart loses what is being handed over.", c.At))
			}
		}
	}
	if place := slices.IndexFunc(f.Strikes, func(s faults.Strike) bool { return s.Fault.Kind == faults.Clock }); place >= 0 {
		if f.def.Expiry > 0 || t.Queue.Expiry > 0 {
			notes = append(notes, fmt.Sprintf("%s, which can make messages expire before their time.", f.describe(f.Strikes[place])))
		}
	}
	return append(notes, f.blameAnywhere(t)...)
}

func (f flowCase) explainDuplicated(t *ledger.Trouble, s subject) []string {
	if t.Reason != 0 {
		return []string{fmt.Sprintf("%s came to %s, although the put was refused as %s.", s.they, t.Queue, defs.Reason(t.Reason))}
	}
	notes := f.programNotes(t.Queue, "If it acts and is stopped before its Confirm is safe, an Undo hands it the message again.")
	if f.def.Programmed {
		notes = append(notes, fmt.Sprintf("A key that is put again after its Confirm (%s) is sent again.", f.def.At))
	}
	return slices.Concat([]string{fmt.Sprintf("%s came to %s.", s.they, t.Queue)}, notes, f.blameAnywhere(t))
}

// programNotes names a program that got messages from a queue, and the first fault that killed it.
func (f flowCase) programNotes(queue *ledger.Queue, hazard string) []string {
	if queue == nil || queue.Reader == "" {
		return nil
	}
	notes := []string{fmt.Sprintf("That queue is read by %s.", queue.Reader), hazard}
	kills := f.suspects(func(s faults.Strike, qmgr *topologies.QMgr) bool {
		return string(qmgr.Name) == queue.Owner && s.Fault.Kind.Harms(defs.Memory) && s.Fault.Kind != faults.BitRot
	})
	if len(kills) > 0 {
		notes = append(notes, f.describe(kills[0])+".")
	}
	return notes
}

// blameAnywhere names the first fault, on the first message's way, that made a queue manager forget.
func (f flowCase) blameAnywhere(t *ledger.Trouble) []string {
	strikes := f.forgetters(t)
	if len(strikes) == 0 {
		return nil
	}
	s := strikes[0]
	notes := []string{f.describe(s) + ", and forgot what it had passed on."}
	if !s.Fault.Kind.Destroys() {
		storage, at := weakestStorage(&f.Scenario.Topology.QMgrs[s.Fault.QMgrs[s.Target]].Defs)
		notes = append(notes, storageNote("What it holds", storage, at))
	}
	return notes
}

func weakestStorage(qmgr *defs.QMgr) (storage defs.Storage, at string) {
	storage, at = qmgr.Storage, qmgr.StorageAt.String()
	for i := range qmgr.Queues {
		if queue := &qmgr.Queues[i]; storage == defs.Disk && queue.Storage == defs.ReducedDisk {
			storage, at = queue.Storage, queue.StorageAt.String()
		}
	}
	return storage, at
}

// lastingFaults names the faults that have no end, and keep something from working.
func (e *Evidence) lastingFaults() (notes []string) {
	seen := map[*faults.Fault]bool{}
	for _, s := range e.Strikes {
		if kind := s.Fault.Kind; s.Fault.For == nil && !kind.Instant() && kind != faults.Clock && !seen[s.Fault] && len(notes) < troublesShown {
			seen[s.Fault] = true
			notes = append(notes, fmt.Sprintf("The %s of %s at %s (%s) never ends, since it has no \"for\".",
				kind, s.Fault.TargetName(e.Scenario.Topology, s.Target), units.FormatDuration(s.At), s.Fault.At))
		}
	}
	return notes
}

func strikesQMgr(f *faults.Fault) bool { return !f.Kind.OnLinks() && f.Applications == nil }
