package check

import (
	"cmp"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// strait is a place on a route, and the largest message that passes it.
type strait struct {
	limit   units.Size
	subject func() analysis.Subject
}

// checkIBMSizes blames the narrowest place after the first store, since a put knows nothing of it.
func (c *checker) checkIBMSizes(j journey) {
	var store *analysis.Hop
	var accepted units.Size
	narrowest := strait{limit: defs.MaxMessageSize}
	for i := range j.Hops {
		hop := &j.Hops[i]
		if limit := route.SizeLimit(hop.Queue); limit < narrowest.limit && (!j.Probe || hop != j.Last()) {
			narrowest = strait{limit, func() analysis.Subject { return c.limiter(hop) }}
		}
		if store == nil && hop.Action == route.Store {
			store, accepted = hop, narrowest.limit
		}
		if hop.IBM != nil && hop.IBM.Channel != nil && hop.IBM.Channel.MaxSize < narrowest.limit {
			narrowest = strait{hop.IBM.Channel.MaxSize, func() analysis.Subject { return c.channelLimiter(hop) }}
		}
	}
	// A limit that a transmission header alone explains is as IBM's defaults have it.
	if store == nil || narrowest.limit >= accepted-route.HeaderSize {
		return
	}
	if f := c.raise(SizeShrinks, narrowest.subject(), ""); f != nil {
		f.say("It takes messages of up to %s bytes, but %s on %s (%v) stores those for %v up to %s, so a larger one is accepted and never delivered.",
			exactly(max(narrowest.limit, 0)), store.Queue.Name, store.Request.Self, store.Queue.At, j.destination(), exactly(accepted))
		f.fix("Raise its limit, or lower that of %s so that such a put is refused.", store.Queue.Name)
	}
}

// limiter is the queue of a hop, or its queue manager if that has the lower MAXMSGL.
func (c *checker) limiter(hop *analysis.Hop) analysis.Subject {
	switch {
	case hop.IBM == nil:
		return c.QueueSubject(hop.At, hop.Queue)
	case hop.Table.Defs.IBM.MaxMessageSize < hop.Queue.IBM.MaxMessageSize:
		return c.ownSubject(hop.At)
	}
	return c.ObjectSubject(hop.At, hop.Queue.IBM)
}

// channelLimiter is whichever of a channel's two ends and the far queue manager has the lowest MAXMSGL.
func (c *checker) channelLimiter(hop *analysis.Hop) analysis.Subject {
	channel, far := hop.IBM.Channel, hop.Crossing.Host
	sets := func(limit units.Size) bool {
		return cmp.Or(limit, defs.MaxMessageSize)-route.HeaderSize <= channel.MaxSize
	}
	switch {
	case sets(channel.Far.MaxMessageSize):
		return c.ChannelSubject(far, channel.Far)
	case sets(channel.Def.MaxMessageSize):
		return c.ChannelSubject(hop.At, channel.Def)
	}
	return c.ownSubject(far)
}

// checkDiscard finds the defaults that together throw away a message that cannot be delivered.
func (c *checker) checkDiscard(j journey) {
	first := &j.Hops[0]
	if first.IBM == nil || len(j.Hops) == 1 || first.Opened().Persistent || first.Opened().Transmission {
		return
	}
	for i := range j.Hops[1:] {
		from, to := &j.Hops[i], &j.Hops[i+1]
		if from.IBM == nil || from.IBM.Channel == nil || !from.IBM.Channel.Fast || to.Table.Defs.External {
			continue
		}
		far, lack := from.IBM.Channel.Far, "it has USEDLQ(NO)"
		if queue := to.Table.DeadLetterQueue(); queue == nil || queue.PutDisabled {
			lack = string(to.Request.Self) + " has no dead-letter queue"
		} else if far.UseDeadQ {
			continue
		}
		if f := c.raise(SilentDiscard, c.ChannelSubject(to.At, far), ""); f != nil {
			opened := first.Opened()
			f.say("A message that it cannot deliver, as to a full queue, is thrown away with no error: %v %s (%v) has DEFPSIST(NO), the channel has NPMSPEED(FAST), and %s.",
				opened.Type, opened.Name, opened.At, lack)
			f.fix("Give %s a DEADQ that the channel may use, or set DEFPSIST(YES) or NPMSPEED(NORMAL).", to.Request.Self)
		}
	}
}
