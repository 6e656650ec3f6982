package spec

import (
	"slices"

	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/topologies"
)

// Unmatched is a consumer's key that nothing which the flows send can match. The ledger owes nothing
// for such a key, so a slip of the pen would pass.
type Unmatched struct {
	Consumer int // a place in Scenario.Consumers
	// Problem follows the consumer's name in a sentence.
	Problem string
	// Figure is the one that an [[expect]] bounds to say that this is meant.
	Figure result.Check
}

// Unmatched has at most one key of each consumer, and none that is meant.
func (s *Scenario) Unmatched() (all []Unmatched) {
	t := traffic{Scenario: s, hierarchies: map[int]map[topologies.ID]bool{}}
	for place := range s.Consumers {
		for _, key := range t.unmatched(place) {
			if !s.bounds(place, key.Figure) {
				all = append(all, key)
				break
			}
		}
	}
	return all
}

func (s *Scenario) bounds(consumer int, figure result.Check) bool {
	return slices.ContainsFunc(s.Expects, func(e Expect) bool {
		return slices.Contains(e.Consumers, consumer) && slices.ContainsFunc(e.Limits, func(l Limit) bool { return l.Check == figure })
	})
}

// traffic is what a scenario's flows send, wherever it goes.
type traffic struct {
	*Scenario
	// hierarchies are those that each flow publishes in, by their roots.
	hierarchies map[int]map[topologies.ID]bool
}

func (t *traffic) unmatched(place int) (keys []Unmatched) {
	c := &t.Consumers[place]
	note := func(holds bool, problem string, figure result.Check) {
		if holds {
			keys = append(keys, Unmatched{place, problem, figure})
		}
	}
	if c.Topic != "" {
		problem := t.unpublished(c)
		note(problem != "", problem, result.Commits)
	}
	note(len(c.Filter) > 0 && !t.has(c.Filter), "has a filter that no flow's fields match", result.Commits)
	note(len(c.Poison) > 0 && !t.has(c.Poison), "has a poison that no flow's fields match", result.Rollbacks)
	if c.Code == nil {
		routes := slices.ContainsFunc(c.Routes, func(r Route) bool { return t.has(r.When) })
		note(len(c.Routes) > 0 && !routes, "has only routes that no flow's fields match", result.Commits)
		asked := c.Reply && slices.ContainsFunc(t.Flows, func(f Flow) bool { return f.Kind == message.Request })
		note(c.Reply && !asked, "replies, and no flow has a reply_to", result.Commits)
	}
	return keys
}

func (s *Sending) sets(wanted message.Fields) bool {
	return len(wanted) == 0 || slices.ContainsFunc(s.Fields, func(fields message.Fields) bool { return fields.Contains(wanted) })
}

func (t *traffic) has(wanted message.Fields) bool {
	return slices.ContainsFunc(t.Flows, func(f Flow) bool { return f.sets(wanted) })
}

// unpublished says why one of a subscriber's queues can get no publication, if that is so.
func (t *traffic) unpublished(c *Consumer) (problem string) {
	fits, problem := c.Topic.Matcher(), "subscribes to "+string(c.Topic)+", which matches no flow's topic"
	var publishers []int
	for place := range t.Flows {
		if f := &t.Flows[place]; slices.ContainsFunc(f.Topics, fits) {
			if problem = "has a filter that no publication on its topic matches"; f.sets(c.Filter) {
				publishers = append(publishers, place)
			}
		}
	}
	if len(publishers) == 0 {
		return problem
	}
	for _, queue := range c.Queues {
		root := t.Topology.RootBroker(queue.Owner)
		if !slices.ContainsFunc(publishers, func(flow int) bool { return t.hierarchiesOf(flow)[root] }) {
			return "subscribes at " + string(t.Topology.QMgrs[queue.Owner].Name) + ", which no parent joins to a publisher of its topic"
		}
	}
	return ""
}

func (t *traffic) hierarchiesOf(flow int) map[topologies.ID]bool {
	if t.hierarchies[flow] == nil {
		t.hierarchies[flow] = map[topologies.ID]bool{}
		for _, source := range t.Flows[flow].Sources {
			t.hierarchies[flow][t.Topology.RootBroker(source)] = true
		}
	}
	return t.hierarchies[flow]
}
