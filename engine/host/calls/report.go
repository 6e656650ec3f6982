package calls

import "github.com/mqesim/mqesim/engine/defs"

// Report is how a queue manager stands. Its counts are since it started.
type Report struct {
	QMgr defs.Name `json:"qmgr"`
	// Busy says that a message is in transit, or an answer is yet to be given.
	Busy    bool `json:"busy"`
	Clients int  `json:"clients"`
	// DamagedBytes could not be read from the journal.
	DamagedBytes int64 `json:"damaged_bytes"`
	// Twins counts the channels that were refused because another queue manager had their name.
	Twins    int64           `json:"twins_refused"`
	Syncs    int64           `json:"syncs"`
	Queues   []QueueReport   `json:"queues"`
	Channels []ChannelReport `json:"channels"`
}

// QueueReport is one queue that stores.
type QueueReport struct {
	// Name has the queue manager that a remote queue stands for.
	Name    defs.Address `json:"name"`
	Type    string       `json:"type"`
	Depth   int64        `json:"depth"`
	Stored  int64        `json:"stored"`
	Removed int64        `json:"removed"`
	Expired int64        `json:"expired"`
	// HeldUp is why its next message was last not sent.
	HeldUp string `json:"held_up"`
}

// Direction says which end dialled.
type Direction string

// The directions.
const (
	Outbound Direction = "out"
	Inbound  Direction = "in"
)

// ChannelState is how the channels with a neighbour stand.
type ChannelState string

// The states.
const (
	// Inactive has not been needed, or was closed because it was idle.
	Inactive ChannelState = "inactive"
	Starting ChannelState = "starting"
	Running  ChannelState = "running"
	// Retrying failed when it was last needed.
	Retrying ChannelState = "retrying"
	Stopped  ChannelState = "stopped"
)

// ChannelStates are all of them.
var ChannelStates = []ChannelState{Inactive, Starting, Running, Retrying, Stopped}

// ChannelReport is the channels with one neighbour, on one adapter, in one direction.
type ChannelReport struct {
	Peer      defs.Name    `json:"peer"`
	Adapter   string       `json:"adapter"`
	Direction Direction    `json:"direction"`
	State     ChannelState `json:"state"`
	Sent      int64        `json:"sent_bytes"`
	Received  int64        `json:"received_bytes"`
}
