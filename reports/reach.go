package reports

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies/analysis"
	"github.com/mqesim/mqesim/topologies/mqsc"
)

// queuesSpelt is how many queues that go alike still get a row each.
const queuesSpelt = 8

// Reach shows where messages end.
type Reach struct{ *analysis.Reach }

// WriteJSON says what the routes were asked for, so that diff can ask for the same.
func (r Reach) WriteJSON(to io.Writer) error {
	head := struct {
		Format   int                  `json:"format"`
		From     string               `json:"from,omitempty"`
		To       string               `json:"to,omitempty"`
		Examined int64                `json:"examined"`
		MQSC     *mqsc.Account        `json:"mqsc,omitempty"`
		Feeds    []analysis.FeedEntry `json:"feeds,omitempty"`
	}{analysis.Format, string(r.Scope.From), r.Scope.To.String(), r.Examined, r.Walker.Topology.MQSC, r.Feeds()}
	return jsonList(to, head, "routes", r.Entries())
}

// Write shows each hop if one source and address were asked for, and otherwise a table.
func (r Reach) Write(page *Page) {
	account := r.Walker.Topology.MQSC
	if r.Scope.Pointed() {
		r.writeTraces(page)
		writeCaveats(page, "", account)
		writeUnfilled(page, account.Unfilled())
		return
	}
	defer writeCaveats(page, "", account)
	t := reachTable{walker: r.Walker, fleets: newFleets(r.Walker.Topology), labels: map[defs.Name]string{}}
	for _, row := range r.Rows {
		t.add(row.Pairs)
	}
	t.write(page)
	if r.Failing == 0 {
		page.Line(Plain("Examined %s: ", units.Counted(r.Examined, "route")), Good("all deliver"), Plain("."))
	} else {
		page.Line(Plain("Examined %s: ", units.Counted(r.Examined, "route")), Bad("%s may not deliver", units.FormatCount(r.Failing)), Plain(". With --from and --to, route says why."))
	}
}

type reachTable struct {
	walker *analysis.Walker
	fleets *fleets
	labels map[defs.Name]string // of each set of twins, by its first
	rows   []reachRow
}

type reachRow struct {
	from, to, path string
	outcome        Span
}

// label names a set of twins. Part of a fleet goes by its first, which can be given to --from.
func (t *reachTable) label(twins []defs.Name) string {
	if len(twins) == 1 {
		return string(twins[0])
	} else if len(twins) < t.fleets.of(string(twins[0])).size {
		return fmt.Sprintf("%s(+%s)", twins[0], units.FormatCount(int64(len(twins)-1)))
	}
	if t.labels[twins[0]] == "" {
		members := map[string]bool{}
		for _, name := range twins {
			members[string(name)] = true
		}
		t.labels[twins[0]] = t.fleets.name(members)
	}
	return t.labels[twins[0]]
}

func (t *reachTable) add(p analysis.Pairs) {
	if len(p.Queues) > queuesSpelt {
		t.addRoute(p, fmt.Sprintf(" (and %s more queues)", units.FormatCount(int64(len(p.Queues)-1))))
		return
	}
	for i := range p.Queues {
		t.addRoute(analysis.Pairs{Sources: p.Sources, Queues: p.Queues[i : i+1], QMgrs: p.QMgrs}, "")
	}
}

func (t *reachTable) addRoute(p analysis.Pairs, more string) {
	first, from := p.First(), t.label(p.Sources)
	to := defs.Address{Queue: first.Queue, QMgr: "(itself)"}
	if p.QMgrs != nil {
		to.QMgr = defs.Name(t.label(p.QMgrs))
	}
	label := func(name defs.Name) string {
		switch name {
		case p.Sources[0]:
			return from
		case first.QMgr:
			return string(to.QMgr)
		}
		return string(name)
	}
	for i, fate := range analysis.Fates(t.walker.TraceFrom(p.Sources[0], first)) {
		row := reachRow{from, to.String() + more, pathOf(fate, label), outcomeOf(fate)}
		if i > 0 {
			row.from, row.to = "", "or"
		}
		if fate.Fallback > 0 {
			row.to = "or else"
		}
		t.rows = append(t.rows, row)
	}
}

func (t *reachTable) write(page *Page) {
	if len(t.rows) == 0 {
		return
	}
	rows := append([]reachRow{{"FROM", "TO", "PATH, WITH [WHERE IT IS STORED]", Plain("OUTCOME")}}, t.rows...)
	var widths [3]int
	for _, row := range rows {
		for i, cell := range [...]string{row.from, row.to, row.outcome.text} {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		gap := widths[2] - len(row.outcome.text)
		page.Line(Plain("%-*s  %-*s  ", widths[0], row.from, widths[1], row.to), row.outcome, Plain("%*s  %s", gap, "", row.path))
	}
	page.Line()
}

func outcomeOf(fate analysis.Fate) Span {
	switch {
	case fate.Outcome == analysis.Delivered:
		return Good("%s", fate.Outcome)
	case fate.Reason == "":
		return Bad("%s", fate.Outcome)
	}
	return Bad("%s (%s)", fate.Outcome, fate.Reason)
}

// pathOf gives the queue managers that a message gets to, each with the queues there that store it.
func pathOf(fate analysis.Fate, label func(defs.Name) string) string {
	stops, stores := make([]string, len(fate.Path)), fate.Stores
	for i, qmgr := range fate.Path {
		stops[i] = label(qmgr)
		if len(stores) > 0 && stores[0].Queue.QMgr == qmgr && stores[0].Service != "" {
			stops[i] = "(" + stores[0].Service + ") " + stops[i]
		}
		// Only the last can store it twice, by dead-lettering what it has stored.
		for more := true; more && len(stores) > 0 && stores[0].Queue.QMgr == qmgr; more = i == len(stops)-1 {
			stops[i], stores = stops[i]+"["+storeName(stores[0].Queue.Queue, stores[0].Storage)+"]", stores[1:]
		}
	}
	return strings.Join(stops, " > ")
}

// storeName points out storage that is less than safe.
func storeName(queue defs.Name, storage string) string {
	if storage == defs.Disk.String() {
		return string(queue)
	}
	return fmt.Sprintf("%s (%s)", queue, storage)
}
