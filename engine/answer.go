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
	q.answerWith(caller, nil, status, reason, 0)
}

// refuse is like answer, for a refusal that has a reason code.
func (q *QueueManager) refuse(caller Caller, reason defs.Reason, code defs.Code) {
	q.answerWith(caller, nil, Refused, reason, code)
}

// handOver answers with an entry's message.
func (q *QueueManager) handOver(caller Caller, e *entry) {
	e.pins++
	q.answerWith(caller, e, Done, e.place.reason, e.place.code)
}

func (q *QueueManager) answerWith(caller Caller, e *entry, status Status, reason defs.Reason, code defs.Code) {
	if caller != nil {
		effect := q.whenSynced(answerEffect)
		effect.caller, effect.entry, effect.status, effect.reason, effect.code = caller, e, status, reason, code
	}
}

func (q *QueueManager) giveAnswer(effect *effect) {
	// Another queue manager's application may be called from this one's, so the answer is borrowed.
	answer, caller, e := q.pool.answer, effect.caller, effect.entry
	if q.pool.answer, effect.caller, effect.entry = nil, nil, nil; answer == nil {
		answer = &Answer{}
	}
	answer.Status, answer.Reason, answer.Code = effect.status, effect.reason, effect.code
	if e == nil {
		caller.Answer(answer)
		q.pool.answer = answer
		return
	}
	answer.Message, answer.Intended, answer.Backouts = e.decode(&answer.got), e.place.address, int64(e.backouts)
	caller.Answer(answer)
	answer.Message, answer.Intended, answer.Backouts, q.pool.answer = nil, defs.Address{}, 0, answer
	if e.pins--; e.retired {
		q.retire(e)
	}
}
