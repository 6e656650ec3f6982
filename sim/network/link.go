package network

import (
	"slices"

	"github.com/mqesim/mqesim/internal/random"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

// Link joins two hosts.
type Link struct {
	ways    [2]way // from each of def.Ends
	net     *Network
	def     topologies.Link
	sockets []*Socket // of both ends
	faults  []*fault  // in order of beginning
}

// fault is a cut of one way, or a change to both, or a tamperer on both.
type fault struct {
	cuts    *way
	tampers *units.Chance
	change  topologies.LinkChange
	hits    *int64
}

func newLink(n *Network, def topologies.Link) *Link {
	l := &Link{net: n, def: def}
	for side, from := range def.Ends {
		sender, receiver := n.topology.QMgrs[from].Name, n.topology.QMgrs[def.Ends[1-side]].Name
		l.ways[side] = way{link: l, from: from, random: random.New(n.seed, "link", string(sender), string(receiver))}
	}
	l.applyFaults()
	return l
}

// Def is the link as the topology defines it, whatever faults are on it.
func (l *Link) Def() topologies.Link { return l.def }

// Bytes is what has been put on the wire, both ways, with headers and repeats, lost or not.
func (l *Link) Bytes() units.Size { return l.ways[0].bytes + l.ways[1].bytes }

// Cut makes the packets from one end vanish, also those already on their way, and counts them in hits.
func (l *Link) Cut(from topologies.ID, hits *int64) (heal func()) {
	w := &l.ways[l.side(from)]
	*hits += int64(w.travelling)
	w.travelling = 0
	w.epoch++
	return l.begin(&fault{cuts: w, hits: hits})
}

// Degrade changes the link's quality, and counts in hits the packets that are sent meanwhile.
// Changes that overlap apply in order of beginning.
func (l *Link) Degrade(change topologies.LinkChange, hits *int64) (heal func()) {
	return l.begin(&fault{change: change, hits: hits})
}

// Reset breaks the link's connections, and says how many there were. Both ends are told.
func (l *Link) Reset() (broken int) {
	for _, s := range slices.Clone(l.sockets) {
		// A connection is counted at the last of its ends.
		if s.isLive() && !s.peer.isLive() {
			broken++
		}
		s.interrupt()
	}
	return broken
}

func (l *Link) side(host topologies.ID) int { return slices.Index(l.def.Ends[:], host) }

func (l *Link) begin(f *fault) (heal func()) {
	l.faults = append(l.faults, f)
	l.applyFaults()
	return func() {
		l.faults = without(l.faults, f)
		l.applyFaults()
	}
}

func (l *Link) applyFaults() {
	quality := l.def.Quality
	for _, f := range l.faults {
		quality = f.change.Apply(quality)
	}
	for side := range l.ways {
		l.ways[side].faulty = len(l.faults) > 0
		l.ways[side].adopt(l.net.conditionsOf(quality))
	}
}

// strike counts a packet against the faults that affect it, and reports whether one is a cut.
func (l *Link) strike(w *way) (cut bool) {
	for _, f := range l.faults {
		if f.cuts == w || f.cuts == nil && f.tampers == nil {
			*f.hits++
		}
		cut = cut || f.cuts == w
	}
	return cut
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}
