package host

import (
	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/host/calls"
)

// errand is a request that the engine is yet to answer.
type errand struct {
	attendant *attendant
	tag       calls.Tag
	// queue is a get's.
	queue *engine.Queue
	// body, if set, goes with the answer.
	body []byte
	// twice says that two answers are to come, of which the first matters only if it is a refusal.
	twice, answered bool
}

func (a *attendant) errand(r *calls.Request) *errand {
	a.underWay++
	return &errand{attendant: a, tag: r.Tag}
}

func (e *errand) Answer(answer *engine.Answer) {
	first := e.twice
	if e.twice = false; e.answered || first && answer.Status == engine.Done {
		return
	}
	a := e.attendant
	if e.answered, a.underWay = true, a.underWay-1; e.queue != nil {
		delete(a.waiting, e.tag)
	}
	response := calls.Response{Tag: e.tag, Status: answer.Status, Reason: answer.Reason, Code: answer.Code, Body: e.body}
	if answer.Message != nil {
		a.body = answer.Message.Append(a.body[:0])
		response.Intended, response.Body = answer.Intended, a.body
	}
	a.respond(&response)
}
