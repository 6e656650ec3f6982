package hunt

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

// keptOfFleet is how many of a fleet's members a hunt keeps. They are alike, a trial uses few of
// them, and the rest would only poll.
const keptOfFleet = 10

// thinning is the --set arguments that cut large fleets down, and the words for what they leave out.
func (q *Quarry) thinning() (cuts, notes []string) {
	qmgrs := q.Topology.QMgrs
	if slices.ContainsFunc(qmgrs, turnsCallersAway) {
		return nil, nil
	}
	for first, end := 0, 0; first < len(qmgrs); first = end {
		for end < len(qmgrs) && qmgrs[end].Model == qmgrs[first].Model {
			end++
		}
		if end-first <= keptOfFleet {
			continue
		}
		fleet := string(qmgrs[first].Fleet)
		if kept := max(keptOfFleet, q.lastNamed(fleet)); kept < end-first {
			cuts = append(cuts, fmt.Sprintf("qmgr.%s.count=%d", fleet, kept))
			notes = append(notes, fmt.Sprintf("all but %d of the %s members of %s", kept, units.FormatCount(int64(end-first)), fleet))
		}
	}
	return cuts, notes
}

// turnsCallersAway reports whether the size of a fleet could decide who gets a channel.
func turnsCallersAway(qmgr topologies.QMgr) bool {
	return slices.ContainsFunc(qmgr.Defs.Listeners, func(l defs.Listener) bool { return l.MaxChannels > 0 || l.Channel == defs.PeerToPeer })
}

// lastNamed is the highest number of a fleet's member that a definition or an address gives.
func (q *Quarry) lastNamed(fleet string) (last int) {
	text := slices.Clone(q.Network)
	for _, flow := range q.Flows {
		text = append(text, flow.Text...)
	}
	for _, c := range q.Consumers {
		text = append(text, c.Text...)
	}
	for _, a := range q.Admins {
		text = append(text, a.Object...)
	}
	for _, flow := range q.Flows {
		if len(flow.Targets) == 1 {
			text = fmt.Appendln(text, flow.Targets[0])
		}
	}
	for _, match := range regexp.MustCompile(regexp.QuoteMeta(fleet)+`(\d{1,9})`).FindAllSubmatch(text, -1) {
		number, _ := strconv.Atoi(string(match[1]))
		last = max(last, number)
	}
	return last
}
