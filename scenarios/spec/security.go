package spec

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

// hasGuard reports whether a queue of the topology, or one that an admin message defines, has a guard that fits.
func (s *Scenario) hasGuard(fits func(defs.Guard) bool) bool {
	return s.Topology.HasGuard(fits) || slices.ContainsFunc(s.Admins, func(a Admin) bool { return fits(a.Command.Guard()) })
}

// Secure reports whether its queue managers need credentials.
func (s *Scenario) Secure() bool {
	return s.hasGuard(func(g defs.Guard) bool { return g != defs.Guard{} }) ||
		slices.ContainsFunc(s.Flows, func(f Flow) bool { return f.Seal == Signed })
}

// Protected reports whether any queue has a cryptor or an authenticator.
func (s *Scenario) Protected() bool { return s.hasGuard(defs.Guard.Secured) }

// Certified reports whether any queue demands a certificate.
func (s *Scenario) Certified() bool {
	return s.hasGuard(func(g defs.Guard) bool { return g.Authenticator == defs.ByCertificate })
}

// Compresses reports whether any queue has a compressor.
func (s *Scenario) Compresses() bool {
	return s.hasGuard(func(g defs.Guard) bool { return g.Compressor != 0 })
}
