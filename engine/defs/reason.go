package defs

// Reason says why a message was not taken. Its numbers go into frames and journals.
type Reason uint8

// The reasons. The zero Reason means that nothing is wrong.
const (
	OK Reason = iota
	UnknownQueue
	NoRoute
	Loop
	Unreachable
	NotPulled
	QueueFull
	TooLarge
	PutDisabled
	NotAuthorized
	DiskFull
	// ChannelStopped is an IBM MQ channel that nothing will start.
	ChannelStopped
	// NotModelled is a put to something of IBM MQ's that the model lacks, such as a cluster topic.
	NotModelled
	// BackedOut is a message that its consumer rolled back.
	BackedOut
	// NotTaken is a message that waits for a consumer which never gets to it.
	NotTaken
	// PersistentNotAllowed is a persistent message for one of IBM MQ's temporary queues.
	PersistentNotAllowed
	// NotSynchronous is a get or a browse along a route that stores.
	NotSynchronous
	// Scheduled is a message that a schedule or a rule holds back.
	Scheduled
)

// ReasonWords are the reasons as users write them, indexed by Reason.
var ReasonWords = []string{
	"", "unknown_queue", "no_route", "loop", "unreachable", "not_pulled",
	"queue_full", "too_large", "put_disabled", "not_authorized", "disk_full", "channel_stopped", "not_modelled",
	"backed_out", "not_taken", "persistent_not_allowed", "not_synchronous", "scheduled",
}

func (r Reason) String() string { return ReasonWords[r] }
