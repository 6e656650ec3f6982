package spec

import (
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/topologies"
)

// Rule is a user's own code, which has a say at some queues or some queue managers. The root
// package documents its functions, of which it has those that fit its targets.
type Rule struct {
	// Targets have no Name if they are queue managers.
	Targets []QueueRef

	AllowPut func(Situation, Message) bool
	Delay    func(Situation, Message) time.Duration

	AllowChannel func(s Situation, from string) bool
	AllowCommand func(s Situation, from, command string) bool
	NextTrigger  func(Situation) time.Duration

	At source.Position
}

// Situation is where and when a rule is asked.
type Situation struct {
	QMgr     string
	Now      time.Duration
	Queue    string
	Depth    int64
	Priority int
}

// ReadRuleTargets reads either of the keys queue and qmgr.
func (s *Scenario) ReadRuleTargets(text []byte, at source.Position) (targets []QueueRef, err error) {
	err = s.readLater(text, at, func(r *reader, t *tomlfile.Table) {
		someStore := func(all []QueueRef) bool { return slices.ContainsFunc(all, s.stores) }
		key, parse := "queue", tomlfile.Demand(r.queues(topologies.AnyByName), someStore, "matches no queue that stores, so its rule would never be asked")
		if !t.Has(key) {
			key, parse = "qmgr", tomlfile.Then(r.match.IDs, func(ids []topologies.ID) (owners []QueueRef, _ error) {
				for _, id := range ids {
					owners = append(owners, QueueRef{Owner: id})
				}
				return owners, nil
			})
		}
		isIBM := func(q QueueRef) bool { return s.Topology.QMgrs[q.Owner].Defs.IBM != nil }
		tomlfile.Read(t, key, &targets, tomlfile.Demand(parse, func(all []QueueRef) bool { return !slices.ContainsFunc(all, isIBM) }, "matches IBM MQ, which has no rules"))
	})
	return targets, err
}

// stores reports whether any queue of a name does, as all do that need no definition.
func (s *Scenario) stores(ref QueueRef) bool {
	defined := false
	for _, queue := range s.Topology.QMgrs[ref.Owner].Defs.Queues {
		if queue.Name == ref.Name {
			if defined = true; queue.Stores() {
				return true
			}
		}
	}
	return !defined
}
