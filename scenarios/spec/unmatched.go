package spec

import (
	"slices"

	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/topic"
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
	t.survey()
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
	// publishers are the flows, by their topics.
	publishers topic.Shelf[[]int]
	// setters are the flows that have each set of fields which a consumer asks for, in order.
	setters  message.Filters[[]int]
	requests bool
}

// survey reads the flows once for all the consumers.
func (t *traffic) survey() {
	for i := range t.Consumers {
		c := &t.Consumers[i]
		t.setters.At(c.Filter)
		t.setters.At(c.Poison)
		for _, route := range c.Routes {
			t.setters.At(route.When)
		}
	}
	var asked []*[]int
	for place := 0; place < len(t.Flows) && len(t.Consumers) > 0; place++ {
		f := &t.Flows[place]
		t.requests = t.requests || f.Kind == message.Request
		for _, name := range f.Topics {
			*t.publishers.At(name) = append(*t.publishers.At(name), place)
		}
		for variant := range max(1, len(f.Fields)) {
			asked = t.setters.Match(asked[:0], f.FieldsAt(variant))
			for _, flows := range asked {
				if len(*flows) == 0 || (*flows)[len(*flows)-1] != place {
					*flows = append(*flows, place)
				}
			}
		}
	}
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
		note(c.Reply && !t.requests, "replies, and no flow has a reply_to", result.Commits)
	}
	return keys
}

func (t *traffic) has(wanted message.Fields) bool { return len(*t.setters.At(wanted)) > 0 }

// unpublished says why one of a subscriber's queues can get no publication, if that is so.
func (t *traffic) unpublished(c *Consumer) (problem string) {
	problem = "subscribes to " + string(c.Topic) + ", which matches no flow's topic"
	var publishers []int
	selected := *t.setters.At(c.Filter)
	for _, flows := range t.publishers.Match(c.Topic) {
		problem = "has a filter that no publication on its topic matches"
		for _, place := range *flows {
			if _, sets := slices.BinarySearch(selected, place); sets {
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
