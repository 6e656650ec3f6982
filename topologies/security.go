package topologies

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
)

// CertificateServer is the queue manager that issues certificates, if one does.
func (t *Topology) CertificateServer() (ID, bool) {
	for id, qmgr := range t.Tables() {
		if qmgr.Defs.Server != nil {
			return id, true
		}
	}
	return 0, false
}

// HasGuard reports whether the guard of any queue, or model of one, fits.
func (t *Topology) HasGuard(fits func(defs.Guard) bool) bool {
	guarded := func(q defs.Queue) bool { return fits(q.Guard) }
	for _, qmgr := range t.Tables() {
		if slices.ContainsFunc(qmgr.Defs.Queues, guarded) || slices.ContainsFunc(qmgr.Defs.Models, guarded) {
			return true
		}
	}
	return false
}

// Guarded reports whether its queue managers need credentials.
func (t *Topology) Guarded() bool {
	_, serves := t.CertificateServer()
	return serves || t.HasGuard(func(g defs.Guard) bool { return g != defs.Guard{} })
}
