package ledger

import "time"

// This file is what a run tells the ledger of its queues and applications.

// Queue is a queue that messages may be seen on. The ledger tells queues apart by their address in memory.
type Queue struct {
	Kind        QueueKind
	Name, Owner string
	// Expiry is how long a message with no expiry of its own may lie here. 0 is for ever.
	Expiry time.Duration
	// Reader names a program that gets from it, if one does. It only explains.
	Reader string

	junction *junction // nil until it has had a part in forwarding
}

// QueueKind says what it means for a message to lie on a queue.
type QueueKind uint8

// The kinds of queue.
const (
	Local QueueKind = iota
	DeadLetter
	Transit
)

func (q *Queue) String() string { return q.Name + "@" + q.Owner }

// Flow is a flow's part of the ledger.
type Flow struct {
	Name string
	// Expiry is that of its messages. 0 is none.
	Expiry time.Duration
	// Confirm says that a message is stored, and begins to age, some time before it can be seen.
	Confirm bool

	// Requests says that each is owed a reply, and Reports which reports it asks for.
	Requests bool
	Reports  [reportKinds]bool

	unsent              int64
	handled, roundTrips times
}

// NeverPut notes puts that a flow did not get to.
func (f *Flow) NeverPut(count int64) { f.unsent += count }

// Source is one of a flow's applications.
type Source struct {
	Flow *Flow
	QMgr string
	// Place orders the flow's sources.
	Place int

	issued int64 // counted when the ledger is closed
}

// Stream is the messages from one source to one address, which must stay in order.
type Stream struct {
	Source *Source
	// LeadsTo reports whether the routing rules lead to a queue. It is asked once for each.
	LeadsTo func(queue *Queue) bool

	flow     *Flow // the source's
	landings map[*Queue]*landing
	// Most streams need no more steps and landings than these, which spares them a cache miss each.
	firstLanding landing
	root         step
	firstSteps   [3]step
	stepsUsed    int

	// Asker waits for its messages' replies and reports, if any does.
	Asker Asker
	// From is the queue that a consumer gets from, to put these. Replies says that they are replies.
	From    *Queue
	Replies bool
	derived Serial // 1 more than its last
	// Subscription is set for the copies of publications.
	Subscription *Subscription
	owing        *owing
}
