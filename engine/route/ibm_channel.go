package route

import (
	"cmp"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
)

// Channel is an IBM MQ message channel as its sending end sees it, with what its two ends agree on.
type Channel struct {
	// Def is a sender or a server. For a cluster channel it is the far end's cluster receiver, from
	// which each member makes its own sender.
	Def *defs.IBMChannel
	// Peer is the queue manager at the far end, or "". Far is the channel there that fits, or nil.
	Peer defs.Name
	Far  *defs.IBMChannel
	// Connection is what it dials, or nil if it cannot. Call is that of a requester that calls it.
	Connection, Call *defs.Connection
	// Queue is the transmission queue of a sender or a server, or nil if XMITQ names none.
	Queue *defs.Queue
	// Triggered says that messages on its transmission queue can start it.
	Triggered bool
	Fast      bool
	// MaxSize is the largest message that it carries, without the transmission header.
	MaxSize units.Size
	// Key tells a cluster channel from all others, and is "" for other kinds.
	Key defs.Name
}

// Call is a requester channel that has a queue manager to call.
type Call struct {
	Def        *defs.IBMChannel
	Connection *defs.Connection
}

// Channels are the queue manager's senders and servers.
func (t *Table) Channels() []*Channel { return t.ibm.channels }

// Calls are the queue manager's requesters that start out running.
func (t *Table) Calls() []*Call { return t.ibm.calls }

// Requesters are Calls, and those that wait to be started.
func (t *Table) Requesters() []*Call { return t.ibm.requesters }

// Serving is the sender or server that empties a transmission queue, or nil.
func (t *Table) Serving(queue *defs.Queue) *Channel { return t.ibm.serving[queue.Name] }

// ChannelEnd returns the queue manager's own channel with this name, or nil.
func (t *Table) ChannelEnd(name defs.Name) *defs.IBMChannel { return t.ibm.ends[name] }

// ClusterChannel returns the cluster channel with this key, or nil.
func (t *Table) ClusterChannel(key defs.Name) *Channel { return t.ibm.directory.byKey[key] }

// Stopped reports whether a channel from this queue manager waits for an operator.
func (t *Table) Stopped(c *Channel) bool {
	if c.Key == "" {
		return c.Def.Stopped || c.Queue.IBM.GetDisabled
	}
	own := t.ChannelEnd(c.Def.Name)
	return own != nil && own.Type == defs.ClusterSender && own.Stopped || t.ClusterQueue(c).IBM.GetDisabled
}

// Dormant reports whether a channel that is not stopped starts out inactive, and nothing starts it.
// called says that its requester gets through.
func (c *Channel) Dormant(called bool) bool {
	return c.Key == "" && c.Def.Inactive && !c.Triggered && !called
}

func (t *Table) addChannel(def *defs.IBMChannel, number int) {
	c := &Channel{Def: def, Queue: t.transmission(def.XmitQ), MaxSize: t.ibm.carries(def)}
	far := t.ibm.directory.sites[def.Peer]
	if caller := t.ibm.directory.callers[defs.Address{Queue: def.Name, QMgr: t.ibm.Name}]; caller != nil && (far == caller || far == nil && def.Type == defs.ServerChannel) {
		far, c.Call = caller, connectionOf(caller.ends[def.Name], t.ibm.Name, def)
	}
	if far != nil {
		c.meet(far)
	}
	if def.Peer == c.Peer && c.Peer != "" {
		c.Connection = connectionOf(def, c.Peer, c.Far)
		t.numbers[c.Connection] = number
	}
	if t.ibm.channels = append(t.ibm.channels, c); c.Queue == nil {
		return
	}
	trigger := c.Queue.IBM.Trigger
	c.Triggered = trigger.On && trigger.Type != defs.TriggerNone && trigger.InitQ == defs.ChannelInitQ &&
		cmp.Or(trigger.Channel, def.Name) == def.Name && def.ConnectionName != ""
	// Only one channel at a time can have a transmission queue open.
	if rival := t.Serving(c.Queue); rival == nil || slices.Compare(c.merits(), rival.merits()) > 0 {
		t.ibm.serving[c.Queue.Name] = c
	}
}

func (c *Channel) meet(far *site) {
	c.Peer = far.Name
	if end := far.ends[c.Def.Name]; end != nil && c.Def.Type.Feeds(end.Type) {
		c.Far, c.Fast, c.MaxSize = end, c.Def.Fast && end.Fast, min(c.MaxSize, far.carries(end))
	}
}

func (c *Channel) merits() []int {
	return []int{score(!c.Def.Stopped), score(!c.Dormant(c.Call != nil)), score(c.Far != nil), score(c.Triggered)}
}

func score(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (t *Table) addCall(def *defs.IBMChannel, number int) {
	if far := t.ibm.directory.sites[def.Peer]; far != nil {
		call := &Call{def, connectionOf(def, def.Peer, far.ends[def.Name])}
		t.ibm.requesters, t.numbers[call.Connection] = append(t.ibm.requesters, call), number
		if !def.Stopped && !def.Inactive {
			t.ibm.calls = append(t.ibm.calls, call)
		}
	}
}

// carries is the largest message that one of the site's channels allows.
func (s *site) carries(def *defs.IBMChannel) units.Size {
	limit := s.Defs.IBM.MaxMessageSize
	return max(0, min(cmp.Or(def.MaxMessageSize, limit), limit)-HeaderSize)
}

// usualHeartbeat stands in for TCP's keep-alive on a channel that has no heartbeats.
const usualHeartbeat = 5 * time.Minute

// connectionOf is what a channel dials. There need be no far end. DISCINT is the channel's own business.
func connectionOf(def *defs.IBMChannel, peer defs.Name, far *defs.IBMChannel) *defs.Connection {
	c := &defs.Connection{Name: def.Name, Host: peer, Tuning: defs.DefaultTuning, At: def.At}
	c.Heartbeat, c.IdleClose = cmp.Or(def.Heartbeat, usualHeartbeat), units.MaxDuration
	if far != nil {
		c.Heartbeat = max(c.Heartbeat, far.Heartbeat)
	}
	c.Timeout = min(max(c.Heartbeat, c.Timeout), time.Minute)
	return c
}
