package html

import (
	"cmp"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/faults"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/scenarios"
	"github.com/mqesim/mqesim/topologies"
)

// graph is a run's network, with one node for each fleet, in rows that follow the messages.
type graph struct {
	rows  [][]*node
	edges []*edge // the busiest first
}

type node struct {
	name, role string
	members    int64
	in, out    int64
	faults     []string
	edges      []*edge
	row        int // from 1; 0 until it is placed
	// folded is the node that stands for this one and others, if there was no room for it.
	folded *node
	x, y   int
}

// edge is all that passed between two nodes.
type edge struct {
	ends [2]*node
	// messages left each end.
	messages [2]int64
	bytes    int64
	faults   []string
}

func (e *edge) other(n *node) *node { return e.ends[1-slices.Index(e.ends[:], n)] }

// edgeSet finds the edge between two nodes, in either order.
type edgeSet struct {
	list   []*edge
	byEnds map[[2]*node]*edge
}

func (s *edgeSet) between(a, b *node) *edge {
	e := cmp.Or(s.byEnds[[2]*node{a, b}], s.byEnds[[2]*node{b, a}])
	if e == nil {
		e = &edge{ends: [2]*node{a, b}}
		s.byEnds[e.ends], s.list, a.edges, b.edges = e, append(s.list, e), append(a.edges, e), append(b.edges, e)
	}
	return e
}

func (e *edge) carry(from *node, messages int64) {
	e.messages[slices.Index(e.ends[:], from)] += messages
}

func note(kinds *[]string, more ...string) {
	for _, kind := range more {
		if !slices.Contains(*kinds, kind) {
			*kinds = append(*kinds, kind)
		}
	}
}

func graphOf(r *scenarios.Recording) *graph {
	t := r.Scenario.Topology
	var nodes []*node
	byModel, edges := map[*topologies.Model]*node{}, edgeSet{byEnds: map[[2]*node]*edge{}}
	for _, qmgr := range t.QMgrs {
		if byModel[qmgr.Model] == nil {
			byModel[qmgr.Model] = &node{name: qmgr.Folded(), role: roleOf(qmgr)}
			nodes = append(nodes, byModel[qmgr.Model])
		}
		byModel[qmgr.Model].members++
	}
	at := func(id topologies.ID) *node { return byModel[t.QMgrs[id].Model] }
	named := func(name string) *node {
		id, _ := t.Find(defs.Name(name))
		return at(id)
	}
	for _, c := range r.History.Channels {
		from, to := byModel[c.From.Model], byModel[c.To.Model]
		edges.between(from, to).carry(from, c.Total)
		from.out, to.in = from.out+c.Total, to.in+c.Total
	}
	for _, link := range r.Run.Links {
		edges.between(named(link.Between[0]), named(link.Between[1])).bytes += link.Bytes
	}
	for _, s := range r.History.Strikes {
		if kind := s.Fault.Kind.String(); s.Fault.Kind.OnLinks() {
			note(&edges.between(at(pairOf(s)[0]), at(pairOf(s)[1])).faults, kind)
		} else {
			note(&at(s.Fault.QMgrs[s.Target]).faults, kind)
		}
	}
	return fold(rank(nodes), edges.list)
}

func pairOf(s faults.Strike) topologies.Pair { return s.Fault.Pairs[s.Target] }

func roleOf(qmgr topologies.QMgr) string {
	if qmgr.Defs.IBM != nil {
		return "IBM MQ"
	}
	return qmgr.Defs.Role.String()
}

const mostRowsDrawn, mostInRow = 12, 5

// rank searches breadth first from where messages start, so an edge joins one row to itself or to the next.
func rank(nodes []*node) (rows [][]*node) {
	spread := func(row []*node) {
		for _, n := range row {
			n.row = 1
		}
		for queue := row; len(queue) > 0; queue = queue[1:] {
			for _, e := range queue[0].edges {
				if next := e.other(queue[0]); next.row == 0 {
					next.row, queue = min(queue[0].row+1, mostRowsDrawn), append(queue, next)
				}
			}
		}
	}
	spread(slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.in > 0 || n.out == 0 }))
	for _, n := range slices.SortedStableFunc(slices.Values(nodes), func(a, b *node) int { return cmp.Compare(b.out-b.in, a.out-a.in) }) {
		if n.row == 0 && len(n.edges) > 0 {
			spread([]*node{n})
		}
	}
	rows = make([][]*node, mostRowsDrawn+1)
	for _, n := range nodes {
		place := cmp.Or(n.row, mostRowsDrawn+1) - 1 // those with no traffic come last
		rows[place] = append(rows[place], n)
	}
	return slices.DeleteFunc(rows, func(row []*node) bool { return len(row) == 0 })
}

// fold makes one node of all but the busiest in a row that is too long.
func fold(rows [][]*node, all []*edge) *graph {
	for i, row := range rows {
		if len(row) > mostInRow {
			slices.SortStableFunc(row, func(a, b *node) int { return cmp.Compare(b.in+b.out, a.in+a.out) })
			rest := &node{}
			for _, n := range row[mostInRow-1:] {
				n.folded, rest.members = rest, rest.members+n.members
				note(&rest.faults, n.faults...)
			}
			rest.name, rest.members = units.Counted(rest.members, "other"), 1
			rows[i] = append(row[:mostInRow-1], rest)
		}
		for _, n := range rows[i] {
			n.row, n.edges = i+1, nil
		}
	}
	edges := edgeSet{byEnds: map[[2]*node]*edge{}}
	for _, old := range all {
		a, b := cmp.Or(old.ends[0].folded, old.ends[0]), cmp.Or(old.ends[1].folded, old.ends[1])
		e := edges.between(a, b)
		e.carry(a, old.messages[0])
		e.carry(b, old.messages[1])
		e.bytes += old.bytes
		note(&e.faults, old.faults...)
	}
	slices.SortStableFunc(edges.list, func(a, b *edge) int { return cmp.Compare(b.total(), a.total()) })
	return &graph{rows, edges.list}
}
