package hunt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/scenarios/result"
)

// Finding is a flaw, and the smallest scenario that shows it.
type Finding struct {
	// Seed is that of the trial that failed, and of the scenario.
	Seed  random.Seed  `json:"seed"`
	Check result.Check `json:"check"`
	// Flaw says what it is, in a sentence.
	Flaw string `json:"flaw"`
	// Faults and Messages are what the scenario has, and First what the trial had.
	Size
	First Size `json:"first"`

	plan *plan
}

// Size is how much a scenario has in it.
type Size struct {
	Faults   int   `json:"faults"`
	Flows    int   `json:"flows"`
	Messages int64 `json:"messages"`
}

func (p *plan) size() Size { return Size{len(p.faults), len(p.flows), p.messages()} }

func newFinding(first, smallest *plan, failure *result.Failure) *Finding {
	return &Finding{
		Seed: smallest.seed, Check: failure.Check, Flaw: smallest.flaw(failure),
		Size: smallest.size(), First: first.size(), plan: smallest,
	}
}

var harms = map[result.Check]string{
	result.Lost: "are lost", result.Duplicated: "are delivered twice", result.Reordered: "arrive out of order",
	result.Corrupted: "arrive changed", result.Misdelivered: "arrive on the wrong queue", result.Stuck: "get stuck",
	result.DeadLettered: "are dead-lettered", result.Expired: "expire", result.Refused: "are refused",
	result.Unsent: "can no longer be put", result.InDoubt: "stay in doubt",
	result.Admin: "meet an admin message that goes wrong", result.Application: "are never reached by their consumer",
	result.Unreplied: "go unanswered", result.Unreported: "lack a report", result.Misreported: "have a report too many", result.Unheard: "reach no subscriber",
	result.Recovery: "leave a journal that cannot be recovered",
}

var deeds = map[faults.Kind]string{
	faults.Partition: "is cut", faults.Degrade: "is degraded", faults.Reset: "is reset", faults.Crash: "crashes",
	faults.PowerLoss: "loses power", faults.Stop: "is stopped", faults.Pause: "is paused", faults.DiskFull: "has a full disk",
	faults.DiskSlow: "has a slow disk", faults.DiskError: "has a sync fail", faults.BitRot: "has its disk damaged",
	faults.Wipe: "is wiped", faults.Restore: "is restored from a backup", faults.Clock: "has its clock moved",
	faults.Tamper: "is tampered with", faults.ExpireCertificate: "has its certificate expire", faults.RevokeCertificate: "has its certificate revoked",
}

func (p *plan) flaw(failure *result.Failure) string {
	flows := slices.Concat(p.flows, p.outputs())
	f := flows[max(0, slices.IndexFunc(flows, func(f flow) bool { return f.Name == failure.Flow }))]
	sentence := p.subject(&f) + " " + harms[failure.Check]
	var events []string
	for _, fault := range p.faults {
		subject := fault.TargetName(p.base.Topology, 0)
		if fault.Kind.OnLinks() {
			subject = "the link between " + subject
		}
		events = append(events, subject+" "+deeds[fault.Kind])
	}
	if len(events) == 0 {
		sentence += " with no fault at all"
	} else {
		sentence += " when " + strings.Join(slices.Compact(events), " and then ")
	}
	return sentence + p.cause(f) + "."
}

func (p *plan) subject(f *flow) string {
	source := p.base.Topology.QMgrs[f.Sources[0]].Name
	switch {
	case f.Consumer != 0:
		return fmt.Sprintf("Messages that consumer %q puts", f.Name)
	case len(f.Topics) > 0:
		return fmt.Sprintf("Publications from %s on %s", source, f.Topics[0])
	}
	return fmt.Sprintf("Messages from %s to %s", source, f.Targets[0])
}

// cause names the storage that a fault found wanting, or what is wrong with the route.
func (p *plan) cause(f flow) string {
	if f.route.reason != defs.OK {
		return ", because the route ends in " + f.route.reason.String()
	}
	if slices.ContainsFunc(p.faults, func(fault faults.Fault) bool { return fault.Kind.Destroys() }) {
		return ", as no storage survives that"
	}
	if f.Consumer != 0 && p.consumers[f.Consumer-1].Outside {
		return ", because it puts outside a unit of work"
	}
	if service := p.weakService(&f); service != defs.OnceOnly {
		return ", because a connection on their way is " + service.String()
	}
	for _, fault := range p.faults {
		if fault.Kind.OnLinks() || fault.Applications != nil {
			continue
		}
		qmgr := p.base.Topology.QMgrs[fault.QMgrs[0]]
		for _, store := range f.route.stores {
			if store.owner == fault.QMgrs[0] && fault.Kind.Harms(store.queue.Storage) {
				return fmt.Sprintf(", because %s@%s has %s storage", store.queue.Name, qmgr.Name, store.queue.Storage)
			}
		}
		if fault.Kind.Harms(qmgr.Defs.Storage) {
			return fmt.Sprintf(", because %s has %s storage", qmgr.Name, qmgr.Defs.Storage)
		}
	}
	return ""
}
