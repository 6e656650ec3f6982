package live

import (
	"context"
	"encoding/json"
	"iter"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// drain is a round of asking every queue manager whether it has work left. It counts only if
// nothing stirs meanwhile, so its answers hold together.
type drain struct {
	stirs     int64
	since     time.Duration
	asked     bool
	round     int
	withoutIt int // how many have said that they have none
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
	return d.withoutIt == len(n.machines)
}

func (m *machine) askForWork(consumed []defs.Name, round int) {
	n := m.network
	answer := func(hasWork bool) {
		if !hasWork && n.drain.round == round {
			n.drain.withoutIt++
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

func (m *machine) examine() (*engine.QueueManager, error) {
	found, err := host.Examine(m.data, engine.Config{Name: m.node.Name, Table: m.node.Table(), Security: host.Security(m.own, nil)})
	if err != nil {
		return nil, err
	}
	return found.QMgr, nil
}

// lastWait bounds the reading of a queue manager's queues.
const lastWait = time.Minute

// Contents is what lies on a queue manager's queues, once the run has taken its last Step. Nothing
// crosses a link after that, so what one has let go of, another has.
func (n *Network) Contents(ctx context.Context, id topologies.ID) (iter.Seq[engine.Content], error) {
	m := n.machines[id]
	if m.process != nil && (!m.process.ready || m.process.stopping) {
		m.process.kill()
		m.process = nil
	}
	if m.process == nil {
		qm, err := m.examine()
		if err != nil {
			return nil, err
		}
		return qm.Contents(), nil
	}
	m.process.signal(resumeSignal)
	ctx, cancel := context.WithTimeout(ctx, lastWait)
	defer cancel()
	c, err := client.Dial(ctx, client.Config{QMgr: m.node.Name, Address: m.process.address, Credentials: n.credentials.Path, Name: m.node.Name})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	var all []engine.Content
	for content, err := range c.Browse(ctx, "", client.Selection{}) {
		if err != nil {
			return nil, err
		}
		content.Queue = m.definition(route.KeyOf(content.Queue))
		all = append(all, content)
	}
	return slices.Values(all), n.witness.tellExpiries(n.wallAt(n.world.Clock.Now()))
}
