package scenarios

import (
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// destinations tells where the routing rules lead. It keeps only the answers that will be asked for
// again, so that a fleet with one route each costs no memory.
type destinations struct {
	walker  *analysis.Walker
	known   map[departure][]analysis.Destination
	scratch []analysis.Destination
}

type departure struct {
	source  topologies.ID
	address defs.Address
}

func (d *destinations) redefined(at topologies.ID, revision *route.Revision) {
	d.known = nil
	d.walker.Remember(at, revision)
}

// of keeps the answer if it has at least so many queues.
func (d *destinations) of(from departure, keepFrom int) []analysis.Destination {
	if found, known := d.known[from]; known {
		return found
	}
	if d.scratch = d.walker.Destinations(d.scratch[:0], from.source, from.address); len(d.scratch) >= keepFrom {
		if d.known == nil {
			d.known = map[departure][]analysis.Destination{}
		}
		d.known[from] = slices.Clone(d.scratch)
	}
	return d.scratch
}

// leadsTo is asked once for each queue that a source's messages come to.
func (d *destinations) leadsTo(source topologies.ID, address defs.Address, queue *ledger.Queue) bool {
	return slices.ContainsFunc(d.of(departure{source, address}, 2), func(to analysis.Destination) bool {
		return string(d.walker.Topology.QMgrs[to.Owner].Name) == queue.Owner && (string(to.Queue) == queue.Name || string(defs.ModelName(to.Queue)) == queue.Name)
	})
}

// find may be asked for each message.
func (d *destinations) find(source topologies.ID, address defs.Address) (spec.QueueRef, bool) {
	found := d.of(departure{source, address}, 0)
	if len(found) == 0 {
		return spec.QueueRef{}, false
	}
	return spec.QueueRef{Owner: found[0].Owner, Name: found[0].Queue}, true
}
