package examples

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/route"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/topologies"
	"github.com/mqesim/mqesim/topologies/analysis"
)

// A starter has a few flows, whose messages fit the queues on their way.
const (
	starterFlows    = 10
	starterMessages = 100
	starterSize     = 256
)

// Starter writes a scenario for the MQSC at a path, with a flow over each of its first routes that
// deliver. The defines are "NAME=VALUE".
func Starter(t *topologies.Topology, path string, defines []string) (File, error) {
	ways := findWays(t)
	if len(ways) == 0 {
		return File{}, errors.New("has no queue that takes messages, so there is nothing to run; mqesim check may say why")
	}
	whole, _ := filepath.Abs(path)
	name := strings.TrimSuffix(filepath.Base(whole), filepath.Ext(whole)) + ".toml"
	var text strings.Builder
	fmt.Fprintf(&text, "# A scenario to start from, with flows over the first routes that deliver.\ntopology = %s\n", tomlfile.Quote(filepath.ToSlash(path)))
	if len(defines) > 0 {
		var quoted []string
		for _, define := range defines {
			quoted = append(quoted, tomlfile.Quote(define))
		}
		fmt.Fprintf(&text, "define = [%s]\n", strings.Join(quoted, ", "))
	}
	for i, w := range ways {
		fmt.Fprintf(&text, starterFlow, w.ends, i+1, w.from, w.to, starterMessages)
		if w.fleeting {
			text.WriteString("persistent = true # The queue has DEFPSIST(NO). Take this out if your application relies on that.\n")
		}
	}
	return File{name, text.String() + ways[0].faults()}, nil
}

const starterFlow = `
[[flow]] # %s
name = "flow%d"
from = %q
to = %q
count = %d
every = "1s"
confirm = true
`

// way is a name that an application can put to.
type way struct {
	from defs.Name
	to   defs.Address
	// next is the queue manager after the first, if there is one, and ends says where messages arrive.
	next defs.Name
	ends string
	// fleeting says that its messages are not persistent by default. Where they are, a flow leaves
	// that to DEFPSIST, so that a change of it shows.
	fleeting bool
}

func (w way) faults() string {
	text := fmt.Sprintf("\n# Faults to try, by taking out the # signs.\n\n# [[fault]]\n# kind = \"power-loss\"\n# qmgr = %q\n# at = \"30s\"\n# for = \"20s\"\n", cmp.Or(w.next, w.from))
	if w.next != "" {
		text += fmt.Sprintf("\n# [[fault]]\n# kind = \"partition\"\n# between = [%q, %q]\n# at = \"1m\"\n# for = \"10m\"\n", w.from, w.next)
	}
	return text
}

// findWays takes one way to each queue, from each queue manager in turn. Only if none leaves its
// queue manager does it take those that stay.
func findWays(t *topologies.Topology) []way {
	walker, reached := analysis.NewWalker(t), map[string]bool{}
	var rounds [starterFlows][]way
	var staying []way
	for id, qmgr := range t.Tables() {
		round := 0
		for _, address := range addressesOn(t, qmgr) {
			if round == starterFlows || len(rounds[0]) == starterFlows {
				break
			}
			switch w, sound := wayOf(walker.Trace(id, address), address); {
			case !sound || reached[w.ends]:
			case w.next == "":
				staying = append(staying, w)
			default:
				reached[w.ends], rounds[round] = true, append(rounds[round], w)
				round++
			}
		}
	}
	ways := slices.Concat(rounds[:]...)
	if len(ways) == 0 {
		ways = slices.CompactFunc(staying, func(a, b way) bool { return a.ends == b.ends })
	}
	return ways[:min(len(ways), starterFlows)]
}

// addressesOn are the queue manager's own queues, those of its clusters, and a queue on each neighbour.
func addressesOn(t *topologies.Topology, qmgr topologies.QMgr) (addresses []defs.Address) {
	if qmgr.Defs.IBM == nil {
		return nil
	}
	for i := range qmgr.Defs.IBM.Queues {
		addresses = append(addresses, defs.Address{Queue: qmgr.Defs.IBM.Queues[i].Name})
	}
	for name := range t.Directory().Adverts() {
		addresses = append(addresses, defs.Address{Queue: name})
	}
	for _, channel := range qmgr.Table().Channels() {
		if peer, found := t.Find(channel.Peer); found {
			queues := t.QMgrs[peer].Defs.Queues
			if place := slices.IndexFunc(queues, func(q defs.Queue) bool { return q.Type == defs.Local && !defs.IsSystem(q.Name) }); place >= 0 {
				addresses = append(addresses, defs.Address{Queue: queues[place].Name, QMgr: channel.Peer})
			}
		}
	}
	return slices.DeleteFunc(addresses, func(a defs.Address) bool { return defs.IsSystem(a.Queue) })
}

func wayOf(routes []analysis.Route, address defs.Address) (w way, sound bool) {
	var ends []string
	for i := range routes {
		r := &routes[i]
		if r.Outcome != analysis.Delivered || r.Queue == r.Last().Table.DeadLetterQueue() || slices.ContainsFunc(r.Hops, isCramped) {
			return way{}, false
		}
		if w.from, w.to = r.Hops[0].Request.Self, address; len(r.Hops) > 1 {
			w.next = cmp.Or(w.next, r.Hops[1].Request.Self)
		}
		ends, w.fleeting = append(ends, r.Fate().Queue.String()), w.fleeting || r.Fleeting()
	}
	slices.Sort(ends)
	ends = slices.Compact(ends)
	if w.ends = "to " + ends[0]; len(ends) > 1 {
		w.ends += fmt.Sprintf(" and %d more", len(ends)-1)
	}
	return w, true
}

func isCramped(hop analysis.Hop) bool {
	if hop.IBM != nil && hop.IBM.Channel != nil && hop.IBM.Channel.MaxSize < starterSize {
		return true
	}
	return hop.Queue != nil && (hop.Queue.MaxDepth != 0 && hop.Queue.MaxDepth < starterMessages || route.SizeLimit(hop.Queue) < starterSize)
}
