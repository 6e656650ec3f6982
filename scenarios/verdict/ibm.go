package verdict

import (
	"fmt"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// ibmMeanings stand in for meanings where messages pass IBM MQ.
var ibmMeanings = map[defs.Reason]string{
	defs.QueueFull:   "A queue on the way is at its MAXDEPTH or max_depth (2053 MQRC_Q_FULL): raise that, or have it emptied sooner.",
	defs.TooLarge:    "They are longer than a MAXMSGL or max_message_size on the way. A transmission queue or a channel needs 428 bytes more.",
	defs.Unreachable: "The channel cannot connect, and is retrying: the far queue manager is down or cut off.",
	defs.ChannelStopped: "Nothing starts the channel again: it has been idle for its DISCINT and has no trigger, " +
		"or it has used up its retries, or it is a server whose requester has gone.",
}

// fleetingNote says why a trouble's messages are not persistent, and is empty if they are.
func (f flowCase) fleetingNote(t *ledger.Trouble) string {
	if f.def.NonPersistent {
		return fmt.Sprintf("The flow's messages are not persistent (%s).", f.def.At)
	}
	if id, _ := f.Scenario.Topology.Find(defs.Name(t.Source)); len(f.def.Topics) > 0 && !f.def.Persistent {
		if persistent, _ := f.Scenario.Topology.QMgrs[id].Table().TopicSettings(f.def.Topics[0]); !persistent {
			return "They are not persistent: the flow does not say, and no TOPIC at or above theirs has DEFPSIST(YES)."
		}
	}
	if _, r := f.routeOf(t, (*analysis.Route).Fleeting); r != nil && !f.def.Persistent {
		opened := r.Hops[0].Opened()
		return fmt.Sprintf("They are not persistent: the flow does not say, and %s has DEFPSIST(NO), the default (%s).", opened.Name, opened.At)
	}
	return ""
}

// explainFast is for non-persistent messages that were lost from a fast channel's transmission queue.
func (f flowCase) explainFast(t *ledger.Trouble, s subject, taken bool) []string {
	fleeting, hop, held := f.fleetingNote(t), f.hopOn(t), defs.Reason(t.Held)
	if fleeting == "" || hop == nil || hop.IBM == nil || hop.IBM.Channel == nil || !hop.IBM.Channel.Fast {
		return nil
	}
	c := hop.IBM.Channel
	fast := fmt.Sprintf("That channel has NPMSPEED(FAST), the default (%s).", c.Def.At)
	switch {
	case route.Undeliverable(held) && held != defs.Loop:
		return []string{
			fmt.Sprintf("%s %s discarded by channel %s from %s to %s, as %s.", s.they, s.were, c.Def.Name, t.Queue.Owner, c.Peer, held),
			f.meaning(t, held), fast, "No dead-letter queue took them: DEADQ is blank by default.", fleeting,
		}
	case !taken:
		return []string{fmt.Sprintf("%s %s on the way from %s when its channel broke.", s.they, s.were, t.Queue), fast, fleeting}
	}
	return nil
}

// blockageNotes say why a message that cannot be delivered stays on a transmission queue.
func (f flowCase) blockageNotes(t *ledger.Trouble) []string {
	switch hop := f.hopOn(t); {
	case hop == nil || hop.IBM == nil:
	case hop.KeptFor != "" && defs.Reason(t.Reason) != defs.NotPulled:
		return []string{fmt.Sprintf("All waits behind a message that the listener on %s cannot take, and it stops after max_failures.", hop.KeptFor)}
	case hop.IBM.Channel != nil && route.Undeliverable(defs.Reason(t.Reason)):
		return []string{fmt.Sprintf("No dead-letter queue takes the first of them, so channel %s ends, and all behind it waits.", hop.IBM.Channel.Def.Name)}
	}
	return nil
}

// clusterNotes say how a cluster may have reordered messages.
func (f flowCase) clusterNotes(t *ledger.Trouble) []string {
	if _, r := f.routeOf(t, (*analysis.Route).Balanced); r == nil {
		return nil
	}
	return []string{"A cluster keeps no order among messages that take different channels, or that are reassigned when a channel fails."}
}
