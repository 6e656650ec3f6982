package reports

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

const queuesDrawn = 6

// drawing is a network with a node for each [[qmgr]] table, and for each host that is not defined.
type drawing struct {
	*analysis.Walker
	fleets *fleets
	nodes  [][]string // lines of text
	places map[defs.Name]int
	edges  []edge
	drawn  map[edge]bool
	// taken are the steps from node to node of the routes that were asked for.
	taken map[[2]int]bool
}

// edge is a direct connection, or else a pull. It points the way that messages go.
type edge struct {
	from, to       int
	label          string
	pulled, broken bool
}

func (r Reach) drawing() *drawing {
	d := &drawing{Walker: r.Walker, places: map[defs.Name]int{}, drawn: map[edge]bool{}, taken: map[[2]int]bool{}}
	d.fleets = newFleets(d.Topology)
	for _, qmgr := range d.Topology.Tables() {
		d.places[qmgr.Name], d.nodes = len(d.nodes), append(d.nodes, nodeText(qmgr, d.fleets.byModel[qmgr.Model].size))
	}
	for id := range topologies.ID(len(d.Topology.QMgrs)) {
		d.addEdges(id)
	}
	if r.Scope.Pointed() {
		d.mark(r.Rows)
	}
	return d
}

func nodeText(qmgr topologies.QMgr, size int) []string {
	title := string(qmgr.TableName())
	if qmgr.Fleet != "" {
		title += " × " + units.FormatCount(int64(size))
	}
	lines := []string{title + " (" + qmgr.Defs.Role.String() + ")"}
	for i, queue := range qmgr.Defs.Queues {
		if i == queuesDrawn && len(qmgr.Defs.Queues) > i+1 {
			return append(lines, "and "+units.Counted(int64(len(qmgr.Defs.Queues)-i), "more queue"))
		}
		lines = append(lines, fmt.Sprintf("%v: %v", queue.Type, defs.Address{Queue: queue.Name, QMgr: queue.QMgr}))
	}
	return lines
}

func (d *drawing) addEdges(id topologies.ID) {
	qmgr := d.Topology.QMgrs[id]
	here := d.place(qmgr.Name)
	for i := range qmgr.Defs.Connections {
		if connection := &qmgr.Defs.Connections[i]; connection.Form == defs.Direct {
			host, obstacle := d.Dial(id, connection)
			to := connection.Host
			if obstacle != topologies.NoHost {
				to = d.Name(host)
			}
			d.add(edge{here, d.place(to), connection.Adapter.String(), false, obstacle != topologies.Clear})
		}
	}
	for _, home := range qmgr.Table().HomeServers() {
		pull, server := d.PullOf(id, home), home.QMgr
		if pull.Reason == defs.OK {
			server = d.Name(pull.Server())
		}
		d.add(edge{d.place(server), here, "pull " + string(home.Name), true, pull.Reason != defs.OK})
	}
}

// place is the node for a name.
func (d *drawing) place(name defs.Name) int {
	first := d.fleets.of(string(name)).first
	if _, known := d.places[first]; !known {
		d.places[first], d.nodes = len(d.nodes), append(d.nodes, []string{string(name) + " (not defined)"})
	}
	return d.places[first]
}

func (d *drawing) add(e edge) {
	if e.broken {
		e.label += " (fails)"
	}
	if !d.drawn[e] {
		d.drawn[e], d.edges = true, append(d.edges, e)
	}
}

func (d *drawing) mark(rows []analysis.Row) {
	for _, row := range rows {
		for _, fate := range row.Fates {
			for i, next := range fate.Path[1:] {
				d.taken[[2]int{d.place(fate.Path[i]), d.place(next)}] = true
			}
		}
	}
}

func (d *drawing) bold(e edge) bool { return d.taken[[2]int{e.from, e.to}] && !e.broken }

// WriteDOT draws the network for Graphviz.
func (r Reach) WriteDOT(to io.Writer) error {
	d, page := r.drawing(), NewPage(to, false)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`).Replace
	page.Line(Plain("digraph network {"))
	page.Line(Plain("  rankdir=LR; node [shape=box];"))
	for i, lines := range d.nodes {
		page.Line(Plain(`  n%d [label="%s"];`, i, escape(strings.Join(lines, "\n"))))
	}
	for _, e := range d.edges {
		look := only(e.pulled, ", style=dashed") + only(e.broken, ", color=red") + only(d.bold(e), ", penwidth=3")
		page.Line(Plain(`  n%d -> n%d [label="%s"%s];`, e.from, e.to, escape(e.label), look))
	}
	page.Line(Plain("}"))
	return page.Flush()
}

// WriteMermaid draws the network as a Mermaid flowchart.
func (r Reach) WriteMermaid(to io.Writer) error {
	d, page := r.drawing(), NewPage(to, false)
	page.Line(Plain("flowchart LR"))
	for i, lines := range d.nodes {
		page.Line(Plain(`  n%d["%s"]`, i, mermaidText(strings.Join(lines, "\n"))))
	}
	for i, e := range d.edges {
		arrow := "-->"
		if e.pulled {
			arrow = "-.->"
		}
		page.Line(Plain(`  n%d %s|"%s"| n%d`, e.from, arrow, mermaidText(e.label), e.to))
		if look := only(e.broken, "stroke:red") + only(d.bold(e), "stroke-width:4px"); look != "" {
			page.Line(Plain("  linkStyle %d %s", i, look))
		}
	}
	return page.Flush()
}

// mermaidText gives by its number whatever Mermaid might take for Markdown, HTML, an icon, a link or a comment.
func mermaidText(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			escaped.WriteString("<br>")
		case unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" (),×", r):
			escaped.WriteRune(r)
		default:
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}
