package apps

import (
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/sim/clock"
)

// line keeps one thread of an application in session with its queue manager, on the same machine or
// as a client, through all that strikes either.
type line struct {
	*presence
	server *sim.Node
	id     engine.ConfirmID
	user   user
	// wanted says that the user has work for a session.
	wanted bool

	life *life // nil between sessions
	// orphan is a session that is to be ended once its machine is no longer paused.
	orphan engine.Session
	call   engine.Call
	// driving keeps an answer that comes during a call from beginning another inside it.
	driving, redrive bool

	redial   *clock.Timer
	resting  bool
	failures int
	// denied says that its last open, subscription or get was not authorized.
	denied bool

	// commits numbers them, and known is the last that it was told of.
	commits, known int64
	committing     bool
}

// user is the thread. It has one call under way at most.
type user interface {
	// step makes the next call, if there is one to make.
	step()
	answered(answer *engine.Answer)
	// broken says that the session is over. With inDoubt, a commit had no answer.
	broken(inDoubt bool)
	// settled says what became of that commit.
	settled(outcome engine.Status)
	// idle reports whether it is between units of work.
	idle() bool
}

// life is one session.
type life struct {
	*line
	session            engine.Session
	connected, calling bool
	// shown is the certificate that a client's machine had when it dialled.
	shown engine.Certificate
	// These are news that came while the application was paused.
	kept *engine.Answer
	lost bool
}

func (r *Run) openLine(l *line, at *presence, server *sim.Node, user user) {
	*l = line{presence: at, server: server, id: r.newConfirmID(), user: user, wanted: true}
	at.lines = append(at.lines, l)
}

func (l *line) isClient() bool { return l.machine != l.server }

// waits reports whether the queue manager has the session, with a get that found nothing.
func (l *line) waits() bool {
	return l.life != nil && l.life.calling && l.life.kept == nil && l.server.Engine() != nil && l.server.Engine().Awaits(l.id)
}

// drive does whatever can be done now.
func (l *line) drive() {
	if l.redrive = true; l.driving {
		return
	}
	for l.driving = true; l.redrive; {
		l.redrive = false
		l.advance()
	}
	l.driving = false
}

func (l *line) advance() {
	state, life := l.machine.State(), l.life
	if orphan := l.orphan; orphan != nil && state != sim.Frozen {
		if l.orphan = nil; state != sim.Down {
			orphan.End()
		}
	}
	leaving := l.stops > 0 || state == sim.Stopping || !l.wanted
	switch {
	case state == sim.Down || l.crashes > 0:
		l.drop()
	case l.frozen():
	case life == nil:
		if !leaving && !l.resting {
			l.connect()
		}
	case life.kept != nil:
		answer := life.kept
		life.kept = nil
		life.Answer(answer)
	case life.lost:
		l.drop()
		l.rest()
	case leaving && l.user.idle() && (!life.calling || l.isClient() || l.waits()):
		l.drop()
	case !life.connected || life.calling || l.resting:
	case l.isClient() && l.user.idle() && l.machine.Engine().Replaces(life.shown):
		l.drop()
	default:
		l.user.step()
	}
}

func (l *line) connect() {
	life := &life{line: l}
	if !l.isClient() {
		life.session = l.server.Engine().NewSession(l.id, life)
	} else if life.session = l.machine.Dial(l.connection(), l.id, life); life.session == nil {
		l.rest()
		return
	} else {
		life.shown = l.machine.Engine().Certificate()
	}
	l.life = life
	l.ask(engine.Call{Verb: engine.Connect})
}

// connection is the machine's direct connection to the queue manager, or else one with the defaults.
func (l *line) connection() *defs.Connection {
	own := l.machine.Table().Connection(l.server.Name)
	if own != nil && own.Form == defs.Direct && l.machine.Answering(own.Host) == l.server.Name {
		return own
	}
	return &defs.Connection{Name: l.server.Name, Host: l.server.Name, Tuning: defs.DefaultTuning}
}

// rest waits before the next try, twice as long each time.
func (l *line) rest() {
	limits := l.connection().Reconnect
	wait := limits.High
	if l.failures++; limits.Low <= limits.High>>min(l.failures, 62) {
		wait = limits.Low << l.failures
	}
	if l.redial == nil {
		l.redial = l.World.Clock.NewTimer(l)
	}
	wait = max(limits.Low, wait/2+time.Duration(l.draws.Below(int64(wait/2))))
	l.resting = true
	l.redial.Set(l.now() + wait)
}

// turnedAway has a client that is not authorized wait before it asks again, as a certificate or an allow may change.
func (l *line) turnedAway(answer *engine.Answer) bool {
	if l.denied = l.isClient() && answer.Status == engine.Refused && answer.Reason == defs.NotAuthorized; l.denied {
		l.rest()
	}
	return l.denied
}

// Fire is the end of a rest.
func (l *line) Fire() {
	l.resting = false
	l.drive()
}

func (l *line) drop() {
	life := l.life
	if life == nil {
		return
	}
	if l.life, l.redrive = nil, true; l.machine.State() != sim.Down {
		l.orphan = life.session
	}
	if life.connected {
		l.user.broken(l.committing)
	}
}

func (l *line) ask(call engine.Call) {
	l.call, l.life.calling = call, true
	l.life.session.Call(&l.call)
}

// commit numbers the commit, so that the next session can tell what became of it.
func (l *line) commit() {
	l.commits++
	l.committing = true
	l.ask(engine.Call{Verb: engine.Commit, Number: l.commits})
}

// Answer is for the session.
func (life *life) Answer(answer *engine.Answer) {
	l := life.line
	if l.life != life {
		return
	}
	if l.frozen() {
		life.kept = new(*answer)
		if answer.Message != nil {
			life.kept.Message = new(clone(answer.Message))
		}
		return
	}
	committing := l.committing
	life.calling, l.committing = false, false
	switch {
	case life.connected:
		if committing && answer.Status == engine.Done {
			l.known = l.commits
		}
		l.user.answered(answer)
	case committing:
		l.user.settled(l.outcome(answer.Number))
		fallthrough
	default:
		life.connected, l.failures, l.known = true, 0, answer.Number
	}
	l.drive()
}

func clone(m *message.Message) (own message.Message) {
	_ = own.Decode(m.Append(nil)) // it was encoded here
	return own
}

// outcome is that of the commit in doubt, given the last that the queue manager knows of.
func (l *line) outcome(last int64) engine.Status {
	switch {
	case last == l.commits:
		return engine.Done
	case last < l.known || last == 0 && !l.server.Table().Journals():
		return engine.InDoubt // it has forgotten, so its "no" means nothing
	}
	return engine.Undone
}

// Broken is for the session.
func (life *life) Broken() {
	life.lost = true
	life.drive()
}
