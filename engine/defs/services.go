package defs

import (
	"strings"

	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/topic"
)

// Services is what a queue manager does for applications, beyond keeping their messages.
type Services struct {
	// Models are what dynamic queues are made from.
	Models []Queue
	// QueueEvents and ChannelEvents are the local queues that take those events, if any do.
	QueueEvents, ChannelEvents Name
	// Parent is the broker above it in a hierarchy.
	Parent   Name
	ParentAt source.Position
	// Subscriptions are durable, and there from the start.
	Subscriptions []Subscription
}

// Subscription has the publications on some topics put to an address.
type Subscription struct {
	Name  Name
	Topic topic.Pattern
	// Filter is the encoded fields that a publication must have.
	Filter []byte
	To     Address

	At source.Position
}

// Handling is what a local queue does about its consumers.
type Handling struct {
	// A message that has been rolled back BackoutThreshold times goes to BackoutQueue, or else to
	// the dead-letter queue. With 0 it never does.
	BackoutThreshold int64
	BackoutQueue     Name
	Trigger          Trigger
	Events           DepthEvents
	// Lifetime is for a model queue, and those made from it.
	Lifetime Lifetime
}

// MaxBackouts is where the count of a message's rollbacks stops.
const MaxBackouts = 1<<16 - 1

// DepthEvents are a queue's thresholds, and the events that are enabled at first.
type DepthEvents struct {
	High, Low int64
	Enabled   Events
}

// Event is something that a queue manager tells of.
type Event uint8

// The events.
const (
	DepthHigh Event = iota
	DepthLow
	Full
	ChannelStart
	ChannelStop
)

// EventWords are the events as users write them, indexed by Event.
var EventWords = []string{"depth_high", "depth_low", "full", "channel_started", "channel_stopped"}

func (e Event) String() string { return EventWords[e] }

// Events is a set of events.
type Events uint8

// Set is the set of just this event.
func (e Event) Set() Events { return 1 << e }

// Lifetime says how long a dynamic queue lasts.
type Lifetime uint8

// The lifetimes. The zero Lifetime is that of a queue which is defined.
const (
	Temporary Lifetime = iota + 1 // as long as the session that made it
	Permanent
)

// LifetimeWords are the lifetimes as users write them, indexed by Lifetime.
var LifetimeWords = []string{"", "temporary", "permanent"}

// DynamicName is the name of a queue that is made from a model.
func DynamicName(model Name, suffix string) Name { return model + "%" + Name(suffix) }

// ModelName is that of the model from which a queue with this name would be made, or "".
func ModelName(dynamic Name) Name {
	return dynamic[:max(0, strings.LastIndexByte(string(dynamic), '%'))]
}

// The queues that a queue manager has once it needs them.
const (
	// InitiationQ takes trigger messages, unless the triggered queue names another.
	InitiationQ Name = "SYSTEM.DEFAULT.INITIATION.QUEUE"
	// StreamQ takes what other brokers send.
	StreamQ Name = "SYSTEM.BROKER.DEFAULT.STREAM"
	// OutboundQ keeps what no application can wait for, where the way to its address is synchronous.
	OutboundQ Name = "SYSTEM.OUTBOUND"
)

// Service is how surely a connection carries what is pushed over it.
type Service uint8

// The services.
const (
	OnceOnly Service = iota
	AtLeastOnce
	AtMostOnce
)

// ServiceWords are the services as users write them, indexed by Service.
var ServiceWords = []string{"once-only", "at-least-once", "at-most-once"}

func (s Service) String() string { return ServiceWords[s] }
