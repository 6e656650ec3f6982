package spec

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// Delivery is a message that a user's own code is asked about, and what it has decided.
type Delivery struct {
	Message  *message.Message
	Backouts int64

	To    []defs.Address
	Reply bool
	// Mistake ends the run.
	Mistake error
}

// Field is a field's value as a Go value, or nil.
func (d *Delivery) Field(name string) any {
	value, _ := d.Message.Fields.Get(name)
	return value.Plain()
}

// Forward adds an address to To.
func (d *Delivery) Forward(to string) {
	switch address, err := defs.ParseAddress(to), tomlfile.CheckAddress(to, "", ""); {
	case err != nil:
		d.Mistake = cmp.Or(d.Mistake, fmt.Errorf("forwarded to %.80q, which %w; write Queue@QueueManager", to, err))
	case len(d.To) == MaxBatch:
		d.Mistake = cmp.Or(d.Mistake, fmt.Errorf("forwarded to more addresses than the limit of %d", MaxBatch))
	case !slices.Contains(d.To, address):
		d.To = append(d.To, address)
	}
}

// Delegate gives a consumer code of the user's own. It changes nothing that another scenario shares.
func (s *Scenario) Delegate(name string, at source.Position, code func(*Delivery) error) error {
	place := slices.IndexFunc(s.Consumers, func(c Consumer) bool { return c.Title == name })
	if place < 0 {
		var titles []string
		for _, c := range s.Consumers {
			titles = append(titles, c.Title)
		}
		return fmt.Errorf("%s: there is no consumer %s%s", at, source.Quote(name), new(source.Report).Hint(name, slices.Values(titles)))
	}
	c, named := s.Consumers[place], func(f Flow) bool { return f.Name == name }
	switch {
	case len(c.On) > 0 || !c.Confirm:
		return fmt.Errorf("%s: consumer %q (%s) has on, or does not confirm, so it has no unit of work", at, name, c.At)
	case slices.ContainsFunc(s.Flows, named) || slices.ContainsFunc(s.Programs, func(p Program) bool { return named(p.Flow) }):
		return fmt.Errorf("%s: %q is also the name of a flow or an application, and what a consumer puts is judged as a flow of its name", at, name)
	case !c.Puts():
		s.Outputs = append(slices.Clip(s.Outputs), outputsOf(&c, place))
	}
	c.Code, c.CodeAt, c.Sessions = code, at, true
	s.Consumers = slices.Clone(s.Consumers)
	s.Consumers[place] = c
	return nil
}
