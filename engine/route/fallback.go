package route

import (
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

// MaxDetours is how many queue managers may fail over, for one message, between two that store it.
// It keeps a mesh whose members fall back on each other from trying every order of them.
const MaxDetours = 4

// FailsOver reports whether there is another exit for when this one is unreachable.
func (e Exit) FailsOver() bool { return e.fallback != nil }

// Fallback is that exit.
func (e Exit) Fallback() Exit {
	next := *e.fallback
	next.Toward = e.Toward
	return next
}

// Alternatives yields the exit and its fallbacks, with their ranks from 0.
func (e Exit) Alternatives() iter.Seq2[int, Exit] {
	return func(yield func(int, Exit) bool) {
		for rank, exit := 0, e; yield(rank, exit) && exit.FailsOver(); rank++ {
			exit = exit.Fallback()
		}
	}
}

// addFallbacks gives each indirect connection the direct ones that its vias lead to, in order.
// A via that leads nowhere is passed over, unless all do.
func (t *Table) addFallbacks(connections []*defs.Connection) {
	for _, connection := range connections {
		if connection.Form != defs.Indirect {
			continue
		}
		var exit *Exit
		for _, direct := range slices.Backward(t.directsOf(connection.Name)) {
			exit = &Exit{Connection: direct, fallback: exit}
		}
		if exit != nil {
			t.exits.Set(connection, *exit)
		}
	}
}

// directsOf looks only so far, or a long chain of vias would be walked once for each of its links.
func (t *Table) directsOf(name defs.Name) (directs []*defs.Connection) {
	seen := 0
	for c := range t.Chain(name) {
		if c.Form == defs.Direct {
			directs = append(directs, c)
		}
		if seen++; seen > MaxHops || len(directs) == defs.MaxVias {
			break
		}
	}
	return directs
}
