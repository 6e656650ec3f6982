package scenarios

import (
	"time"

	"github.com/mqesim/mqesim/scenarios/verdict"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

func (r *run) certificate(id topologies.ID) verdict.Certificate {
	qm, err := r.watches[id].inspect()
	if err != nil {
		return verdict.Certificate{Problem: "its disk cannot be read"}
	}
	c := qm.Certificate()
	expires := time.Duration(c.Expires - sim.Epoch)
	return verdict.Certificate{Held: c.Expires != 0, Expires: expires, Expired: expires <= r.now(), Problem: c.Problem}
}
