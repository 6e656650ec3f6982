package route

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

// This file is IBM MQ's cluster workload algorithm, as pure functions. Resolve applies the steps
// that only read definitions (shortlist), so its candidates are all that could ever be chosen.
// Prefer adds the states of the channels, and a Balancer how much each has been used.

// keepHighest keeps those with the highest value, in order.
func keepHighest[T any](items []T, value func(*T) int) []T {
	if len(items) < 2 {
		return items
	}
	highest := value(&items[0])
	for i := range items {
		highest = max(highest, value(&items[i]))
	}
	kept := items[:0]
	for i := range items {
		if value(&items[i]) == highest {
			kept = append(kept, items[i])
		}
	}
	return kept
}

// attributes are those of what is advertised. A member has the lowest of each.
func (in *Instance) attributes() *defs.IBMQueue {
	if in.Object == nil {
		return &defs.IBMQueue{}
	}
	return in.Object
}

// shortlist is steps 2 to 6. It leaves none if all of the highest rank are put-disabled.
func shortlist(instances []Instance, useLocal bool) []Instance {
	instances = keepHighest(instances, func(in *Instance) int { return in.Channel.Def.Rank })
	instances = keepHighest(instances, func(in *Instance) int { return in.attributes().Rank })
	instances = slices.DeleteFunc(instances, func(in Instance) bool { return in.attributes().PutDisabled })
	instances = keepHighest(instances, func(in *Instance) int { return score(useLocal && in.Local) })
	return keepHighest(instances, func(in *Instance) int { return score(!in.Suspended) })
}

// State is how a channel stands. The workload algorithm prefers the earlier ones.
type State uint8

// The states. Inactive is as good as Running.
const (
	Inactive State = iota
	Running
	Starting
	Retrying
	Stopped
)

// Usage is what a queue manager knows of one of its cluster channels.
type Usage struct {
	State State
	// Load grows with each choice of it, the more slowly the greater its weight.
	Load int64
	// Turn is the number of the last choice that fell on it, or 0.
	Turn int64
}

// Chosen is the usage after one more choice, which has this number.
func (u Usage) Chosen(c *Channel, turn int64) Usage {
	const scale = 1_000_000
	return Usage{u.State, u.Load + scale/int64(max(c.Def.Weight, 1)), turn}
}

// Prefer is steps 7 to 9. It overwrites the candidates, which are those of one request.
func Prefer(candidates []Candidate, usage func(*Channel) Usage) []Candidate {
	if len(candidates) < 2 {
		return candidates
	}
	candidates = keepHighest(candidates, func(c *Candidate) int {
		if c.IBM.Instance.Local {
			return -int(Running)
		}
		return -int(max(usage(c.IBM.Instance.Channel).State, Running))
	})
	candidates = keepBestNetworks(candidates)
	candidates = keepHighest(candidates, func(c *Candidate) int { return c.IBM.Instance.Channel.Def.ClusterPriority })
	return keepHighest(candidates, func(c *Candidate) int { return c.IBM.Instance.attributes().ClusterPriority })
}

func keepBestNetworks(candidates []Candidate) []Candidate {
	if !slices.ContainsFunc(candidates, func(c Candidate) bool { return c.IBM.Instance.Channel.Def.NetworkPriority > 0 }) {
		return candidates
	}
	best := map[defs.Name]int{}
	for i := range candidates {
		c := candidates[i].IBM.Instance.Channel
		best[c.Peer] = max(best[c.Peer], c.Def.NetworkPriority)
	}
	return keepHighest(candidates, func(candidate *Candidate) int {
		c := candidate.IBM.Instance.Channel
		return c.Def.NetworkPriority - best[c.Peer]
	})
}
