// Package history records how a run went over time, for drawing. A fleet's members are added up.
// It changes nothing in the run.
package history

import (
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios/ledger"
	"github.com/mqesim/mqesim/scenarios/story"
	"github.com/mqesim/mqesim/sim"
	"github.com/mqesim/mqesim/topologies"
)

// History is one run's record. Its lists are in order of first use.
type History struct {
	// End is when the run ended, and Span when anything that is recorded last changed.
	End, Span time.Duration
	Depths    []*Series
	Disks     []*Series
	Channels  []*Channel
	// Latencies are by flow.
	Latencies map[string]*Histogram
	Strikes   []faults.Strike
	story.Chooser

	world    *sim.World
	depths   map[fleetQueue]*Series
	channels map[[2]*topologies.Model]*Channel
	queueIDs map[*ledger.Queue]queueID
	queues   []queue
	log      log
}

// Channel counts the messages that went from one queue manager, or fleet, to a neighbour and on to a queue.
type Channel struct {
	From, To topologies.QMgr
	Series
}

type fleetQueue struct {
	fleet *topologies.Model
	name  defs.Name
}

// queueID is a place in History.queues. 0 is no queue.
type queueID int32

type queue struct {
	book  *ledger.Queue
	owner topologies.QMgr
}

// Attach begins a record, before the world has started.
func Attach(world *sim.World, book *ledger.Ledger) *History {
	h := &History{
		Latencies: map[string]*Histogram{}, world: world, depths: map[fleetQueue]*Series{},
		channels: map[[2]*topologies.Model]*Channel{}, queueIDs: map[*ledger.Queue]queueID{}, queues: make([]queue, 1),
	}
	book.Listener = h
	for id := range world.Nodes {
		node := &world.Nodes[id]
		if id == 0 || node.Model != world.Nodes[id-1].Model {
			h.Disks = append(h.Disks, &Series{Name: node.Folded()})
		}
		series, before := h.Disks[len(h.Disks)-1], units.Size(0)
		node.Disk.OnUse = func(used units.Size) {
			h.change(series, int64(used-before))
			before = used
		}
	}
	return h
}

func (h *History) change(s *Series, by int64) {
	if by != 0 {
		h.Span = h.world.Clock.Now()
		s.change(h.Span, by)
	}
}

// WatchDepth gives what is to be told of each change in a queue's depth.
func (h *History) WatchDepth(owner topologies.ID, name defs.Name) (changed func(by int64)) {
	qmgr := h.world.Topology.QMgrs[owner]
	series := h.depths[fleetQueue{qmgr.Model, name}]
	if series == nil {
		series = &Series{Name: string(name) + "@" + qmgr.Folded()}
		h.depths[fleetQueue{qmgr.Model, name}], h.Depths = series, append(h.Depths, series)
	}
	return func(by int64) { h.change(series, by) }
}

// Note is for the ledger.
func (h *History) Note(note *ledger.Note) {
	if note.Kind == ledger.WasIssued || note.Kind == ledger.WasAnswered && note.Answer == ledger.Accepted {
		return
	}
	id := h.idOf(note.Queue)
	if h.log.add(note, id, h.world.Clock.Now()); !note.Crossed {
		return
	}
	from := h.queues[h.idOf(note.From)].owner
	if note.From == nil {
		from = h.named(note.Source.QMgr)
	}
	for _, name := range note.Relays {
		relay := h.named(name)
		h.cross(from, relay)
		from = relay
	}
	h.cross(from, h.queues[id].owner)
}

func (h *History) named(name string) topologies.QMgr {
	id, _ := h.world.Topology.Find(defs.Name(name))
	return h.world.Topology.QMgrs[id]
}

func (h *History) idOf(book *ledger.Queue) queueID {
	if book == nil {
		return 0
	}
	id := h.queueIDs[book]
	if id == 0 {
		id = queueID(len(h.queues))
		h.queueIDs[book], h.queues = id, append(h.queues, queue{book, h.named(book.Owner)})
	}
	return id
}

func (h *History) cross(from, to topologies.QMgr) {
	key := [2]*topologies.Model{from.Model, to.Model}
	c := h.channels[key]
	if c == nil {
		c = &Channel{from, to, Series{Name: from.Folded() + " > " + to.Folded(), counts: true}}
		h.channels[key], h.Channels = c, append(h.Channels, c)
	}
	h.change(&c.Series, 1)
}

// Fate is for the ledger.
func (h *History) Fate(fate *ledger.Fate) {
	if h.Chooser.Fate(fate); fate.Counts.Delivered == 0 {
		return
	}
	histogram := h.Latencies[fate.Source.Flow.Name]
	if histogram == nil {
		histogram = &Histogram{}
		h.Latencies[fate.Source.Flow.Name] = histogram
	}
	histogram.add(fate.Latency)
}

// Close ends the record.
func (h *History) Close(strikes []faults.Strike) {
	h.End, h.Strikes, h.world = h.world.Clock.Now(), strikes, nil
}
