package analysis

import (
	"errors"
	"fmt"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/topologies"
)

// Scope narrows a survey. The zero Scope is every address that is worth examining, from everywhere.
type Scope struct {
	From pattern.Pattern
	// To is the only address, if it is not zero. Its queue manager may be a pattern.
	To defs.Address
	// Probes adds ProbeQueue wherever a way would otherwise not be tried.
	Probes bool
	// MQeOnly leaves out the routes that begin at IBM MQ queue managers.
	MQeOnly bool
}

// ParseScope reads the values of --from and --to, either of which may be empty.
func ParseScope(from, to string) (Scope, error) {
	scope := Scope{From: pattern.Pattern(from), To: defs.ParseAddress(to)}
	if err := pattern.CheckName(from, "*"); from != "" && err != nil {
		return scope, fmt.Errorf("from: %s %w", source.Quote(from), err)
	}
	if err := tomlfile.CheckAddress(to, "", "*"); to != "" && err != nil {
		return scope, fmt.Errorf("to: %s %w; write Queue@QueueManager", source.Quote(to), err)
	}
	return scope, nil
}

// Pointed reports whether the scope asks about a message in particular: from where, and to where.
func (s Scope) Pointed() bool { return s.From != "" && s.To != defs.Address{} }

// checkAgainst refuses a scope that selects nothing.
func (s Scope) checkAgainst(t *topologies.Topology) error {
	var problems []error
	if s.From != "" && len(t.Select(topologies.Side{s.From})) == 0 {
		hint := new(source.Report).Hint(string(s.From), t.Names())
		problems = append(problems, fmt.Errorf("from: %s matches no queue manager%s", source.Quote(string(s.From)), hint))
	}
	if to := pattern.Pattern(s.To.QMgr); !to.IsExact() && len(t.Select(topologies.Side{to})) == 0 {
		problems = append(problems, fmt.Errorf("to: %s matches no queue manager", source.Quote(string(to))))
	}
	return errors.Join(problems...)
}
