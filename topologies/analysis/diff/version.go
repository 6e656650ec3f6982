package diff

import (
	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// pair is a source and an address.
type pair struct {
	from defs.Name
	to   defs.Address
}

func (p pair) alone() analysis.Pairs {
	return analysis.Pairs{Sources: []defs.Name{p.from}, Queues: []defs.Name{p.to.Queue}, QMgrs: []defs.Name{p.to.QMgr}}
}

// version is a topology, or the routes that were saved of one.
type version interface {
	entries(pair) []analysis.Entry
	outline(pair) outline
	has(qmgr defs.Name) bool
}

// outline is a message's ends, whose definitions are found only for the hops that are asked about.
// It lasts until its version is next used.
type outline struct {
	ends []analysis.Entry
	cite func(end, hop int) []analysis.Definition
}

type live struct{ *analysis.Walker }

func (l live) entries(p pair) []analysis.Entry { return l.Entries(l.TraceFrom(p.from, p.to)) }

func (l live) outline(p pair) outline {
	routes := l.TraceFrom(p.from, p.to)
	return outline{analysis.Outlines(routes), func(end, hop int) []analysis.Definition { return l.Cite(&routes[end], hop) }}
}

func (l live) has(qmgr defs.Name) bool {
	_, found := l.Topology.Find(qmgr)
	return found
}

func (s *Snapshot) has(qmgr defs.Name) bool { return s.qmgrs[qmgr] }

func (s *Snapshot) entries(p pair) []analysis.Entry {
	return append([]analysis.Entry{}, s.endsOf(p)...)
}

func (s *Snapshot) outline(p pair) outline {
	ends := s.endsOf(p)
	return outline{ends, func(end, hop int) []analysis.Definition { return ends[end].Steps[hop].Definitions }}
}
