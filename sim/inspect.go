package sim

import (
	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/sim/clock"
	"github.com/mqesim/mqesim/sim/disk"
)

// Inspect returns an engine whose queues may be looked at. If the queue manager is down, it is one
// recovered from a copy of the disk, which takes no part in the run.
func (n *Node) Inspect() (*engine.QueueManager, error) {
	if n.qm != nil {
		return n.qm, nil
	}
	duplicate := disk.New(disk.Config{Clock: clock.New(), Pool: &disk.Pool{}})
	duplicate.Load(n.Disk.Image())
	qm, _, err := engine.Inspect(engine.Config{
		Name: n.Name, Table: n.Table(), Folder: duplicate, Rules: n.Rules, Security: n.security(),
	})
	return qm, err
}
