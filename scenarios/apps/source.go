package apps

import (
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
)

type sourceState uint8

const (
	waiting    sourceState = iota // for the next put to fall due
	due                           // for the queue manager to be up, to begin a message
	again                         // for the queue manager to be up, to put the same message again
	putting                       // for the answer to a put
	unsettled                     // for the queue manager to be up, to confirm
	confirming                    // for the answer to a confirm
	resting                       // for the time to retry
	finished
)

// source is a flow's thread on one queue manager.
type source struct {
	flow  *Flow
	node  *sim.Node
	timer clock.Timer
	state sourceState
	draws random.Stream
	dueAt time.Duration
	begun int64

	// These are of the message under way.
	serial ledger.Serial
	size   units.Size
	putAt  time.Duration
	target int
	id     message.ID

	confirm engine.ConfirmID
	streams []*ledger.Stream // by target
	// sender is set if it has a session, and then makes the requests.
	sender *sender
	book   *ledger.Source
	// outputs are the targets that it has open at an IBM MQ queue manager, until that goes down.
	outputs map[int]sim.Output
	// released is the last message that it has done with. A restart may bring back that one's outcome.
	released message.ID
}

func (s *source) finish() {
	if s.sender != nil && len(s.sender.batch) > 0 {
		s.state = again // the last batch is not full
		s.step()
		return
	}
	s.state = finished
	s.flow.Agenda.unfinished--
}

// Fire is the time of a put, or of its retry.
func (s *source) Fire() {
	if agenda := s.flow.Agenda; s.state == waiting {
		s.state, agenda.lastPutAt = due, agenda.Clock.Now()
		agenda.duePuts--
		agenda.Release()
	} else {
		s.state = again
	}
	s.step()
}

// Changed is for the node.
func (s *source) Changed() {
	if s.node.State() == sim.Up && s.released != (message.ID{}) {
		s.node.Calls().Release(s.confirm, s.released) // or each restart would leave one in the journal for ever
	}
	if s.node.State() != sim.Down {
		s.step()
		return
	}
	if clear(s.outputs); s.state != putting && s.state != confirming {
		return
	}
	s.flow.Ledger.Answered(s.serial, ledger.InDoubt, 0)
	switch {
	case s.confirm == 0:
		s.next()
	case s.state == putting:
		s.state = again // which does no harm, if the first was stored
	default:
		s.state = unsettled
	}
}

// step makes the request that the source is waiting to make, if it can.
func (s *source) step() {
	switch {
	case s.sender != nil:
		s.sender.line.drive()
	case s.node.State() != sim.Up:
	case s.state == due && s.over(s.flow.now()):
		s.finish()
	case s.state == due:
		s.begin()
	case s.state == again:
		s.put()
	case s.state == unsettled:
		s.state = confirming
		s.node.Calls().ConfirmPut(s.confirm, s.id, s)
	}
}

func (s *source) begin() {
	if s.issue() {
		s.id = s.node.Calls().NewID()
		s.put()
	}
}

// issue enters the next message in the ledger.
func (s *source) issue() bool {
	f := s.flow
	if s.target++; s.begun == 0 || s.target == f.def.Turns() {
		s.target = 0
	}
	s.begun++
	var err error
	if len(f.def.Topics) > 0 {
		s.serial, err = s.sender.publish()
	} else {
		s.serial, err = f.Ledger.Issue(s.stream(), s.dueAt)
	}
	if s.size = random.Within(&s.draws, f.def.Size); err != nil {
		f.Err = err
	}
	return err == nil
}

func (s *source) stream() *ledger.Stream {
	if f := s.flow; s.target == len(s.streams) {
		if s.streams = append(s.streams, f.newStream(s.book, s.node.ID, f.def.Targets[s.target])); f.def.ReplyTo.Queue != "" {
			s.streams[s.target].Asker = s.sender.asker()
		}
	}
	return s.streams[s.target]
}

// variant is the place of the fields of the last message begun. They change after each round of the targets.
func (s *source) variant() int {
	if def := s.flow.def; len(def.Fields) > 1 {
		return int((s.begun - 1) / int64(def.Turns()) % int64(len(def.Fields)))
	}
	return 0
}

// dress gives a message what every flow's have.
func (s *source) dress(m *message.Message, serial ledger.Serial, size units.Size, target, variant int) {
	f := s.flow
	m.Priority, m.NonPersistent, m.Fields = f.def.Priority, f.def.NonPersistent, f.def.FieldsAt(variant)
	if m.Body = s.body(serial, size, target); f.def.Expiry > 0 {
		m.Expires = s.node.Wall().Add(f.def.Expiry)
	}
}

func (s *source) put() {
	f, m := s.flow, &s.flow.message
	s.state, s.putAt, m.ID = putting, f.now(), s.id
	s.dress(m, s.serial, s.size, s.target, s.variant())
	if s.node.Defs.IBM != nil {
		s.output().Put(m, s.confirm, s)
	} else {
		s.node.Calls().Put(f.def.Targets[s.target], m, s.confirm, s)
	}
}

func (s *source) output() sim.Output {
	if s.outputs == nil {
		s.outputs = map[int]sim.Output{}
	}
	if def := s.flow.def; s.outputs[s.target] == nil {
		s.outputs[s.target] = s.node.Calls().Output(def.Targets[s.target], !def.Persistent && !def.NonPersistent)
	}
	return s.outputs[s.target]
}

// Answer is for the engine.
func (s *source) Answer(answer *engine.Answer) {
	f, confirmed := s.flow, s.state == confirming
	switch {
	case answer.Status == engine.Done && s.confirm != 0 && !confirmed:
		s.state = unsettled
		s.step()
		return
	case answer.Status == engine.Undone:
		s.state = again
		s.step()
		return
	case confirmed:
		s.node.Calls().Release(s.confirm, s.id)
	}
	switch answer.Status {
	case engine.Done:
		f.Ledger.Answered(s.serial, ledger.Accepted, 0)
		f.Agenda.Progress()
	case engine.Refused:
		if f.Ledger.Answered(s.serial, ledger.Refused, ledger.Reason(answer.Reason)); f.def.Retry > 0 {
			s.state = resting
			s.timer.Set(f.now() + f.def.Retry)
			return
		}
	default:
		f.Ledger.Answered(s.serial, ledger.InDoubt, 0)
	}
	if confirmed {
		s.released = s.id
	}
	s.next()
}
