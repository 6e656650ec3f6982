package topologies

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/address"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// Site is what only a real host needs to know of a queue manager.
type Site struct {
	// Addresses are by adapter. first is the first that was given.
	Addresses map[defs.Adapter]string
	first     string
	// Archive is a folder, relative to the data folder, or empty.
	Archive string
}

func (s *Site) addressReader(qmgr *tomlfile.Table) func(*tomlfile.Table, []defs.Listener) {
	return func(t *tomlfile.Table, listeners []defs.Listener) {
		var given string
		if !tomlfile.Read(t, "address", &given, tomlfile.Then(tomlfile.Text, address.Parse)) {
			return
		}
		if qmgr.Has("count") {
			t.Reject("address", errors.New("cannot be shared by a fleet; give each member its own with serve's --listen and --peer"))
		}
		if s.Addresses == nil {
			s.Addresses, s.first = map[defs.Adapter]string{}, given
		}
		for _, l := range listeners {
			if other := cmp.Or(s.Addresses[l.Adapter], given); other != given {
				t.Reject("address", fmt.Errorf("differs from %s, that of the other listener on %v", other, l.Adapter))
				return
			}
			s.Addresses[l.Adapter] = given
		}
	}
}

// Address is where a real queue manager listens on an adapter.
func (q QMgr) Address(adapter defs.Adapter) string {
	return cmp.Or(q.Site.Addresses[adapter], q.Site.first, address.Default(q.Name))
}

// MayDial reports whether a link joins two queue managers, and its firewall lets the first dial.
func (t *Topology) MayDial(from, to ID) bool {
	if from == to {
		return false
	}
	link, joined := t.LinkBetween(from, to)
	return joined && link.MayDial[slices.Index(link.Ends[:], from)]
}

// Members are the names of all the queue managers, each followed by those of its queues that have
// certificates of their own.
func (t *Topology) Members() (members []defs.Address) {
	for _, qmgr := range t.QMgrs {
		members = append(members, defs.Address{QMgr: qmgr.Name})
		for i := range qmgr.Defs.Queues {
			if queue := &qmgr.Defs.Queues[i]; queue.OwnCertificate {
				members = append(members, defs.Address{Queue: queue.Name, QMgr: qmgr.Name})
			}
		}
	}
	return members
}
