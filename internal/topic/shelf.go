package topic

import "strings"

// Shelf holds a value for each of some topics. It is a Tree the other way round: a pattern finds
// them, and looks only where its levels lead. The zero Shelf is empty.
type Shelf[V any] struct {
	root place[V]
	turn int64
}

type place[V any] struct {
	levels map[string]*place[V]
	below  []*place[V] // the same, in the order in which they were made
	used   bool
	turn   int64 // in which a "#" last reached it
	value  V
}

// At is the place of a topic's value, which is made if need be.
func (s *Shelf[V]) At(topic Topic) *V {
	p := &s.root
	for level := range strings.SplitSeq(string(topic), "/") {
		if p.levels == nil {
			p.levels = map[string]*place[V]{}
		}
		if p.levels[level] == nil {
			p.levels[level] = &place[V]{}
			p.below = append(p.below, p.levels[level])
		}
		p = p.levels[level]
	}
	p.used = true
	return &p.value
}

// Match gives the value of each topic that a pattern fits, once.
func (s *Shelf[V]) Match(pattern Pattern) (found []*V) {
	here := []*place[V]{&s.root}
	for level := range strings.SplitSeq(string(pattern), "/") {
		var next []*place[V]
		s.turn++
		for _, p := range here {
			switch {
			case level == anyLevels:
				next = p.appendAll(next, s.turn)
			case level == anyLevel:
				next = append(next, p.below...)
			case p.levels[level] != nil:
				next = append(next, p.levels[level])
			}
		}
		here = next
	}
	for _, p := range here {
		if p.used {
			found = append(found, &p.value)
		}
	}
	return found
}

// appendAll appends the place and all below it, but those that this turn has reached.
func (p *place[V]) appendAll(all []*place[V], turn int64) []*place[V] {
	if p.turn == turn {
		return all
	}
	p.turn, all = turn, append(all, p)
	for _, below := range p.below {
		all = below.appendAll(all, turn)
	}
	return all
}
