package apps

import (
	"math/bits"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/spec"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
)

// Flow is a flow at work.
type Flow struct {
	*Run
	def *spec.Flow
	// Book is its part of the ledger.
	Book    ledger.Flow
	sources []source
	message message.Message
	// listeners get its replies and reports.
	listeners *Service
	sealer    *sealer
}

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

// source is the flow's thread on one queue manager.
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

// StartFlow sets a flow going on each of its sources.
func (r *Run) StartFlow(def *spec.Flow) *Flow {
	f := &Flow{Run: r, def: def, sources: make([]source, len(def.Sources)*max(1, len(def.Clients)))}
	f.Book = ledger.Flow{Name: def.Name, Expiry: def.Expiry, Confirm: def.Confirm || def.Sessions, Requests: def.Kind == message.Request}
	for kind := range f.Book.Reports {
		f.Book.Reports[kind] = def.Reports&(message.ArrivalReport+message.Kind(kind)).Reports() != 0
	}
	if def.Seal != spec.Unsealed {
		f.useSeal()
	}
	books, each := make([]ledger.Source, len(def.Sources)), len(f.sources)/max(1, len(def.Sources))
	for place := range f.sources {
		s, node := &f.sources[place], &r.World.Nodes[def.Sources[place/each]]
		*s = source{flow: f, node: node, book: &books[place/each], draws: random.New(r.World.Seed, "flow", def.Name, string(node.Name))}
		*s.book = ledger.Source{Flow: &f.Book, QMgr: string(node.Name), Place: place / each}
		r.World.Clock.Bind(&s.timer, s)
		if def.Sessions {
			s.useSession(def.MachinesOf(node.ID)[place%each])
		} else if node.Settle(s); def.Confirm {
			s.confirm = r.newConfirmID()
		}
		s.start(place)
	}
	return f
}

func (s *source) start(place int) {
	def := s.flow.def
	if s.dueAt = random.Within(&s.draws, def.Start); def.Poisson {
		s.dueAt += s.gap()
	} else {
		high, low := bits.Mul64(uint64(def.Every), uint64(place))
		spread, _ := bits.Div64(high, low, uint64(len(s.flow.sources)))
		s.dueAt += time.Duration(spread)
	}
	s.flow.Agenda.unfinished++
	s.await()
}

func (s *source) gap() time.Duration {
	if s.flow.def.Poisson {
		return s.draws.Gap(s.flow.def.Every)
	}
	return s.flow.def.Every
}

func (s *source) over(at time.Duration) bool {
	def := s.flow.def
	return def.Count > 0 && s.begun >= def.Count || def.Until > 0 && at >= def.Until
}

// await waits for dueAt.
func (s *source) await() {
	if s.over(s.dueAt) {
		s.finish()
		return
	}
	agenda := s.flow.Agenda
	s.state = waiting
	agenda.duePuts++
	agenda.Hold()
	s.timer.Set(s.dueAt)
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

// With every = 0, a put that is answered at once must still take some time. It takes longer in a
// flow with no count, which would otherwise put millions of messages for each minute of its until.
const callTime, uncountedCallTime = 10 * time.Microsecond, time.Millisecond

// next goes on to the next message.
func (s *source) next() {
	switch now, def := s.flow.now(), s.flow.def; {
	case def.Every > 0:
		s.dueAt += s.gap()
	case def.Count == 0 && now == s.putAt:
		s.dueAt = now + uncountedCallTime
	default:
		s.dueAt = max(now, s.putAt+callTime)
	}
	s.await()
}

// Close tells the ledger of the puts that the flow never got to.
func (f *Flow) Close() {
	for i := range f.sources {
		if f.Book.NeverPut(f.sources[i].unsent()); f.def.Sessions {
			f.sources[i].sender.close()
		}
	}
}

func (s *source) unsent() int64 {
	def, begun := s.flow.def, s.begun
	if def.Count == 0 || def.Until == 0 {
		return max(0, def.Count-begun)
	}
	// Only the puts that fell due before the flow's end were ever owed.
	switch {
	case def.Every == 0 && s.state != finished:
		return def.Count - begun
	case def.Every == 0 && !s.over(s.dueAt):
		return 1
	case s.state != due && s.state != finished:
		s.dueAt += s.gap()
	}
	for ; !s.over(s.dueAt); s.begun++ {
		s.dueAt += s.gap()
	}
	return s.begun - begun
}
