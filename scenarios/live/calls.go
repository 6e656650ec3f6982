package live

import (
	"errors"
	"math"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/calls"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/sim"
)

// A machine is the sim.Calls of its applications. As in a simulation, they make calls only while it has a process.

func (p *process) ask(r calls.Request, answered func(*calls.Response)) {
	p.lastTag++
	if r.Tag = p.lastTag; answered != nil {
		p.pending[r.Tag] = answered
	}
	p.frame = r.Append(p.frame[:0])
	p.conn.Send(p.frame)
}

func (p *process) answered(r *calls.Response) {
	if answered := p.pending[r.Tag]; answered != nil {
		delete(p.pending, r.Tag)
		answered(r)
	}
}

func (m *machine) call(r calls.Request, confirm engine.ConfirmID, caller engine.Caller) {
	n := m.network
	if n.witness.stirs++; confirm > math.MaxUint16 {
		n.fail(errors.New("--real cannot do more than 65,535 sources and workers"))
		return
	}
	if r.Thread = calls.Thread(confirm); caller == nil {
		m.process.ask(r, nil)
		return
	}
	m.process.ask(r, func(response *calls.Response) {
		n.witness.stirs++
		answer := engine.Answer{Status: response.Status, Reason: response.Reason, Code: response.Code, Intended: response.Intended}
		if r.Verb == calls.Get && answer.Status == engine.Done {
			answer.Message = &message.Message{}
			n.fail(answer.Message.Decode(response.Body))
		}
		caller.Answer(&answer)
	})
}

func about(verb calls.Verb, id message.ID) calls.Request {
	return calls.Request{Verb: verb, Filter: message.Filter{ID: id}}
}

func (m *machine) NewID() message.ID {
	m.lastID.Serial++
	return m.lastID
}

func (m *machine) Put(address defs.Address, put *message.Message, confirm engine.ConfirmID, caller engine.Caller) {
	opened{m, calls.Request{Address: address}}.Put(put, confirm, caller)
}

func (m *machine) ConfirmPut(confirm engine.ConfirmID, id message.ID, caller engine.Caller) {
	m.call(about(calls.ConfirmPut, id), confirm, caller)
}

func (m *machine) Release(confirm engine.ConfirmID, id message.ID) {
	m.call(about(calls.Release, id), confirm, nil)
}

func (m *machine) ConfirmGet(confirm engine.ConfirmID, id message.ID, caller engine.Caller) {
	m.call(about(calls.ConfirmGet, id), confirm, caller)
}

func (m *machine) Undo(confirm engine.ConfirmID, caller engine.Caller) {
	m.call(calls.Request{Verb: calls.Undo}, confirm, caller)
}

func (m *machine) Input(queue defs.Name) sim.Input {
	return opened{m, calls.Request{Address: defs.Address{Queue: queue}, Reserve: true}}
}

func (m *machine) Output(address defs.Address, queuePersistence bool) sim.Output {
	return opened{m, calls.Request{Address: address, QueuePersistence: queuePersistence, Number: m.NewID().Serial}}
}

// opened is an input or an output.
type opened struct {
	machine *machine
	request calls.Request
}

func (o opened) Get(s engine.Selection, caller engine.Caller) {
	if o.request.Verb, o.request.Wait = calls.Get, s.Wait; s.Filter != nil {
		o.request.Filter = *s.Filter
	}
	o.machine.call(o.request, s.Confirm, caller)
}

func (o opened) Put(m *message.Message, confirm engine.ConfirmID, caller engine.Caller) {
	o.request.Verb, o.request.Body = calls.Put, m.Append(nil)
	o.machine.call(o.request, confirm, caller)
}
