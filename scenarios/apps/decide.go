package apps

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// decide says where a message goes on to and whether it is replied to, or else why it cannot be dealt with.
func (c *crew) decide(got *engine.Answer, serial ledger.Serial) (targets []defs.Address, reply bool, failure defs.Reason) {
	if c.poisoned(got.Message, serial) {
		return nil, false, defs.BackedOut
	}
	if c.def.Code != nil {
		return c.askCode(&spec.Delivery{Message: got.Message, Backouts: got.Backouts})
	}
	targets, routed := c.targetsOf(got.Message.Fields)
	if !routed {
		failure = defs.NoRoute
	}
	return targets, c.def.Reply, failure
}

// signposts find the first of a consumer's routes that a message fits.
type signposts struct {
	places message.Filters[int]
	found  []*int // scratch
}

func signpostsOf(routes []spec.Route) (s signposts) {
	for place, route := range slices.Backward(routes) {
		*s.places.At(route.When) = place
	}
	return s
}

// targetsOf is where a message goes on to. It is not routed if there are routes, and nothing takes it.
func (s *Service) targetsOf(fields message.Fields) (targets []defs.Address, routed bool) {
	def, posts := s.def, &s.signposts
	if posts.found = posts.places.Match(posts.found[:0], fields); len(posts.found) == 0 {
		return def.Forward, len(def.Routes) == 0 || len(def.Forward) > 0
	}
	return def.Routes[*slices.MinFunc(posts.found, func(a, b *int) int { return *a - *b })].To, true
}

// poisoned reports whether a message can never be dealt with.
func (c *crew) poisoned(m *message.Message, serial ledger.Serial) bool {
	def := c.def
	if def.PoisonRate != 0 {
		draw := random.New(c.World.Seed^random.Seed(serial)<<32, "poison", def.Title)
		if draw.Happens(def.PoisonRate) {
			return true
		}
	}
	return def.Fail == units.Certain || len(def.Poison) > 0 && m.Fields.Contains(def.Poison)
}

func (c *crew) askCode(d *spec.Delivery) (targets []defs.Address, reply bool, failure defs.Reason) {
	defer func() {
		if value := recover(); value != nil {
			d.Mistake = fmt.Errorf("panicked: %v\n%s", value, debug.Stack())
		}
		if d.Mistake != nil {
			c.Err = cmp.Or(c.Err, fmt.Errorf("%s: consumer %q on %s %w", c.def.CodeAt, c.def.Title, c.server.Name, d.Mistake))
		}
	}()
	if c.def.Code(d) != nil {
		failure = defs.BackedOut
	}
	return d.To, d.Reply, failure
}
