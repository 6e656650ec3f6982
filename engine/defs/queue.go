package defs

import (
	"time"

	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/units"
)

// Queue defines a queue of any type.
type Queue struct {
	Name    Name
	Type    QueueType
	Aliases []Name

	MaxDepth       int64         // 0 is no limit, and below 0 allows nothing
	MaxMessageSize units.Size    // 0 is no limit but MaxMessageSize
	Expiry         time.Duration // for messages with none of their own; 0 is never
	Priority       Priority      // for messages with none of their own
	Storage        Storage       // the queue manager's, unless the queue overrides it
	PutDisabled    bool

	// QMgr owns the queue that a remote or home-server queue stands for.
	QMgr Name
	// Mode is for remote queues.
	Mode Mode
	// Destinations and ForwardTo are for store-and-forward queues.
	Destinations []pattern.Pattern
	ForwardTo    Name
	// Schedule, if set, holds back the messages of a queue that sends them on.
	Schedule *Schedule
	// Poll is for home-server queues. With 0 it pulls only at start-up and on a trigger. PollOnSend
	// has it pull too whenever messages have gone over its connection.
	Poll       time.Duration
	PollOnSend bool
	// Listener makes a home-server queue a gateway's listener on a transmission queue. Its Count is
	// how often one message may fail before it stops, or 0 for never.
	Listener *Retry
	// IBM is the object that an IBM MQ queue manager's queue was made from.
	IBM *IBMQueue
	Handling
	Guard
	Access

	At        source.Position
	StorageAt source.Position // where Storage was set, on the queue or its queue manager
}

// Stores reports whether messages rest on the queue.
func (q *Queue) Stores() bool {
	return q.Type == Local || q.Type == StoreAndForward || q.Type == Remote && q.Mode == Async || q.Type == Transmission
}

// LongestWait is the longest that the queue may do nothing, before it goes on by itself.
func (q *Queue) LongestWait() time.Duration {
	switch {
	case q.Listener != nil:
		return max(q.Poll, q.Listener.Interval)
	case q.Schedule != nil && len(q.Schedule.Hours) > 0:
		return units.Day
	}
	return q.Poll
}

// MaxMessageSize is the most that any message's fields and body may take.
const MaxMessageSize = 100 * units.MiB

// DefaultPoll is how often a home-server queue pulls unless it says otherwise.
const DefaultPoll = 10 * time.Second

// DefaultListener is how a gateway's listener tries again unless it says otherwise.
var DefaultListener = Retry{Count: 4, Interval: 20 * time.Second}

// DeadLetterQ is the built-in queue that takes what cannot be delivered.
const DeadLetterQ Name = "DeadLetterQ"

// BuiltInQueues are the local queues that every queue manager has.
var BuiltInQueues = []Name{"AdminQ", "AdminReplyQ", DeadLetterQ, "SYSTEM.DEFAULT.LOCAL.QUEUE"}

// QueueType is the type of a queue.
type QueueType uint8

// The types of queue.
const (
	Local QueueType = iota
	Remote
	StoreAndForward
	HomeServer
	Transmission // IBM MQ's
)

// QueueTypeWords are the types as users write them, indexed by QueueType.
var QueueTypeWords = []string{"local", "remote", "store-and-forward", "home-server", "transmission"}

func (t QueueType) String() string { return QueueTypeWords[t] }

// Mode says whether a remote queue stores.
type Mode uint8

// The modes.
const (
	Sync Mode = iota
	Async
)

// ModeWords are the modes as users write them, indexed by Mode.
var ModeWords = []string{"sync", "async"}

func (m Mode) String() string { return ModeWords[m] }

// Priority is a message's priority, or none. The zero Priority is none: the queue decides.
type Priority uint8

// The levels of priority. The highest goes first.
const (
	DefaultLevel = 4
	Levels       = 10
)

// PriorityOf is the priority with a level from 0 to 9.
func PriorityOf(level int) Priority { return Priority(level + 1) }

// Level is from 0 to 9, and DefaultLevel for no priority.
func (p Priority) Level() int {
	if p == 0 {
		return DefaultLevel
	}
	return int(p) - 1
}
