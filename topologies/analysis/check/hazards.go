package check

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// checkDeparture looks at what follows a route's first queue. A later one is the first of other routes.
func (c *checker) checkDeparture(j journey) {
	if j.Outcome != analysis.Delivered || j.Hops[0].Action != route.Store {
		return
	}
	store := c.QueueSubject(j.Hops[0].At, j.Hops[0].Queue)
	c.checkStaging(j, store)
	c.checkSizes(j, store)
	if pull := j.Hops[0].Pull; pull != nil {
		c.checkExpiry(j.Hops[0].Queue, pull, store)
		c.checkPullThrough(j, pull)
	}
}

func (c *checker) checkStaging(j journey, store analysis.Subject) {
	if relay := &j.Hops[1]; relay.Action == route.Pass {
		if f := c.raise(UnstagedRelay, store, c.qmgr(relay.At).TableName()); f != nil {
			from, by, to := j.Sources[0], relay.Request.Self, j.Hops[2].Request.Self
			f.say("Its messages for %s move only while both %s > %s and %s > %s are up, since %s stores nothing.", j.Hops[0].Address.QMgr, from, by, by, to, by)
			f.fix("Stage them on %s, with an async remote queue or a store-and-forward queue there.", by)
		}
	}
}

func (c *checker) checkSizes(j journey, store analysis.Subject) {
	narrowest := &j.Hops[0]
	for i := range j.Hops {
		hop := &j.Hops[i]
		if route.SizeLimit(hop.Queue) < route.SizeLimit(narrowest.Queue) && (!j.Probe || hop != j.Last()) {
			narrowest = hop
		}
	}
	if narrowest == &j.Hops[0] {
		return
	}
	c.raise(SizeShrinks, store, "")
	// The fix must do for all the routes from this queue, so the least limit is the one to give.
	if f, limit := c.found[identityOf(SizeShrinks, store, "")], route.SizeLimit(narrowest.Queue); f.Detail == "" || limit < f.sizeLimit {
		f.sizeLimit = limit
		f.say("It stores messages of up to %s bytes, but %s on %s (%v) takes only %s, so a larger one is accepted and never delivered.",
			exactly(route.SizeLimit(j.Hops[0].Queue)), narrowest.Queue.Name, narrowest.Request.Self, narrowest.Queue.At, exactly(limit)).
			fix("Give it max_message_size = %d, so that such a put is refused, or raise the later limit.", int64(limit))
	}
}

// exactly gives every digit, since two limits may differ by less than Size shows.
func exactly(size units.Size) string { return units.FormatCount(int64(size)) }

func (c *checker) checkExpiry(queue *defs.Queue, pull *analysis.Pull, store analysis.Subject) {
	if queue.Expiry > 0 && queue.Expiry < pull.Home.Poll {
		puller := c.qmgr(pull.Puller()).TableName()
		c.raise(ExpiresBeforePoll, store, puller).
			say("Its messages expire after %s, but %s polls only every %s (%v).", units.FormatDuration(queue.Expiry), puller, units.FormatDuration(pull.Home.Poll), pull.Home.At).
			fix("Make expiry longer than poll, with room for an outage.")
	}
}

// checkStorage leaves alone a local queue that no definition elsewhere sends to: it may well be meant as scratch.
func (c *checker) checkStorage(j journey) {
	if j.Outcome != analysis.Delivered || len(j.Hops) == 1 {
		return
	}
	first, last := &j.Hops[0], j.Last()
	if first.Action == route.Store {
		c.checkStore(first, first.Queue)
	}
	if first.Queue == nil || j.Probe || last.Queue.Storage == defs.Disk || last.Table.Defs.External || c.volatile[last.Queue] {
		return
	}
	c.volatile[last.Queue] = true
	c.checkStore(last, last.Queue)
	if last.Request.Address.Queue == j.Queues[0] {
		for _, alike := range last.Alike(j.Queues) {
			if alike.Action == route.Deliver {
				c.checkStore(last, alike.Queue)
			}
		}
	}
}

// checkStore reports the line that sets the storage, once, however many queues it reaches.
func (c *checker) checkStore(hop *analysis.Hop, queue *defs.Queue) {
	if queue.Storage == defs.Disk {
		return
	}
	subject := c.QueueSubject(hop.At, queue)
	if queue.Storage == hop.Table.Defs.Storage {
		subject = c.QMgrSubject(hop.At)
	}
	subject.File, subject.Line = queue.StorageAt.File, queue.StorageAt.Line
	loss := "a power loss can undo what it has acknowledged"
	if queue.Storage == defs.Memory {
		loss = "any restart loses them"
	}
	c.raise(VolatileStore, subject, "").
		say("Messages between queue managers rest on %s@%s, whose storage is %v: %s.", queue.Name, hop.Request.Self, queue.Storage, loss).
		fix(`Set storage = "disk" for the queues that carry them.`)
}
