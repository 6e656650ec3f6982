package engine

import (
	"reflect"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/collections"
)

// redefine puts an MQe queue manager's new definitions in force, if there are any. A stored message
// stays on its queue, and leaves that as they say. What they leave as it was is not even visited.
func (q *QueueManager) redefine(r *route.Revision) {
	if r == nil {
		return
	}
	lanes, visits := q.admin.affectedLanes(r), q.admin.affectedVisits(r)
	q.table, q.destinations, q.lastPut, q.lastLane = r.To, collections.Table[defs.Address, *destination]{}, nil, nil
	q.observer.Redefined(r)
	for _, key := range r.Queues {
		if queue := q.queues.Get(key); queue != nil {
			secured := queue.def.Secured()
			if queue.define(key); !secured && queue.def.Secured() {
				q.sealAnew()
			}
		}
	}
	for _, old := range r.Replaced {
		q.redefineOutlets(old, q.table.Connection(old.Name))
	}
	if r.Properties {
		q.endUnlistened()
	}
	q.keeper.redefined(r)
	for _, v := range visits {
		if _, live := v.routed(); live && v.outdatedBy(r) {
			v.cut()
		}
	}
	failovers := q.dismissFailovers(r)
	for _, l := range lanes {
		l.place.setStorage(q)
		l.reaim(failovers)
	}
	if q.phase == running {
		q.restartPullers(r)
		for _, l := range lanes {
			l.kick()
		}
	}
}

// redefineOutlets keeps the channels of a connection that would dial as it did. It is nil if it is gone.
func (q *QueueManager) redefineOutlets(old, def *defs.Connection) {
	for _, secured := range []bool{false, true} {
		switch o := q.outlets.Remove(outletKey{old, secured}); {
		case o == nil:
		case def != nil && dialsAlike(*def, *old):
			if o.def = def; o.dialled != nil {
				o.dialled.Connection = def
			}
			q.outlets.Add(o.outletKey, o)
		case o.dialled != nil:
			o.dialled.End()
		}
	}
}

func dialsAlike(a, b defs.Connection) bool {
	a.Aliases, a.At = b.Aliases, b.At
	return reflect.DeepEqual(a, b)
}

func (e *relayEnd) outdatedBy(r *route.Revision) bool { return r.Onward }

func (in *inlet) outdatedBy(r *route.Revision) bool {
	p := in.place
	return p == nil || in.guarded != nil || p.queue.def.Secured() || p.reason != defs.OK ||
		route.SizeLimit(p.queue.def) != route.SizeLimit(r.From.Queue(route.KeyOf(p.queue.def))) ||
		p.lane == nil && !in.q.leadsTo(in.errand, p.queue) || p.lane != nil && r.Onward
}

func (s *servant) outdatedBy(*route.Revision) bool { return !s.queue.q.leadsTo(s.errand, s.queue) }

func (q *QueueManager) leadsTo(asked errand, local *queue) bool {
	c := q.resolve(asked.request())
	return c.Action == route.Deliver && route.KeyOf(c.Queue) == route.KeyOf(local.def)
}

// dismissFailovers ends those whose exits are gone, and gives the direct connections that they had found unreachable.
func (q *QueueManager) dismissFailovers(r *route.Revision) (down map[defs.Name]bool) {
	if q.rerouted == nil {
		return nil
	}
	down = map[defs.Name]bool{}
	for _, name := range r.Exits {
		for _, first := range []route.Exit{r.From.Passing(defs.Address{QMgr: name}), r.From.Toward(name)} {
			if f := q.rerouted.failovers.Remove(first); f != nil {
				for exit := f.first; exit != f.current; exit = exit.Fallback() {
					down[exit.Connection.Name] = true
				}
				f.dismiss()
			}
		}
	}
	return down
}

// reaim has a lane that had failed over stay where it was, until the scouts say otherwise.
func (l *lane) reaim(down map[defs.Name]bool) {
	first, keptFor := l.leaving()
	if f := l.q.attemptAt(first, l.place.address).failover; f != nil && l.detours() > 0 {
		for f.current.FailsOver() && down[f.current.Connection.Name] {
			f.moveOn(l.place.address)
		}
	}
	toward := l.exit.Toward
	if l.aim(first, keptFor); l.exit.Toward != toward || l.state == resting {
		l.endSession()
	}
}

// restartPullers has a home-server queue pull at once only if it has changed, or was not done.
// The queue manager's aliases are a part of every pull.
func (q *QueueManager) restartPullers(r *route.Revision) {
	var homes []*defs.Queue
	affected := map[route.QueueKey]bool{}
	for _, key := range r.Queues {
		if key.Type == defs.HomeServer {
			homes, affected[key] = append(homes, q.table.Queue(key)), true
		}
	}
	if r.Properties {
		homes = q.table.HomeServers()
	} else if len(homes) == 0 {
		return
	}
	former := map[route.QueueKey]*puller{}
	q.pullers = slices.DeleteFunc(q.pullers, func(p *puller) bool {
		key := route.KeyOf(p.def)
		if r.Properties || affected[key] {
			former[key] = p
			p.dismiss()
		}
		return former[key] != nil
	})
	for _, def := range homes {
		if def != nil {
			q.startPuller(def, former[route.KeyOf(def)])
		}
	}
}

// everyConnection lists the connections, and then those that changes have done away with.
func (q *QueueManager) everyConnection() []*defs.Connection {
	if q.admin == nil {
		return q.table.Connections()
	}
	return append(q.table.Connections(), q.admin.state.Former()...)
}

// endUnlistened ends the channels that no listener fits any longer.
func (q *QueueManager) endUnlistened() {
	for _, c := range q.channels.All() {
		if _, fits := defs.ChannelLimit(q.table.Defs.Listeners, c.Adapter, c.Hello.Channel); !fits && !c.Dialled() && c.Proven {
			c.End()
		}
	}
}
