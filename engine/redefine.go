package engine

import (
	"iter"
	"reflect"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/collections"
)

// redefine puts an MQe queue manager's new definitions in force. A stored message stays on its queue,
// and leaves that as they say. What they leave as it was goes on undisturbed.
func (q *QueueManager) redefine(table *route.Table) {
	old := q.table
	if table == old {
		return
	}
	q.table, q.destinations, q.lastPut, q.lastLane = table, collections.Table[defs.Address, *destination]{}, nil, nil
	q.observer.Redefined(table)
	for queue := range q.queues.Values() {
		secured := queue.def.Secured()
		if queue.define(route.KeyOf(queue.def)); !secured && queue.def.Secured() {
			q.sealAnew()
		}
	}
	q.redefineOutlets()
	q.endUnlistened()
	q.keeper.redefined(old)
	q.cutSessions(old)
	failovers := q.dismissFailovers()
	for l := range q.lanes.Values() {
		l.place.setStorage(q)
		l.reaim(failovers)
	}
	if q.phase == running {
		q.restartPullers()
		for l := range q.lanes.Values() {
			l.kick()
		}
	}
}

// redefineOutlets keeps the channel of each connection that would dial as it did.
func (q *QueueManager) redefineOutlets() {
	old := q.outlets
	q.outlets = collections.Table[outletKey, *outlet]{}
	for o := range old.Values() {
		def := q.table.Connection(o.def.Name)
		if def == nil || def != o.def && !dialsAlike(*def, *o.def) || q.outlets.Get(outletKey{def, o.secured}) != nil {
			if o.dialled != nil {
				o.dialled.End()
			}
			continue
		}
		if o.def = def; o.dialled != nil {
			o.dialled.Connection = def
		}
		q.outlets.Add(o.outletKey, o)
	}
}

func dialsAlike(a, b defs.Connection) bool {
	a.Aliases, a.At = b.Aliases, b.At
	return reflect.DeepEqual(a, b)
}

// cutSessions has those who send here ask anew, if they might now get another answer.
func (q *QueueManager) cutSessions(old *route.Table) {
	rerouted := !q.table.RoutesAs(old)
	resized := func(def *defs.Queue) bool {
		return route.SizeLimit(def) != route.SizeLimit(old.Queue(route.KeyOf(def)))
	}
	for _, handler := range q.channels.Handlers() {
		switch h := handler.(type) {
		case *relayEnd:
			if rerouted || h.failover != nil {
				h.cut()
			}
		case *inlet:
			if h.place == nil || h.guarded != nil || h.place.queue.def.Secured() || h.place.reason != defs.OK || resized(h.place.queue.def) ||
				h.place.lane == nil && !q.leadsTo(h.address, h.place.queue) || h.place.lane != nil && rerouted {
				h.cut()
			}
		case *servant:
			if !q.leadsTo(h.address, h.queue) {
				h.cut()
			}
		}
	}
}

func (q *QueueManager) leadsTo(address defs.Address, local *queue) bool {
	c := q.resolve(route.Request{Address: address, Arrival: route.FromChannel})
	return c.Action == route.Deliver && route.KeyOf(c.Queue) == route.KeyOf(local.def)
}

// dismissFailovers ends them all, and gives the direct connections that they had found unreachable.
func (q *QueueManager) dismissFailovers() (down map[defs.Name]bool) {
	if q.rerouted == nil {
		return nil
	}
	down = map[defs.Name]bool{}
	for f := range q.rerouted.failovers.Values() {
		for exit := f.first; exit != f.current; exit = exit.Fallback() {
			down[exit.Connection.Name] = true
		}
		f.dismiss()
	}
	q.rerouted.failovers = collections.Table[route.Exit, *failover]{}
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
func (q *QueueManager) restartPullers() {
	former := map[route.QueueKey]*puller{}
	for _, p := range q.pullers {
		former[route.KeyOf(p.def)] = p
		p.dismiss()
	}
	q.pullers = nil
	for _, def := range q.table.HomeServers() {
		q.startPuller(def, former[route.KeyOf(def)])
	}
}

// everyConnection yields the connections, and then those that changes have done away with.
func (q *QueueManager) everyConnection() iter.Seq[*defs.Connection] {
	return func(yield func(*defs.Connection) bool) {
		for i := range q.table.Defs.Connections {
			if !yield(&q.table.Defs.Connections[i]) {
				return
			}
		}
		if q.admin != nil {
			q.admin.state.Former()(yield)
		}
	}
}

// endUnlistened ends the channels that no listener fits any longer.
func (q *QueueManager) endUnlistened() {
	for _, c := range q.channels.All() {
		if _, fits := defs.ChannelLimit(q.table.Defs.Listeners, c.Adapter, c.Hello.Channel); !fits && !c.Dialled() && c.Proven {
			c.End()
		}
	}
}
