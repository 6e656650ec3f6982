package verdict

import (
	"fmt"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// Certificate is how a queue manager's stands at the end of a run.
type Certificate struct {
	Held bool
	// Expires counts from the beginning of the run, by a true clock.
	Expires time.Duration
	Expired bool
	// Problem is why the certificate server last gave it none, if that is known.
	Problem string
}

// whyUnauthorized names a guard that does not fit, or else a certificate on the way that is not valid.
func (f flowCase) whyUnauthorized(t *ledger.Trouble) string {
	var provers []topologies.ID
	w, denied := f.firstRoute(t, func(r *analysis.Route) bool {
		provers = append(provers, r.Certified()...)
		return r.Reason == defs.NotAuthorized
	})
	if denied != nil {
		return "The cause: " + w.Problem(denied) + "."
	}
	struck := f.suspects(func(s faults.Strike, _ *topologies.QMgr) bool {
		return (s.Fault.Kind.OnCertificates() || s.Fault.Kind == faults.Clock) && slices.Contains(provers, s.Fault.QMgrs[s.Target])
	})
	if len(struck) > 0 {
		return f.describe(struck[0]) + ", and a queue on the way demands a certificate that is valid at both ends."
	}
	for _, id := range provers {
		if lapse := f.lapseOf(id); lapse != "" {
			return lapse
		}
	}
	return meanings[defs.NotAuthorized]
}

func (e *Evidence) lapseOf(id topologies.ID) string {
	c, qmgr := e.Certificate(id), e.Scenario.Topology.QMgrs[id]
	expired := fmt.Sprintf("The certificate of %s expired at %s", qmgr.Name, units.FormatDuration(c.Expires))
	switch {
	case !c.Held && c.Problem == "":
		return fmt.Sprintf("%s has no certificate (%s).", qmgr.Name, qmgr.Defs.At)
	case !c.Held:
		return fmt.Sprintf("%s has no certificate: %s (%s).", qmgr.Name, c.Problem, qmgr.Defs.At)
	case !c.Expired:
		return ""
	case qmgr.Defs.RenewBefore < 0:
		return fmt.Sprintf("%s, and it never renews (%s).", expired, qmgr.Defs.At)
	case c.Problem == "":
		return expired + "."
	}
	return fmt.Sprintf("%s, and it gets no other: %s.", expired, c.Problem)
}

// tamperNotes name the fault that altered bytes on a link, if one did.
func (e *Evidence) tamperNotes() []string {
	for _, s := range e.Strikes {
		if s.Fault.Kind == faults.Tamper {
			return []string{fmt.Sprintf("Bytes were altered on %s (%s). Only a cryptor or an authenticator on that hop detects it.",
				s.Fault.TargetName(e.Scenario.Topology, s.Target), s.Fault.At)}
		}
	}
	return nil
}
