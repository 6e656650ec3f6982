package apps

import (
	"errors"
	"fmt"
	"slices"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// The errors that a program's requests may return.
var (
	ErrRefused = errors.New("refused")
	ErrInDoubt = errors.New("in doubt")
)

// putKey is what makes two puts the same message.
type putKey struct {
	address defs.Address
	key     string
}

type put struct {
	serial ledger.Serial
	// id is set from the put until it is final.
	id                   message.ID
	confirming, accepted bool
	// by is the life that last put it.
	by *process
}

type outputs map[defs.Address]*engine.Output

// reply is what is kept of the engine's last answer.
type reply struct {
	status   engine.Status
	reason   defs.Reason
	messages []message.Message
}

// Answer is for the engine.
func (p *process) Answer(answer *engine.Answer) {
	p.reply = reply{answer.Status, answer.Reason, answer.Browsed}
	if m := answer.Message; m != nil {
		p.reply.messages = []message.Message{clone(m)}
	}
	p.wakeIn(callTime)
}

// outcome waits for the answer to the request that was just made.
func (p *process) outcome() error {
	if p.spins++; p.spunSince != p.Agenda.stirredAt {
		p.spins, p.spunSince = 0, p.Agenda.stirredAt
	} else if p.spins > maxSpins {
		p.abort("made %s requests in a row that moved no message; it must Sleep between tries", units.FormatCount(maxSpins))
	}
	switch p.wait(); p.reply.status {
	case engine.Done:
		return nil
	case engine.Refused:
		return fmt.Errorf("%w as %s", ErrRefused, p.reply.reason)
	}
	return ErrInDoubt
}

func (p *process) Put(to string, given spec.Message) error {
	if !p.enter() {
		return p.Err
	}
	address := p.checkPut(to, given)
	held := p.hold(putKey{address, given.Key})
	m := &message.Message{ID: held.id, MessageID: []byte(given.Key), Body: p.Ledger.PutOwn(&p.Book, held.serial, given.Body, p.now())}
	p.messages++
	if p.Agenda.lastPutAt = p.now(); p.node.Defs.IBM != nil {
		p.output(address).Put(m, p.confirm, p)
	} else {
		p.node.Engine().Put(address, m, p.confirm, p)
	}
	err := p.outcome()
	if err != nil {
		p.settle(given.Key, held, ledger.Refused)
	}
	return err
}

func (p *process) checkPut(to string, m spec.Message) defs.Address {
	if err := tomlfile.CheckAddress(to, "", ""); err != nil {
		p.abort("put to %.80q, which %v; write Queue@QueueManager", to, err)
	}
	if m.Key == "" {
		p.abort("put a message with no Key, by which a repeat would be known")
	}
	return defs.ParseAddress(to)
}

func (p *process) output(address defs.Address) *engine.Output {
	if p.outputs == nil {
		p.outputs = outputs{}
	}
	if p.outputs[address] == nil {
		p.outputs[address] = p.node.Engine().OpenOutput(address)
		p.outputs[address].QueuePersistence = true
	}
	return p.outputs[address]
}

// hold finds or enters a message that is being put. Until it is final it keeps its id, so the
// engine knows a repeat.
func (p *process) hold(k putKey) *put {
	if p.puts[k] == nil {
		if p.streams[k.address] == nil {
			p.streams[k.address] = p.newStream(&p.book, p.node.ID, k.address)
		}
		serial, err := p.Ledger.Issue(p.streams[k.address], p.now())
		if err != nil {
			p.abort("could not put: %v", err)
		}
		p.puts[k] = &put{serial: serial}
	}
	held := p.puts[k]
	if held.by = p; held.id == (message.ID{}) {
		held.id, p.heldPuts[k.key] = p.node.Engine().NewID(), append(p.heldPuts[k.key], held)
	}
	return held
}

// settle ends a put. Nothing that comes of a repeat takes back that the message was accepted.
func (p *process) settle(key string, held *put, answer ledger.Answer) {
	if !held.accepted {
		p.Ledger.Answered(held.serial, answer, ledger.Reason(p.reply.reason))
	}
	*held = put{serial: held.serial, accepted: held.accepted}
	if p.heldPuts[key] = slices.DeleteFunc(p.heldPuts[key], func(other *put) bool { return other == held }); len(p.heldPuts[key]) == 0 {
		delete(p.heldPuts, key)
	}
}

func (p *process) Act(key string) {
	if !p.enter() {
		return
	}
	got, found := p.gets[key]
	if !found {
		p.abort("acted on %.80q, which is the key of no message that it got", key)
	}
	p.Ledger.Handled(got.sighting, p.now())
	p.Ledger.Got(got.sighting, got.queue, p.now())
}

func (p *process) Confirm(key string) error {
	if !p.enter() {
		return p.Err
	}
	puts := slices.Clone(p.heldPuts[key])
	for _, held := range puts {
		if err := p.confirmPut(key, held); err != nil {
			return err
		}
	}
	for _, got := range p.heldGets[key] {
		if err := p.confirmGet(got); err != nil {
			return err
		}
	}
	// Only now can the program learn of it, so until now a repeat of a put had to be known as one.
	for _, held := range puts {
		p.node.Engine().Release(p.confirm, held.id)
		p.settle(key, held, ledger.Accepted)
	}
	delete(p.heldGets, key)
	return nil
}

func (p *process) confirmPut(key string, held *put) error {
	held.confirming = true
	p.node.Engine().ConfirmPut(p.confirm, held.id, p)
	err, answer := p.outcome(), ledger.InDoubt
	if err == nil {
		held.accepted = true
		p.Ledger.Answered(held.serial, ledger.Accepted, 0)
		p.Agenda.Progress()
		return nil
	}
	if errors.Is(err, ErrRefused) {
		answer = ledger.Refused
	}
	p.node.Engine().Release(p.confirm, held.id)
	p.settle(key, held, answer)
	return err
}

func (p *process) Undo() error {
	if !p.enter() {
		return p.Err
	}
	if err := p.undoElsewhere(); err != nil {
		return err
	}
	p.node.Engine().Undo(p.confirm, p)
	err := p.outcome()
	clear(p.heldGets)
	// Each of these touches only its own record, so their order does not matter.
	for key, puts := range p.heldPuts {
		for _, held := range slices.Clone(puts) {
			switch {
			case held.confirming: // it may have gone already
			case held.by == p:
				p.settle(key, held, ledger.Withdrawn)
			default: // the life that put it meant it to go, so it is owed until it is put again
				p.settle(key, held, ledger.InDoubt)
			}
		}
	}
	return err
}
