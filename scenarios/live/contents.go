package live

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/host"
	"github.com/mqesim/mqesim/engine/host/client"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
)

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
	contents, err := n.machines[id].contents(ctx)
	if err != nil {
		return nil, err
	}
	return contents, n.witness.tellExpiries(n.wallAt(n.world.Clock.Now()))
}

func (m *machine) contents(ctx context.Context) (iter.Seq[engine.Content], error) {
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
	c, err := client.Dial(ctx, client.Config{QMgr: m.node.Name, Address: m.process.address, Credentials: m.network.credentials.Path, Name: m.node.Name})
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
	return slices.Values(all), nil
}
