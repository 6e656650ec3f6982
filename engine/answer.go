package engine

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
)

// Caller is an application. Each request is answered once, when what the answer says is as safe as
// the queue's storage makes it, unless the queue manager stops first. Answer may be called before
// the request returns, and may make further requests.
type Caller interface {
	Answer(answer *Answer)
}

// Answer is the answer to a request. It, and all that it points to, is valid only during the call.
type Answer struct {
	Status Status
	// Reason says why a request was refused, or why a message that was got is a dead letter.
	Reason defs.Reason
	// Code is IBM MQ's reason code for the same, if it has one.
	Code defs.Code
	// Message is what a get got.
	Message *message.Message
	// Intended is the address that a dead letter was meant for.
	Intended defs.Address
	// Browsed and Lock are for a browse. The messages may be kept.
	Browsed []message.Message
	Lock    LockID
	// Backouts is how often a message that was got has been rolled back.
	Backouts int64
	// Number and Name are for a session's Connect and Open.
	Number int64
	Name   defs.Name

	got message.Message
}

// Status is the outcome of a request. Its numbers go into the journal.
type Status uint8

// The outcomes.
const (
	Done Status = iota
	// Refused says that it surely did not happen.
	Refused
	// InDoubt says that nobody can tell whether a put happened.
	InDoubt
	// Undone says that a put with a confirm id was lost in a restart, and may be made again.
	Undone
	// NotFound says that no message fits.
	NotFound
	statusesEnd
)

// answer answers a caller, if there is one, once the journal allows.
func (q *QueueManager) answer(caller Caller, status Status, reason defs.Reason) {
	if caller != nil {
		q.whenSynced(effect{caller: caller, status: status, reason: reason})
	}
}

// refuse is like answer, for a refusal that has a reason code.
func (q *QueueManager) refuse(caller Caller, reason defs.Reason, code defs.Code) {
	if caller != nil {
		q.whenSynced(effect{caller: caller, status: Refused, reason: reason, code: code})
	}
}

// handOver answers with an entry's message.
func (q *QueueManager) handOver(caller Caller, e *entry) {
	e.pins++
	q.whenSynced(effect{caller: caller, entry: e, reason: e.place.reason, code: e.place.code})
}

func (q *QueueManager) giveAnswer(effect *effect) {
	// Another queue manager's application may be called from this one's, so the answer is borrowed.
	answer := q.pool.answer
	if q.pool.answer = nil; answer == nil {
		answer = &Answer{}
	}
	answer.Status, answer.Reason, answer.Message, answer.Intended = effect.status, effect.reason, nil, defs.Address{}
	answer.Code, answer.Backouts = effect.code, 0
	e := effect.entry
	if e != nil {
		answer.Message, answer.Intended = e.decode(&answer.got), e.place.address
		answer.Backouts = int64(e.backouts)
	}
	effect.caller.Answer(answer)
	q.pool.answer = answer
	if e != nil {
		if e.pins--; e.retired {
			q.retire(e)
		}
	}
}
