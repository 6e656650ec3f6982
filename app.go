package mqesim

import (
	"fmt"
	"slices"
	"time"

	"github.com/mqesim/mqesim/scenarios/apps"
	"github.com/mqesim/mqesim/scenarios/spec"
)

// Attach adds an application to each queue manager that a name or pattern matches, for all later runs.
//
// main is called when the queue manager comes up. When that goes down, main is ended in the call
// that it is waiting in, and at the restart it is called again. Once it has returned it is not; if it
// returns an error, the run fails. What it puts is judged as a flow with the application's name.
//
// Only one application runs at a time, and simulated time passes only while it waits. So a run is
// repeatable, provided that main starts no goroutine and uses no real clock, I/O or randomness.
func (s *Scenario) Attach(name, qmgr string, main func(*App) error) error {
	at := caller()
	if err := s.loaded(); err != nil {
		return err
	}
	if main == nil {
		return fmt.Errorf("%s: the application has no function", at)
	}
	program, err := readKeys(Keys{"name": name, "qmgr": qmgr}, at, s.spec.ReadProgram)
	if err != nil {
		return err
	}
	program.Main = func(process spec.Process) error { return main(&App{process}) }
	*s = *s.inGo()
	s.spec.Programs = append(slices.Clip(s.spec.Programs), program)
	return nil
}

// App is an application's hold on its queue manager, until that next goes down. A call that can
// only be a mistake, such as a get from a queue that does not exist, ends the run with an error.
type App struct{ process spec.Process }

// Message is what applications put and get.
type Message struct {
	// Key says which message it is, as an order's number does. Two puts of one key to one address, by
	// one application on one queue manager, are the same message, which must arrive only once.
	// A message from a [[flow]] has a key such as "#12".
	Key  string
	Body []byte
}

// The errors of an App's calls, for errors.Is.
var (
	// ErrRefused says that it surely did not happen. The error's text has the reason.
	ErrRefused = apps.ErrRefused
	// ErrInDoubt says that the queue manager cannot tell whether a put, or a call on another's queue, happened.
	ErrInDoubt = apps.ErrInDoubt
	// ErrNoMessage says that a Wait's time ran out.
	ErrNoMessage = apps.ErrNoMessage
)

// QMgr is the name of the queue manager.
func (a *App) QMgr() string { return a.process.QMgr() }

// Now is the simulated time since the run began.
func (a *App) Now() time.Duration { return a.process.Now() }

// Sleep waits in simulated time.
func (a *App) Sleep(d time.Duration) { a.process.Sleep(d) }

// Remember keeps a value through every fault, as the application's own database would. Each run
// begins with none. It does not wait, so no fault comes between it and an Act beside it.
func (a *App) Remember(name, value string) { a.process.Remember(name, value) }

// Recall is the value that was last remembered under a name, or "".
func (a *App) Recall(name string) string { return a.process.Recall(name) }

// Put hands over a message for an address such as "Sales@Office". It is held back until Confirm.
// Until a Confirm has returned, putting it again does no harm, also after a restart.
func (a *App) Put(address string, m Message) error { return a.process.Put(address, spec.Message(m)) }

// Get waits for a message on a queue, and locks it until Confirm or Undo. The lock outlives a restart.
//
// The queue may be another queue manager's, such as "Jobs@Office", if the route to it stores
// nothing. After ErrInDoubt, call Undo until it succeeds: a message may have been locked.
func (a *App) Get(queue string) (Message, error) {
	m, err := a.process.Get(queue)
	return Message(m), err
}

// Wait is Get for a limited time, or with 0 for a message that is there already.
func (a *App) Wait(queue string, limit time.Duration) (Message, error) {
	m, err := a.process.Wait(queue, limit)
	return Message(m), err
}

// Listen returns a copy of the next message that has come, or come back, to a local queue since this
// life first listened to it. It waits for one, and leaves it on the queue.
func (a *App) Listen(queue string) (Message, error) {
	m, err := a.process.Listen(queue)
	return Message(m), err
}

// Trigger has the queue manager send all that schedules and rules hold back, and pull from its home servers.
func (a *App) Trigger() { a.process.Trigger() }

// Browse returns copies of the messages that could be got from a queue now.
func (a *App) Browse(queue string) ([]Message, error) {
	browsed, err := a.process.Browse(queue)
	messages := make([]Message, len(browsed))
	for i, m := range browsed {
		messages[i] = Message(m)
	}
	return messages, err
}

// Act tells the ledger that the message last got with this key takes effect now: the card is
// charged. A message that is acted on twice is duplicated. One that is confirmed, and never acted on, is lost.
func (a *App) Act(key string) { a.process.Act(key) }

// Confirm makes final the puts with this key, and then the gets. If there are none it does nothing,
// so it may be repeated after a restart. If a put fails, the gets stay locked. If it fails for a get from
// another queue manager, repeat it.
func (a *App) Confirm(key string) error { return a.process.Confirm(key) }

// Undo takes back the puts, and unlocks the gets, that this or an earlier life has not confirmed.
// An earlier life's put is still owed: the run fails unless it is put again.
func (a *App) Undo() error { return a.process.Undo() }
