// Package topic matches topics, such as "prices/fruit/apples", with the patterns of subscriptions.
// A level of a pattern that is "+" stands for any one level, and one that is "#" for any number, or none.
package topic

import (
	"slices"
	"strings"
)

// Topic is what a publication is about.
type Topic string

// Pattern is a topic whose levels may be wildcards.
type Pattern string

// MaxLength is the most bytes that a topic or a pattern may have, as in IBM MQ.
const MaxLength = 10_240

const anyLevel, anyLevels = "+", "#"

// IsExact reports whether the pattern has no wildcard.
func (p Pattern) IsExact() bool {
	return !slices.ContainsFunc(strings.Split(string(p), "/"), func(level string) bool { return level == anyLevel || level == anyLevels })
}

// Tree holds a value for each of some patterns. Matching takes no longer for those that do not fit.
// The zero Tree is empty.
type Tree[V any] struct {
	root       node[V]
	turn       int64
	here, next []*node[V]
}

type node[V any] struct {
	levels    map[string]*node[V]
	one, many *node[V]
	// repeats is set for a "#", and used if a pattern ends here.
	repeats, used bool
	turn          int64 // in which it was last reached
	value         V
}

// At is the place of a pattern's value, which is made if need be.
func (t *Tree[V]) At(pattern Pattern) *V {
	n := &t.root
	for level := range strings.SplitSeq(string(pattern), "/") {
		n = n.child(level)
	}
	n.used = true
	return &n.value
}

func (n *node[V]) child(level string) *node[V] {
	switch level {
	case anyLevel:
		if n.one == nil {
			n.one = &node[V]{}
		}
		return n.one
	case anyLevels:
		if n.many == nil {
			n.many = &node[V]{repeats: true}
		}
		return n.many
	}
	if n.levels == nil {
		n.levels = map[string]*node[V]{}
	}
	if n.levels[level] == nil {
		n.levels[level] = &node[V]{}
	}
	return n.levels[level]
}

// Forget takes away a pattern's value, and all that only it needed.
func (t *Tree[V]) Forget(pattern Pattern) { t.root.forget(strings.Split(string(pattern), "/")) }

// forget gives the node back, or nil if it is now of no use.
func (n *node[V]) forget(levels []string) *node[V] {
	switch {
	case n == nil:
		return nil
	case len(levels) == 0:
		n.used, n.value = false, *new(V)
	case levels[0] == anyLevel:
		n.one = n.one.forget(levels[1:])
	case levels[0] == anyLevels:
		n.many = n.many.forget(levels[1:])
	case n.levels[levels[0]].forget(levels[1:]) == nil:
		if delete(n.levels, levels[0]); len(n.levels) == 0 {
			n.levels = nil
		}
	}
	if !n.used && n.levels == nil && n.one == nil && n.many == nil {
		return nil
	}
	return n
}

// Match appends the value of each pattern that fits a topic, once.
func (t *Tree[V]) Match(found []*V, topic Topic) []*V {
	t.advance()
	t.reach(&t.root)
	for level := range strings.SplitSeq(string(topic), "/") {
		t.advance()
		for _, n := range t.here {
			if n.repeats {
				t.reach(n)
			}
			t.reach(n.levels[level])
			t.reach(n.one)
		}
	}
	for _, n := range t.next {
		if n.used {
			found = append(found, &n.value)
		}
	}
	return found
}

func (t *Tree[V]) advance() { t.turn, t.here, t.next = t.turn+1, t.next, t.here[:0] }

func (t *Tree[V]) reach(n *node[V]) {
	for ; n != nil && n.turn != t.turn; n = n.many {
		n.turn, t.next = t.turn, append(t.next, n)
	}
}
