package sim

import (
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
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
	return engine.New(engine.Config{
		Name: n.Name, Table: n.Table(), Host: detached{}, Folder: duplicate, Observer: detached{}, Pool: &engine.Pool{}, Rules: n.Rules, Security: n.security(),
	})
}

// detached is the host, observer and timer of an engine that is never started.
type detached struct{}

func (detached) Now() time.Duration                                            { return 0 }
func (detached) Wall() message.WallTime                                        { return 0 }
func (detached) Random() uint64                                                { return 0 }
func (detached) NewTimer(func()) channel.Timer                                 { return detached{} }
func (detached) Dial(defs.Name, defs.Adapter, channel.Endpoint) channel.Socket { return nil }
func (detached) Answering(defs.Name) defs.Name                                 { return "" }
func (detached) Ready()                                                        {}
func (detached) Stopped(error)                                                 {}
func (detached) Set(time.Duration)                                             {}
func (detached) Cancel()                                                       {}
func (detached) Release()                                                      {}
func (detached) Watch(*defs.Queue) engine.QueueObserver                        { return detached{} }
func (detached) Redefined(*route.Table)                                        {}
func (detached) Channels(int)                                                  {}
func (detached) Advanced()                                                     {}
func (detached) Damaged(journal.Damage)                                        {}
func (detached) Discarded(*message.Message, defs.Reason)                       {}
func (detached) Depth(int64)                                                   {}
func (detached) Arrived(*engine.Arrival)                                       {}
func (detached) Expired(*message.Message)                                      {}
func (detached) HeldUp(*message.Message, defs.Reason)                          {}
