package apps

import (
	"bytes"
	"errors"
	"strconv"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/collections"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
)

// ErrNoMessage is the error of a wait whose time ran out.
var ErrNoMessage = errors.New("no message came")

type get struct {
	id       message.ID
	sighting ledger.Sighting
	queue    *ledger.Queue
	// from is set if the queue is another queue manager's.
	from defs.Address
}

// input is a queue that a program reads. Just one of local and remote is set.
type input struct {
	local   *engine.Queue
	remote  *engine.RemoteQueue
	address defs.Address
	ref     spec.QueueRef
}

func (p *process) open(queue string) input {
	address, qm := defs.ParseAddress(queue), p.node.Engine()
	if address.QMgr == "" || qm.Table().Answers(p.node.Name, address.QMgr) {
		def := qm.Table().Local(address.Queue)
		if def == nil {
			p.abort("opened %.80q, which is not the name of a local queue there", queue)
		}
		return input{local: qm.Open(def.Name), ref: spec.QueueRef{Owner: p.node.ID, Name: def.Name}}
	}
	ref, found := p.Find(p.node.ID, address)
	if !found {
		p.abort("opened %.80q, which the routing rules lead to no queue", queue)
	}
	return input{remote: p.remote(address), address: address, ref: ref}
}

func (p *process) remote(address defs.Address) *engine.RemoteQueue {
	if p.remotes.Get(address) == nil {
		p.remotes.Add(address, p.node.Engine().OpenRemote(address, p.confirm))
	}
	return p.remotes.Get(address)
}

func (p *process) Get(queue string) (spec.Message, error) { return p.get(queue, -1) }

func (p *process) Wait(queue string, limit time.Duration) (spec.Message, error) {
	return p.get(queue, min(max(limit, 0), units.MaxDuration))
}

// get waits for ever if the limit is below 0.
func (p *process) get(queue string, limit time.Duration) (spec.Message, error) {
	if !p.enter() {
		return spec.Message{}, p.Err
	}
	in := p.open(queue)
	if p.queues[in.ref] == nil {
		p.queues[in.ref] = p.consume(in.ref)
		p.queues[in.ref].Reader = p.String()
	}
	if p.setBusy(limit >= 0); limit > 0 {
		defer p.cancelAfter(in, limit)()
	}
	if in.remote == nil {
		in.local.Get(engine.Selection{Confirm: p.confirm, Wait: limit != 0}, p)
	} else {
		p.owed(in.address)
		in.remote.Get(nil, limit != 0, p)
	}
	if err := p.outcome(); p.reply.status == engine.NotFound {
		return spec.Message{}, ErrNoMessage
	} else if err != nil {
		return spec.Message{}, err
	}
	m := &p.reply.messages[0]
	handed, got := p.hand(m), get{m.ID, p.Examine(m), p.queues[in.ref], in.address}
	if in.remote != nil {
		got.queue = p.gotFrom(p.node.ID, in.address, got.queue, got.sighting)
	}
	p.gets[handed.Key], p.heldGets[handed.Key] = got, append(p.heldGets[handed.Key], got)
	p.messages++
	return handed, nil
}

// owed notes a queue elsewhere that an Undo must reach, in this life or a later one.
func (p *process) owed(address defs.Address) {
	if p.elsewhere.Get(address) == (defs.Address{}) {
		p.elsewhere.Add(address, address)
	}
}

// thawCheck is how often a wait whose time has run out looks whether its queue manager still is paused.
const thawCheck = time.Second

func (p *process) cancelAfter(in input, limit time.Duration) (dismiss func()) {
	var timer *clock.Timer
	timer = p.World.Clock.NewTimer(clock.Func(func() {
		switch {
		case p.node.State() != sim.Up:
			timer.Set(p.now() + thawCheck)
		case in.remote == nil:
			in.local.Cancel(p)
		default:
			in.remote.Cancel()
		}
	}))
	p.spins = 0
	timer.Set(p.now() + limit)
	return timer.Cancel
}

// hand takes the stamp off a message. One from a flow is known by its number in the ledger.
func (r *Run) hand(m *message.Message) spec.Message {
	key, sighting := string(m.MessageID), r.Ledger.Examine(m.Body)
	switch serial := sighting.Serial(); {
	case serial < 0:
		return spec.Message{Key: key, Body: m.Body}
	case key == "":
		key = "#" + strconv.Itoa(int(serial)+1)
	}
	text, _ := r.unseal(sighting, m.Body)
	return spec.Message{Key: key, Body: text}
}

func (p *process) Browse(queue string) (browsed []spec.Message, err error) {
	if !p.enter() {
		return nil, p.Err
	}
	if in := p.open(queue); in.remote == nil {
		in.local.Browse(nil, p)
	} else {
		in.remote.Browse(nil, p)
	}
	err = p.outcome()
	for i := range p.reply.messages {
		browsed = append(browsed, p.hand(&p.reply.messages[i]))
	}
	p.messages += int64(len(browsed))
	return browsed, err
}

// listener keeps what has come to a queue, until its program asks.
type listener struct {
	process *process
	heard   collections.FIFO[spec.Message]
	awaited bool
}

func (l *listener) Answer(answer *engine.Answer) {
	m := l.process.hand(answer.Message)
	m.Body = bytes.Clone(m.Body)
	if l.heard.Push(m); l.awaited {
		l.awaited = false
		l.process.wakeIn(callTime)
	}
}

func (p *process) Listen(queue string) (spec.Message, error) {
	if !p.enter() {
		return spec.Message{}, p.Err
	}
	in := p.open(queue)
	if in.remote != nil {
		p.abort("listened to %.80q, which is not a local queue", queue)
	}
	l := p.listeners.Get(in.local)
	if l == nil {
		l = &listener{process: p}
		p.listeners.Add(in.local, l)
		in.local.Listen(l)
	}
	if l.awaited = l.heard.Len() == 0; l.awaited {
		p.setBusy(false)
		p.wait()
	}
	p.messages++
	return l.heard.Pop(), nil
}

// confirmGet takes NotFound to say that an earlier life's confirm was safe.
func (p *process) confirmGet(got get) error {
	if got.from == (defs.Address{}) {
		p.node.Engine().ConfirmGet(p.confirm, got.id, p)
	} else {
		p.remote(got.from).ConfirmGet(got.id, p)
	}
	if err := p.outcome(); p.reply.status != engine.NotFound {
		return err
	}
	return nil
}

// undoElsewhere restores what it has got from other queue managers.
func (p *process) undoElsewhere() error {
	for address := range p.elsewhere.Values() {
		p.remote(address).Undo(p)
		if err := p.outcome(); err != nil {
			return err
		}
	}
	return nil
}

func (p *process) Trigger() {
	if p.enter() {
		p.node.Engine().Trigger()
		p.wakeIn(callTime)
		p.wait()
	}
}
