package live

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/mqesim/mqesim/engine"
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/host/events"
	"github.com/mqesim/mqesim/engine/journal"
	"github.com/mqesim/mqesim/engine/message"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/sim"
)

// Observer is told a process's events a moment after they happened.
type Observer interface {
	sim.Observer
	// Late says how long ago the next event on a queue was.
	Late(queue engine.QueueObserver, by time.Duration)
}

// witness tells all the processes' events in the order of their times. An event is written before
// any that it leads to happens, so that is also the order of cause and effect.
type witness struct {
	accounts []*account
	untold   []testimony
	buffer   [1 << 16]byte
	// stirs counts all that has happened.
	stirs int64
}

// account is the file of one process's events.
type account struct {
	machine *machine
	file    *os.File
	rest    []byte
	queues  map[route.QueueKey]engine.QueueObserver
	// complete says that nothing more will be written.
	complete bool
}

type testimony struct {
	events.Event
	*account
}

func (w *witness) open(m *machine, path string) (*account, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	a := &account{machine: m, file: file, queues: map[route.QueueKey]engine.QueueObserver{}}
	w.accounts = append(w.accounts, a)
	return a, nil
}

func (w *witness) read() (err error) {
	w.accounts = slices.DeleteFunc(w.accounts, func(a *account) bool {
		if err = errors.Join(err, w.readAccount(a)); a.complete {
			a.close()
		}
		return a.complete
	})
	return err
}

func (w *witness) readAccount(a *account) error {
	for count := len(w.buffer); count == len(w.buffer); {
		var err error
		if count, err = a.file.Read(w.buffer[:]); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		var read []events.Event
		if read, a.rest, err = events.Read(nil, slices.Concat(a.rest, w.buffer[:count])); err != nil {
			return err
		}
		for _, e := range read {
			w.untold = append(w.untold, testimony{e, a})
		}
	}
	return nil
}

func (a *account) close() {
	_, _ = a.file.Close(), os.Remove(a.file.Name()) // The run's whole folder goes in the end.
}

func (w *witness) close() {
	for _, a := range w.accounts {
		a.close()
	}
}

// tell leaves those from after the files were read, since their causes may have been missed.
func (w *witness) tell(now message.WallTime) {
	slices.SortStableFunc(w.untold, func(a, b testimony) int { return cmp.Compare(a.At, b.At) })
	told := 0
	for ; told < len(w.untold) && w.untold[told].At <= now; told++ {
		t := &w.untold[told]
		t.machine.network.fail(t.tell(time.Duration(now - t.At)))
	}
	w.untold, w.stirs = slices.Delete(w.untold, 0, told), w.stirs+int64(told)
}

// tellExpiries tells of the messages that expired after the run's end, which would otherwise seem lost.
func (w *witness) tellExpiries(end message.WallTime) error {
	err := w.read()
	for _, t := range w.untold {
		if t.Kind == events.Expired && t.queues[t.Queue] != nil {
			err = errors.Join(err, t.tell(time.Duration(end-t.At)))
		}
	}
	w.untold = nil
	return err
}

func (m *machine) definition(key route.QueueKey) *defs.Queue {
	if def := m.table.Queue(key); def != nil {
		return def
	}
	return m.table.Undefined(key)
}

func (t *testimony) tell(ago time.Duration) (err error) {
	switch m := t.machine; t.Kind {
	case events.Recovering:
		m.table = m.node.Table()
		m.observer.Recovering()
	case events.Recovered:
		m.observer.Recovered()
	case events.Watch:
		t.queues[t.Queue] = m.observer.Watch(m.definition(t.Queue))
	case events.Channels:
		m.observer.Channels(int(t.Number))
	case events.Advanced:
		m.observer.Advanced()
	case events.Discarded:
		m.observer.Discarded(t.Message, t.Reason)
	case events.Redefined:
		var definitions defs.QMgr
		old := m.table
		if err = json.Unmarshal(t.JSON, &definitions); definitions.IBM == nil {
			m.table = route.Compile(&definitions)
		}
		m.observer.Redefined(route.Replacement(old, m.table))
	case events.Damaged:
		var damage journal.Damage
		err = json.Unmarshal(t.JSON, &damage)
		m.observer.Damaged(damage)
	default:
		m.observer.Late(t.queues[t.Queue], ago)
		t.tellQueue(t.queues[t.Queue])
	}
	return err
}

func (t *testimony) tellQueue(queue engine.QueueObserver) {
	switch t.Kind {
	case events.Depth:
		queue.Depth(t.Number)
	case events.Arrived:
		queue.Arrived(&engine.Arrival{Message: t.Message, Hops: t.Number, Relays: t.Relays, Reason: t.Reason})
	case events.Expired:
		queue.Expired(t.Message)
	default:
		queue.HeldUp(t.Message, t.Reason)
	}
}
