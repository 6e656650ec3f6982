package check

import (
	"iter"

	"github.com/mqesim/mqesim/topologies"
)

// joints says which queue managers stay joined when one is taken away.
//
// A block is a part of the network that no one loss divides, and hangs from one queue manager, its
// head. Hopcroft and Tarjan's search finds them. (gonum's graphs would bring its linear algebra,
// a tenth of the program, to be paged in at every start.)
type joints map[topologies.ID]*joint

type joint struct {
	id         topologies.ID
	neighbours []*joint
	// order says when the search came to it, from 1. A head comes before its block.
	order int
	head  *joint // nil at a root
	// block is the first of its block, after the head.
	block *joint
}

func newJoints(edges map[topologies.Pair]bool) joints {
	j := joints{}
	for pair := range edges { // in any order: nothing that between says depends on it
		a, b := j.of(pair[0]), j.of(pair[1])
		a.neighbours, b.neighbours = append(a.neighbours, b), append(b.neighbours, a)
	}
	var search blockSearch
	for _, root := range j {
		if root.order == 0 {
			search.visit(root)
		}
	}
	return j
}

func (j joints) of(id topologies.ID) *joint {
	if j[id] == nil {
		j[id] = &joint{id: id}
	}
	return j[id]
}

type blockSearch struct {
	visited int
	// loose are those that were visited, and have no block yet.
	loose []*joint
}

// visit gives the earliest order that an edge reaches from the node, or from one found through it.
func (s *blockSearch) visit(node *joint) (earliest int) {
	s.visited++
	node.order, earliest, s.loose = s.visited, s.visited, append(s.loose, node)
	for _, next := range node.neighbours {
		if next.order != 0 {
			earliest = min(earliest, next.order)
			continue
		}
		first := len(s.loose)
		reach := s.visit(next)
		if reach >= node.order {
			for _, member := range s.loose[first:] {
				member.head, member.block = node, next
			}
			s.loose = s.loose[:first]
		}
		earliest = min(earliest, reach)
	}
	return earliest
}

// between yields each other queue manager without which two are no longer joined. These are the
// heads on the way from one to the other.
func (j joints) between(ends topologies.Pair) iter.Seq[topologies.ID] {
	return func(yield func(topologies.ID) bool) {
		a, b := j[ends[0]], j[ends[1]]
		for a.head != b.head {
			if a.head == nil || b.head != nil && a.head.order < b.head.order {
				a, b = b, a
			}
			if a = a.head; a == b || !yield(a.id) {
				return
			}
		}
		if a.block != b.block {
			yield(a.head.id)
		}
	}
}
