package engine

import (
	"time"

	"github.com/mqesim/mqesim/engine/channel"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
)

// Inspect recovers a queue manager only to be looked at, so it needs no Host, Observer or Pool.
// Recovery writes, so the folder should be a copy.
func Inspect(config Config) (*QueueManager, []journal.Damage, error) {
	d := &detached{}
	config.Host, config.Observer, config.Pool = d, d, &Pool{}
	q, err := New(config)
	return q, d.damage, err
}

// detached is the host, observer and timer of an engine that is never started.
type detached struct{ damage []journal.Damage }

func (*detached) Now() time.Duration                                            { return 0 }
func (*detached) Wall() message.WallTime                                        { return 0 }
func (*detached) Random() uint64                                                { return 0 }
func (d *detached) NewTimer(func()) channel.Timer                               { return d }
func (*detached) Dial(defs.Name, defs.Adapter, channel.Endpoint) channel.Socket { return nil }
func (*detached) Answering(defs.Name) defs.Name                                 { return "" }
func (*detached) Ready()                                                        {}
func (*detached) Stopped(error)                                                 {}
func (*detached) Set(time.Duration)                                             {}
func (*detached) Cancel()                                                       {}
func (*detached) Release()                                                      {}
func (d *detached) Watch(*defs.Queue) QueueObserver                             { return d }
func (*detached) Redefined(*route.Revision)                                     {}
func (*detached) Channels(int)                                                  {}
func (*detached) Advanced()                                                     {}
func (d *detached) Damaged(damage journal.Damage)                               { d.damage = append(d.damage, damage) }
func (*detached) Discarded(*message.Message, defs.Reason)                       {}
func (*detached) Depth(int64)                                                   {}
func (*detached) Arrived(*Arrival)                                              {}
func (*detached) Expired(*message.Message)                                      {}
func (*detached) HeldUp(*message.Message, defs.Reason)                          {}
