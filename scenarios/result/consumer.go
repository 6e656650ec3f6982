package result

import "slices"

// Consumer is what one consumer that works in units did, on all its queues.
type Consumer struct {
	Name    string `json:"name"`
	Commits int64  `json:"commits"`
	// Rollbacks are those that it asked for, and those that a fault caused.
	Rollbacks int64 `json:"rollbacks"`
	// InDoubt counts the commits that had no answer, however they were settled.
	InDoubt int64 `json:"commits_in_doubt"`
	// Starts counts how often a trigger started a worker.
	Starts int64 `json:"starts"`
}

// The figures that say whether a consumer did anything.
const (
	Commits   Check = "commits"
	Rollbacks Check = "rollbacks"
)

// ConsumerChecks are a consumer's figures.
var ConsumerChecks = []Check{Commits, Rollbacks, "commits_in_doubt", "starts"}

// Of is the figure that one of ConsumerChecks names.
func (c *Consumer) Of(check Check) int64 {
	return [...]int64{c.Commits, c.Rollbacks, c.InDoubt, c.Starts}[slices.Index(ConsumerChecks, check)]
}

// Alert counts the messages that told of one event on an event queue.
type Alert struct {
	QMgr  string `json:"qmgr"`
	Event string `json:"event"`
	// Object is the queue, or the queue manager at the channel's other end.
	Object string       `json:"object"`
	Count  int64        `json:"count"`
	First  Milliseconds `json:"first_ms"`
	Last   Milliseconds `json:"last_ms"`
}

// Check is the key that bounds how often the event happens.
func (a *Alert) Check() Check { return Check(a.Event + "_events") }

// The keys that count events.
var (
	QueueEventChecks   = []Check{"depth_high_events", "depth_low_events", "full_events"}
	ChannelEventChecks = []Check{"channel_started_events", "channel_stopped_events"}
)
