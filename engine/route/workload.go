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

// Prefer is steps 7 to 9. It overwrites the candidates, which are those of one request.
func Prefer(candidates []Candidate, state func(*Channel) State) []Candidate {
	if len(candidates) < 2 {
		return candidates
	}
	r, preferences := rivals{candidates: candidates}, make([]preference, len(candidates))
	if slices.ContainsFunc(candidates, func(c Candidate) bool { return c.IBM.Instance.Channel.Def.NetworkPriority > 0 }) {
		r.kin = kinOf(candidates)
	}
	for place := range candidates {
		preferences[place] = r.preference(place, state)
	}
	kept, highest := candidates[:0], slices.Max(preferences)
	for place := range candidates {
		if preferences[place] == highest {
			kept = append(kept, candidates[place])
		}
	}
	return kept
}

// rivals are the candidates of one request.
type rivals struct {
	candidates []Candidate
	// kin have, for each, the places of all that lead to its owner. They may be nil if none has a NETPRTY.
	kin [][]int
}

func kinOf(candidates []Candidate) [][]int {
	owners, kin := make(map[defs.Name][]int, len(candidates)), make([][]int, len(candidates))
	for place := range candidates {
		owner := candidates[place].IBM.Instance.Channel.Peer
		owners[owner] = append(owners[owner], place)
	}
	for place := range candidates {
		kin[place] = owners[candidates[place].IBM.Instance.Channel.Peer]
	}
	return kin
}

func (r *rivals) instance(place int) *Instance { return r.candidates[place].IBM.Instance }

// preference has a byte for each of steps 7 to 9, which together keep the candidates with the highest.
type preference uint32

// preference depends on no channels but those to the same owner.
func (r *rivals) preference(place int, state func(*Channel) State) preference {
	in := r.instance(place)
	own := in.standing(state)
	outdone := r.kin != nil && slices.ContainsFunc(r.kin[place], func(place int) bool {
		other := r.instance(place)
		return other.Channel.Def.NetworkPriority > in.Channel.Def.NetworkPriority && other.standing(state) == own
	})
	return preference(int(Stopped-own)<<24 | score(!outdone)<<16 | in.Channel.Def.ClusterPriority<<8 | in.attributes().ClusterPriority)
}

// standing is the state of its channel, as far as that counts.
func (in *Instance) standing(state func(*Channel) State) State {
	if in.Local {
		return Running
	}
	return max(state(in.Channel), Running)
}
