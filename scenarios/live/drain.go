package live

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// drain is a round of asking every queue manager whether it has work left. It counts only if
// nothing stirs meanwhile, so its answers hold together.
type drain struct {
	stirs int64
	since time.Duration
	asked bool
	round int
	idle  int // how many have said that they have no work
}

// stillness is how long nothing must have stirred before a round begins, and roundTime how long one may take.
const stillness, roundTime = 20 * time.Millisecond, 2 * time.Second

// Drained reports whether nothing is in transit, and the queues that have consumers are empty.
func (n *Network) Drained(consumed func(topologies.ID) []defs.Name) bool {
	d, now := &n.drain, n.world.Clock.Now()
	if d.stirs != n.witness.stirs || now > d.since+roundTime {
		*d = drain{stirs: n.witness.stirs, since: now, round: d.round + 1}
	}
	if !d.asked && now > d.since+stillness {
		d.asked = true
		for _, m := range n.machines {
			m.askForWork(consumed(m.node.ID), d.round)
		}
	}
	return d.idle == len(n.machines)
}

func (m *machine) askForWork(consumed []defs.Name, round int) {
	n := m.network
	answer := func(hasWork bool) {
		if !hasWork && n.drain.round == round {
			n.drain.idle++
		}
	}
	if m.process == nil {
		qm, err := m.examine()
		n.fail(err)
		answer(err != nil || qm.Busy() || slices.ContainsFunc(consumed, func(name defs.Name) bool { return qm.Reserve(name).Depth() > 0 }))
	} else if m.state() == sim.Up {
		m.process.ask(calls.Request{Verb: calls.Status}, func(r *calls.Response) {
			var report calls.Report
			n.fail(json.Unmarshal(r.Body, &report))
			answer(report.Busy || slices.ContainsFunc(report.Queues, func(q calls.QueueReport) bool {
				return q.Depth > 0 && q.Name.QMgr == "" && slices.Contains(consumed, q.Name.Queue)
			}))
		})
	}
}
