package analysis

import (
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/topologies"
)

// channel is the IBM MQ channel that is to take the message from the hop's queue, or nil.
func (h *Hop) channel() *route.Channel {
	if h.IBM == nil {
		return nil
	}
	return h.IBM.Channel
}

// code is IBM MQ's reason code for the hop's refusal, if it has one.
func (h *Hop) code() defs.Code {
	switch {
	case h.IBM == nil:
		return 0
	case h.Action == route.Refuse:
		return h.IBM.Code
	}
	return h.Table.CodeOf(h.Refusal, 0)
}

// transmit sends the message from the transmission queue of the last hop.
func (w *Walker) transmit() {
	hop := w.here()
	c := hop.channel()
	crossing, reason := w.run(hop.At, c)
	if hop.Crossing = crossing; reason != defs.OK {
		w.fail(reason)
		return
	}
	if hop.Choked() {
		w.fail(defs.TooLarge)
		return
	}
	request := route.Request{Address: hop.Address, Arrival: route.FromChannel}
	if c.Key != "" {
		request.Arrival = route.FromCluster
	}
	w.reach(hop.Crossing.Host, request)
}

// Choked reports whether the hop's channel runs, but has no room for more than a transmission header.
func (h *Hop) Choked() bool {
	return h.channel() != nil && h.Crossing.Channel == Dialled && h.channel().MaxSize == 0
}

// run says whether a channel from a queue manager can run. There need be no channel.
func (w *Walker) run(at topologies.ID, c *route.Channel) (crossing Crossing, reason defs.Reason) {
	if c == nil {
		return crossing, defs.NoRoute
	}
	crossing.Host, _ = w.Topology.Find(c.Peer)
	called := false
	if c.Call != nil {
		_, obstacle := w.Dial(crossing.Host, c.Call)
		called = obstacle == topologies.Clear
	}
	served := called && c.Def.Type == defs.ServerChannel
	if c.Connection != nil && !served {
		_, crossing.Obstacle = w.Dial(at, c.Connection)
	}
	switch {
	case w.rulesOnly && c.Far != nil:
	case w.Topology.QMgrs[at].Table().Stopped(c) || c.Dormant(called):
		return crossing, defs.ChannelStopped
	case !served && c.Def.Type == defs.ServerChannel && c.Def.ConnectionName == "":
		return crossing, defs.ChannelStopped
	case c.Far == nil || c.Far.Stopped || !served && (c.Connection == nil || crossing.Obstacle != topologies.Clear):
		return crossing, defs.Unreachable
	}
	crossing.Channel = Dialled
	return crossing, defs.OK
}

// likely keeps those of a cluster's candidates that the workload algorithm can choose while no fault
// strikes. A channel that cannot run looks sound until it is first tried. What is put for it by then
// is reassigned, unless it is bound to a queue manager that no other channel reaches.
func (w *Walker) likely(at topologies.ID, candidates []route.Candidate) []route.Candidate {
	table := w.Topology.QMgrs[at].Table()
	untried := func(c *route.Channel) route.State {
		if table.Stopped(c) {
			return route.Stopped
		}
		return route.Inactive
	}
	tried := func(c *route.Channel) route.State {
		if _, reason := w.run(at, c); reason == defs.Unreachable {
			return route.Retrying
		}
		return untried(c)
	}
	first := route.Prefer(slices.Clone(candidates), untried)
	kept := route.Prefer(candidates, tried)
	for _, c := range first {
		sameOwner := func(other route.Candidate) bool {
			return other.IBM.Instance.Channel.Peer == c.IBM.Instance.Channel.Peer
		}
		if c.IBM.Bound() && !slices.ContainsFunc(kept, sameOwner) {
			kept = append(kept, c)
		}
	}
	return kept
}

// deadLetters reports whether the queue manager of the last hop dead-letters what it fails for a reason.
func deadLetters(hops []Hop, reason defs.Reason) bool {
	last := &hops[len(hops)-1]
	if last.Choked() {
		return last.channel().Def.UseDeadQ && last.Table.DeadLetterQueue() != nil
	}
	if last.IBM == nil || len(hops) == 1 {
		return last.Table.DeadLetters(reason)
	}
	c := hops[len(hops)-2].channel()
	return c != nil && c.Far.UseDeadQ && last.Refusal != defs.OK && route.Undeliverable(reason) && last.Table.DeadLetterQueue() != nil
}

// ibmProblem is Problem, for a route whose last hop is at an IBM MQ queue manager.
func (w *Walker) ibmProblem(r *Route) string {
	hop := r.Last()
	at := hop.Request.Self
	switch {
	case hop.Action == route.Refuse && r.Code == 0:
		return fmt.Sprintf("on %s, %s", at, hop.IBM.Why)
	case hop.Action == route.Refuse:
		return fmt.Sprintf("on %s, %s (%v)", at, hop.IBM.Why, r.Code)
	case r.Reason == defs.Loop:
		return w.whyLoop(r)
	case hop.Refusal != defs.OK:
		return fmt.Sprintf("on %s, queue %s takes no message (%v)", at, hop.Queue.Name, r.Code)
	case hop.KeptFor != "" && hop.shut():
		return fmt.Sprintf("the transmission queue %s on %s has GET(DISABLED)", hop.Queue.Name, at)
	case hop.KeptFor != "":
		return w.whyNotPulled(hop)
	}
	return w.whyIdle(hop)
}

func (w *Walker) whyIdle(hop *Hop) string {
	at, c := hop.Request.Self, hop.channel()
	if c == nil {
		return fmt.Sprintf("no channel serves the transmission queue %s on %s", hop.Queue.Name, at)
	}
	what := fmt.Sprintf("channel %s on %s", c.Def.Name, at)
	switch _, reason := w.run(hop.At, c); {
	case hop.shut():
		return fmt.Sprintf("%s cannot run, since its transmission queue %s has GET(DISABLED)", what, hop.Queue.Name)
	case hop.Choked():
		return fmt.Sprintf("%s carries no message, since a MAXMSGL leaves no room beside the %d bytes of a transmission header", what, int64(route.HeaderSize))
	case hop.Table.Stopped(c):
		return what + " is stopped"
	case reason == defs.ChannelStopped && c.Def.ConnectionName == "":
		return what + " has no CONNAME, and no requester calls it"
	case reason == defs.ChannelStopped:
		return what + " is inactive, and no trigger starts it"
	case c.Peer == "" || c.Connection == nil:
		return fmt.Sprintf("the CONNAME of %s, %q, reaches no queue manager here", what, c.Def.ConnectionName)
	case c.Far == nil:
		return fmt.Sprintf("%s has no channel %s that can receive from the %v on %s", c.Peer, c.Def.Name, c.Def.Type, at)
	case c.Far.Stopped:
		return fmt.Sprintf("channel %s on %s is stopped", c.Def.Name, c.Peer)
	}
	return w.obstruction(hop.At, c.Connection, hop.Crossing)
}

// shut reports whether the hop's queue has GET(DISABLED).
func (h *Hop) shut() bool { return h.IBM != nil && h.Queue.IBM.GetDisabled }
