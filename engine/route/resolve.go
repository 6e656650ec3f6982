package route

import "github.com/mqesim/mqesim/engine/defs"

// MaxHops is the most channels that a message crosses. One that would go further is in a loop.
const MaxHops = 255

// Request is a message at a queue manager.
type Request struct {
	// Self is the queue manager's own name.
	Self    defs.Name
	Address defs.Address
	Arrival Arrival
	// Toward is that of the Exit by which the message came.
	Toward defs.Name
}

// Arrival is how a message came to a queue manager.
type Arrival uint8

// The ways to arrive.
const (
	FromApplication Arrival = iota
	FromChannel
	FromPull
	FromCluster // over an IBM MQ cluster channel
	// Reassigned is a message that waits for a cluster channel which cannot connect.
	Reassigned
)

// Action is what a queue manager does with a message.
type Action uint8

// The actions.
const (
	Refuse  Action = iota
	Deliver        // store it on a local queue
	Store          // store it on a queue from which it is sent on
	Pass           // pass it on, storing nothing
)

// Rule is the number of a routing rule.
type Rule uint8

// The rules that end a resolution. Rule 2 only renames: see Candidate.Renamed.
const (
	// InTransit is no rule: the frames are on their way to another queue manager.
	InTransit   Rule = 0
	OwnQueue    Rule = 1
	RemoteQueue Rule = 3
	Listed      Rule = 4
	Discovery   Rule = 5
	NoRule      Rule = 6
)

// Candidate is one thing that may be done with a message, with the definitions that led to it.
type Candidate struct {
	Rule   Rule
	Action Action
	// Address is the message's address from here on.
	Address defs.Address
	// Renamed is the connection whose alias the address gave, or nil.
	Renamed *defs.Connection
	// Queue stores the message or, for Pass, is the synchronous remote queue or nil.
	Queue *defs.Queue
	// Exit is for Pass. A stored message leaves as Table.Leaving says.
	Exit Exit
	// Reason is for Refuse.
	Reason defs.Reason
	// IBM is set at an IBM MQ queue manager, where Exit and Renamed are not.
	IBM *Resolution
}

// Resolve applies the first rule that fits, and appends what may be done to candidates, the best
// first. There is always at least one.
func (t *Table) Resolve(candidates []Candidate, request Request) []Candidate {
	if t.ibm != nil {
		return t.resolveIBM(candidates, request)
	}
	c := t.firstRule(request)
	if c.Action == Pass && c.Exit.Reason != defs.OK {
		c.Action, c.Reason = Refuse, c.Exit.Reason
	}
	if c.Action == Refuse && t.Defs.External && request.Arrival != FromApplication {
		c = Candidate{Rule: OwnQueue, Action: Deliver, Address: c.Address, Queue: t.Local(c.Address.Queue)}
	}
	return append(candidates, c)
}

func (t *Table) firstRule(request Request) Candidate {
	c := Candidate{Address: request.Address}
	if request.Toward != "" && !t.Answers(request.Self, request.Toward) {
		c.Rule, c.Action, c.Exit = InTransit, Pass, t.Toward(request.Toward)
		return c
	}
	if c.Address.QMgr == "" || t.Answers(request.Self, c.Address.QMgr) {
		if c.Rule, c.Action, c.Queue = OwnQueue, Deliver, t.Local(c.Address.Queue); c.Queue == nil {
			c.Action, c.Reason = Refuse, defs.UnknownQueue
		}
		return c
	}
	if c.Renamed = t.renames.holder(c.Address.QMgr); c.Renamed != nil {
		c.Address.QMgr = c.Renamed.Name
	}
	if c.Queue = t.remote.holder(c.Address); c.Queue != nil {
		c.Rule, c.Action, c.Address.Queue = RemoteQueue, Store, c.Queue.Name
		if c.Queue.Mode == defs.Sync {
			c.Action, c.Exit = Pass, t.over(c.Address.QMgr)
		}
		return c
	}
	if c.Queue = t.Listing(c.Address.QMgr); c.Queue != nil {
		c.Rule, c.Action = Listed, Store
		return c
	}
	connection := t.connections.holder(c.Address.QMgr)
	if connection == nil {
		c.Rule, c.Action, c.Reason = NoRule, Refuse, defs.NoRoute
		return c
	}
	if connection.Form == defs.Indirect {
		if c.Queue = t.Listing(connection.Via); c.Queue != nil {
			c.Rule, c.Action = Discovery, Store
			return c
		}
	}
	c.Rule, c.Action, c.Exit = Discovery, Pass, t.follow(connection)
	return c
}

// Listing is the store-and-forward queue that collects messages for a queue manager, or nil.
func (t *Table) Listing(qmgr defs.Name) *defs.Queue {
	if queue := t.listed.holder(qmgr); queue != nil {
		return queue
	}
	if key := t.patterns.First(string(qmgr)); key != nil {
		return t.Queue(*key)
	}
	return nil
}

// ReadsQueueName reports whether the same request for another queue could be resolved otherwise
// than as this candidate.
func (t *Table) ReadsQueueName(request Request, c *Candidate) bool {
	if c.IBM != nil {
		name := request.Address.QMgr
		if alias := t.Object(name); alias.IsQMgrAlias() && name != request.Self {
			name = alias.RemoteQMgr
		}
		return name == "" || name == request.Self
	}
	return c.Rule == OwnQueue || c.Rule != InTransit && t.remoteOwners.Get(c.Address.QMgr) > 0
}
