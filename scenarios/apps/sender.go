package apps

import (
	"strconv"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/topologies"
)

// sender is a source that puts through a session. The source says when each message falls due.
type sender struct {
	*source
	line line
	// batch are the messages that go together, of which so many have been put, or are being.
	batch []batched
	put   int
	// refusal is why the batch is being rolled back, if it is.
	refusal defs.Reason

	// replyTo is where replies and reports are to go. It is empty while the queue is yet to be made.
	replyTo, correlation, messageID []byte
	publisher
}

type batched struct {
	serial          ledger.Serial
	size            units.Size
	target, variant int
}

func (s *source) useSession(machine topologies.ID) {
	f := s.flow
	s.sender = &sender{source: s}
	if machine != s.node.ID {
		s.draws = random.New(f.World.Seed, "flow", f.def.Name, string(s.node.Name), string(f.World.Nodes[machine].Name))
	}
	f.openLine(&s.sender.line, f.presenceOf(f.def.Name, machine), s.node, s.sender)
	if f.def.ReplyTo.Queue != "" {
		queue := f.def.ReplyQueue(s.node.QMgr)
		s.sender.listen(queue)
		if s.node.Table().Model(queue) == nil {
			s.sender.listening(queue)
		}
	}
}

func (s *sender) asker() ledger.Asker { return ledger.Asker(s.line.id) }

// listening gives the name of the queue on which the replies are awaited, or "" when they no longer are.
func (s *sender) listening(name defs.Name) {
	address := s.flow.def.ReplyTo
	model := s.node.Table().Model(address.Queue)
	if address.QMgr == "" && s.node.Defs.IBM == nil {
		address.QMgr = s.node.Name
	}
	if model != nil {
		address.Queue = name
	}
	if name != "" {
		s.replyTo = []byte(address.String())
		s.line.drive()
	} else if model != nil && model.Lifetime == defs.Temporary {
		s.replyTo = nil
	}
}

func (s *sender) inUnit() bool { return s.flow.def.Batch > 0 || s.flow.def.Confirm }

func (s *sender) step() {
	f := s.flow
	switch {
	case s.state == due && s.over(f.now()):
		s.finish()
	case s.state != due && s.state != again || f.def.ReplyTo.Queue != "" && s.replyTo == nil:
	case s.state == due:
		s.collect()
	case s.refusal != defs.OK:
		s.line.ask(engine.Call{Verb: engine.Rollback})
	case s.put < len(s.batch):
		s.putNext()
	default:
		s.line.commit()
	}
}

// collect adds the message that has fallen due to the batch.
func (s *sender) collect() {
	if !s.issue() {
		return
	}
	s.batch, s.putAt = append(s.batch, batched{s.serial, s.size, s.target, s.variant()}), s.flow.now()
	if int64(len(s.batch)) < s.flow.def.Batch {
		s.next()
	} else {
		s.state, s.line.redrive = again, true
	}
}

func (s *sender) putNext() {
	f, next, m := s.flow, s.batch[s.put], &s.flow.message
	def := f.def
	s.dress(m, next.serial, next.size, next.target, next.variant)
	m.ReplyTo, m.CorrelationID, m.Reports = s.replyTo, s.correlation, def.Reports
	if def.Reports != 0 {
		s.messageID = ledger.AppendID(s.messageID[:0], next.serial)
		m.MessageID = s.messageID
	}
	call := engine.Call{Verb: engine.Put, Message: m, Outside: !s.inUnit(), QueuePersistence: !def.Persistent && !def.NonPersistent}
	if m.Kind = def.Kind; len(def.Topics) > 0 {
		m.Topic = append(m.Topic[:0], def.Topics[next.target]...)
		persistent, _ := s.node.Table().TopicSettings(def.Topics[next.target])
		m.NonPersistent = def.NonPersistent || !def.Persistent && !persistent
	} else {
		call.Address = def.Targets[next.target]
	}
	s.put++
	s.line.ask(call)
}

func (s *sender) answered(answer *engine.Answer) {
	switch committed := s.line.call.Verb == engine.Commit; {
	case s.refusal != defs.OK:
		s.refused(s.refusal)
	case answer.Status == engine.Done && s.inUnit() && !committed:
	case answer.Status == engine.Done:
		s.conclude(ledger.Accepted, defs.OK)
		s.flow.Agenda.Progress()
	case answer.Status != engine.Refused:
		s.conclude(ledger.InDoubt, defs.OK)
	case s.put > 1 && !committed:
		s.refusal = answer.Reason
	default:
		s.refused(answer.Reason)
	}
}

// tell gives the whole batch one answer, after which it would be put from its beginning.
func (s *sender) tell(answer ledger.Answer, reason defs.Reason) {
	for _, b := range s.batch {
		s.flow.Ledger.Answered(b.serial, answer, ledger.Reason(reason))
	}
	s.put, s.refusal = 0, defs.OK
}

func (s *sender) conclude(answer ledger.Answer, reason defs.Reason) {
	s.tell(answer, reason)
	s.batch = s.batch[:0]
	s.next()
}

func (s *sender) refused(reason defs.Reason) {
	if f := s.flow; f.def.Retry > 0 {
		s.tell(ledger.Refused, reason)
		s.state = resting
		s.timer.Set(f.now() + f.def.Retry)
	} else {
		s.conclude(ledger.Refused, reason)
	}
}

func (s *sender) broken(inDoubt bool) {
	switch {
	case inDoubt:
		s.flow.Ledger.Together(s.serials())
		if s.flow.def.Confirm {
			s.tell(ledger.InDoubt, defs.OK)
			s.state = unsettled
		} else {
			s.conclude(ledger.InDoubt, defs.OK)
		}
	case s.state != again:
	case s.inUnit():
		s.tell(ledger.Refused, defs.Unreachable)
	case s.put > 0:
		s.conclude(ledger.InDoubt, defs.OK)
	}
}

func (s *sender) serials() []ledger.Serial {
	serials := make([]ledger.Serial, len(s.batch))
	for i, b := range s.batch {
		serials[i] = b.serial
	}
	return serials
}

func (s *sender) settled(outcome engine.Status) {
	switch {
	case s.state != unsettled:
	case outcome == engine.Done:
		s.conclude(ledger.Accepted, defs.OK)
	case outcome == engine.Undone:
		s.tell(ledger.Refused, defs.OK)
		s.state = again
	default:
		s.conclude(ledger.InDoubt, defs.OK)
	}
}

func (s *sender) idle() bool { return s.state != again || s.put == 0 }

// close is for the end of a run, which may find a batch unfinished.
func (s *sender) close() {
	if s.line.committing && s.state == again {
		s.tell(ledger.InDoubt, defs.OK)
		s.flow.Ledger.Together(s.serials())
	} else if (s.inUnit() || s.put == 0) && s.state != unsettled && s.state != resting {
		s.tell(ledger.Refused, defs.Unreachable)
	}
}

// listen makes the crew that gets the replies and reports for one source of a flow.
func (s *sender) listen(queue defs.Name) {
	f := s.flow
	if f.listeners == nil {
		f.listeners = &Service{Run: f.Run, def: &spec.Consumer{Workers: 1, Confirm: true, Handling: spec.Handling{Title: f.def.Name, Batch: 1}}}
	}
	c := f.listeners.hire(spec.QueueRef{Owner: s.node.ID, Name: queue}, s.line.presence)
	s.correlation = strconv.AppendUint([]byte{'?'}, uint64(s.line.id), 36)
	c.asker, c.filter, c.handlers[0].line.wanted = s, &message.Filter{CorrelationID: s.correlation}, true
}
