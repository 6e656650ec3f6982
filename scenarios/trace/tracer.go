package trace

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/result"
	"github.com/mqesim/mqesim/sim"
)

// Config is what a tracer is made from.
type Config struct {
	World  *sim.World
	Ledger *ledger.Ledger
	// Depth is how many messages a queue holds.
	Depth func(*ledger.Queue) int64
	// Follows picks the messages to follow, as each is issued. What consumers put because of one is followed too.
	Follows func(source *ledger.Source, number int64) bool
	// Emit takes their events, in order. It must not keep the pointer.
	Emit func(*Event)
	// Judged, if set, takes their fates.
	Judged func(Name, *ledger.Fate)
}

// Tracer follows some of a run's messages.
type Tracer struct {
	Config
	issued map[*ledger.Source]int64
	// numbers are the messages' places among their sources', by serial.
	numbers  []int32
	followed map[ledger.Serial]*followed
	watchers map[defs.Name]*watcher
}

// followed is a message that is being followed.
type followed struct {
	name   Name
	serial ledger.Serial
	// last is the queue manager that last stored it or handed it over, or else its source.
	last defs.Name
	held ledger.Reason
}

// Attach makes a tracer, before the world's nodes have tenants.
func Attach(config Config) *Tracer {
	t := &Tracer{Config: config, issued: map[*ledger.Source]int64{}, followed: map[ledger.Serial]*followed{}}
	t.Ledger.Listener = t
	t.World.SetTap(newWiretap(t))
	t.watchRestarts()
	return t
}

// Note is for the ledger.
func (t *Tracer) Note(note *ledger.Note) {
	if note.Kind == ledger.WasIssued {
		t.issue(note)
		return
	}
	if note.Kind == ledger.WasDerived && t.followed[note.Parent] != nil && t.followed[note.Serial] == nil {
		t.follow(note)
	}
	m := t.followed[note.Serial]
	if m == nil || note.Kind == ledger.WasHeldUp && note.Reason == m.held {
		return
	}
	e := EventOf(note, t.World.Clock.Now(), m.last)
	switch note.Kind {
	case ledger.WasDerived:
		e.Parent = NameOf(note.ParentSource, int64(t.numbers[note.Parent]))
	case ledger.WasHeldUp:
		m.held = note.Reason
	case ledger.WasStored:
		t.watchers[m.last].forget(m)
		t.watchers[e.QMgr].keep(m)
		m.last, m.held, e.Depth = e.QMgr, 0, t.Depth(note.Queue)
	case ledger.WasGot:
		m.last = e.QMgr
		fallthrough
	case ledger.WasExpired:
		t.watchers[e.QMgr].forget(m)
	}
	t.emit(m, e)
}

func (t *Tracer) issue(note *ledger.Note) {
	t.issued[note.Source]++
	t.numbers = append(append(t.numbers, make([]int32, int(note.Serial)-len(t.numbers))...), int32(t.issued[note.Source]))
	if t.Follows(note.Source, t.issued[note.Source]) {
		t.follow(note)
	}
}

func (t *Tracer) follow(note *ledger.Note) {
	t.followed[note.Serial] = &followed{name: NameOf(note.Source, int64(t.numbers[note.Serial])), serial: note.Serial, last: defs.Name(note.Source.QMgr)}
}

// Fate is for the ledger.
func (t *Tracer) Fate(fate *ledger.Fate) {
	if m := t.followed[fate.Serial]; m != nil && t.Judged != nil {
		t.Judged(m.name, fate)
	}
}

func (t *Tracer) emit(m *followed, e Event) {
	e.At, e.Message = result.Milliseconds(t.World.Clock.Now()), m.name
	t.Emit(&e)
}
