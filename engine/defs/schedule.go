package defs

import (
	"fmt"
	"slices"
	"time"

	"github.com/mqesim/mqesim/internal/units"
)

// Schedule holds a queue's messages back until one of its terms is met, or a trigger comes.
type Schedule struct {
	// Hours are when all may go.
	Hours []Hours
	// Priority, if set, is the least that may go at any time.
	Priority Priority
	// Depth, if set, is the depth at which all that are there may go.
	Depth int64
}

// Hours are a part of each day, in UTC and counted from midnight. They may run on past the next.
type Hours struct{ From, To time.Duration }

func (h Hours) String() string {
	clock := func(d time.Duration) string { return fmt.Sprintf("%02d:%02d", d/time.Hour, d%time.Hour/time.Minute) }
	return clock(h.From) + ".." + clock(h.To)
}

// Wait is how long it is from a time of day until the hours, or 0 within them.
func (h Hours) Wait(now time.Duration) time.Duration {
	since := func(t time.Duration) time.Duration { return (t - h.From + units.Day) % units.Day }
	if since(now) < since(h.To) || h.To-h.From == units.Day {
		return 0
	}
	return units.Day - since(now)
}

// MayHoldForEver reports whether a message may wait for a trigger or a depth that never comes. There need be no schedule.
func (s *Schedule) MayHoldForEver() bool {
	return s != nil && len(s.Hours) == 0 && s.Priority != PriorityOf(0)
}

// Valid reports whether the figures are within their ranges. There need be no schedule.
func (s *Schedule) Valid() bool {
	return s == nil || s.Priority <= Levels && s.Depth >= 0 && !slices.ContainsFunc(s.Hours, func(h Hours) bool {
		return h.From < 0 || h.From >= units.Day || h.To < 0 || h.To > units.Day || h.From == h.To
	})
}
