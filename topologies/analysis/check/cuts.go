package check

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

// Cut is a route that the loss of a queue manager would cut, and how many go like it, itself included.
type Cut struct {
	From  defs.Name `json:"from"`
	To    string    `json:"to"`
	Count int64     `json:"count"`
}

// cutsListed bounds a finding's Cuts.
const cutsListed = 100

// checkSinglePoints finds the queue managers that routes pass, and could not be led round
// without joining two queue managers that exchange nothing today.
func (c *checker) checkSinglePoints() {
	if len(c.relayed) == 0 {
		return
	}
	joints, cuts, totals := newJoints(c.crossed), map[topologies.ID][]Cut{}, map[topologies.ID]int64{}
	for _, r := range c.relayed {
		for by := range joints.between(r.ends) {
			if totals[by] += r.Count(); len(cuts[by]) < cutsListed {
				cuts[by] = append(cuts[by], Cut{r.Sources[0], r.First().String(), r.Count()})
			}
		}
	}
	for id := range topologies.ID(len(c.Topology.QMgrs)) {
		if totals[id] > 0 {
			c.singlePoint(id, cuts[id], totals[id])
		}
	}
}

func (c *checker) singlePoint(id topologies.ID, cuts []Cut, total int64) {
	subject := c.QMgrSubject(id)
	subject.Object = string(c.Name(id))
	f := c.raise(SinglePointOfFailure, subject, "")
	f.Cuts = cuts
	f.say("Routes that it would cut, with no way round it: %s.", units.FormatCount(total)).
		fix("If they must outlast it, add a way through another queue manager.")
}
