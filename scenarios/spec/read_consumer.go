package spec

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

func (r *reader) readConsumers() {
	seen, flows := tomlfile.Unique[string]{}, map[string]bool{}
	for i := range r.Flows {
		flows[r.Flows[i].Name] = true
	}
	for i, t := range r.consumers {
		c, workers := Consumer{Confirm: true, At: t.At}, int64(1)
		if tomlfile.Read(t, "name", &c.Name, tomlfile.Name) {
			seen.Claim(t, c.Name)
		}
		tomlfile.Need(t, "queue", &c.Queues, r.queues(topologies.LocalByNameOrAlias))
		tomlfile.Read(t, "on", &c.On, tomlfile.Demand(r.match.IDs, func(ids []topologies.ID) bool {
			return !slices.ContainsFunc(ids, func(id topologies.ID) bool { return r.Topology.QMgrs[id].Defs.IBM != nil })
		}, "matches IBM MQ, where an application gets only from local queues"))
		tomlfile.Read(t, "start", &c.Start, tomlfile.Range(units.ParseDuration))
		tomlfile.Read(t, "service_time", &c.ServiceTime, tomlfile.Range(units.ParseDuration))
		tomlfile.Read(t, "workers", &workers, tomlfile.AtMost(tomlfile.Positive(tomlfile.Count), MaxWorkers, "workers"))
		tomlfile.Read(t, "confirm", &c.Confirm, tomlfile.Bool)
		c.Title, c.Workers = cmp.Or(c.Name, "consumer"+strconv.Itoa(i+1)), int(workers)
		r.readHandling(t, &c)
		t.Close()
		if r.checkHandling(t, &c, flows); !t.Has("name") {
			seen.Claim(t, c.Title)
		}
		r.workers.Charge(t, "workers", int64(len(c.Queues))*int64(max(1, len(c.On), len(c.Clients))), workers)
		r.Consumers = append(r.Consumers, c)
	}
	r.Outputs = Outputs(r.Consumers)
}

// queues reads "Name@Owner" as the queues that it matches.
func (r *reader) queues(scope topologies.Scope) tomlfile.Parser[[]QueueRef] {
	return tomlfile.Then(topologies.ParseAddressPattern, func(a topologies.AddressPattern) ([]QueueRef, error) {
		return r.matchQueues(a, scope)
	})
}

func (r *reader) matchQueues(a topologies.AddressPattern, scope topologies.Scope) (queues []QueueRef, err error) {
	owners, err := r.match.Owners(a)
	if err != nil {
		return nil, err
	}
	if a.Owner != "" {
		queues = make([]QueueRef, 0, len(owners))
	}
	err = r.match.Queues(a, owners, scope, func(owner topologies.ID, name defs.Name) {
		queues = append(queues, QueueRef{owner, name})
	})
	return queues, err
}
