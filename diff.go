package mqesim

import (
	"cmp"
	"errors"
	"iter"

	"github.com/mqesim/mqesim/reports"
	"github.com/mqesim/mqesim/topologies/analysis/diff"
)

// Changes are the routes that differ between two topologies.
type Changes struct{ report reports.Changes }

// Change is a route that differs. Its words are those of the command's JSON.
type Change struct {
	From, To string
	// Kind is "lost", "moved", "restaged", "broken" or "gained", and Cause names the definition behind it.
	Kind, Cause string
}

// Diff compares the routes of two topologies, without a run.
func Diff(before, after *Scenario) (*Changes, error) {
	if err := cmp.Or(before.loaded(), after.loaded()); err != nil {
		return nil, err
	}
	found, err := diff.Between(before.spec.Topology, after.spec.Topology)
	if err != nil {
		return nil, err
	}
	return &Changes{reports.Changes{Result: found}}, nil
}

// All yields each change, by cause.
func (c *Changes) All() iter.Seq[Change] {
	return func(yield func(Change) bool) {
		if !c.exists() {
			return
		}
		for one := range c.report.Changes() {
			if !yield(Change{string(one.From), one.To.String(), string(one.Kind), one.Cause}) {
				return
			}
		}
	}
}

// Err is nil if no route changed, and no template is unfilled. Otherwise its text is what the command would print.
func (c *Changes) Err() error {
	if c.exists() && c.report.Same() {
		return nil
	}
	return errors.New(c.String())
}

// String is what the command would print.
func (c *Changes) String() string {
	if !c.exists() {
		return errNoResult.Error()
	}
	return text(c.report.Write)
}

func (c *Changes) exists() bool { return c != nil && c.report.Result != nil }
