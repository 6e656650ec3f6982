package analysis

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/units"
	"github.com/mqesim/mqesim/topologies"
)

// MaxPairs bounds the pairs of a queue manager and a name that one of its patterns may match.
// Twins count as one.
const MaxPairs = 5_000_000

var errTooWide = fmt.Errorf("the patterns in destinations match more than the limit of %s pairs of queue managers; "+
	"define those that are alike as one fleet, with count", units.FormatCount(MaxPairs))

// Survey examines one topology, or two versions of one side by side.
type Survey struct {
	scope    Scope
	versions []*Walker
	sources  []*twins
	// callables are what an address may give as its queue manager: each set of twins, and each alias.
	callables [][]defs.Name
	callable  pattern.Index[int]
	bundles   map[owners]*bundle
	classes   []*clusterClass
	classOf   map[defs.Name]*clusterClass
}

// NewSurvey prepares a survey of one or two versions, or says which limit it would pass.
func NewSurvey(scope Scope, versions ...*Walker) (*Survey, error) {
	all, afforded := findTwins(versions, scope.From, pattern.Pattern(scope.To.QMgr))
	s := &Survey{scope: scope, versions: versions, bundles: map[owners]*bundle{}}
	for _, t := range all {
		if s.callables = append(s.callables, t.names); cmp.Or(scope.From, "*").Match(string(t.names[0])) && !s.leavesOut(t) {
			s.sources = append(s.sources, t)
		}
	}
	if s.addAliases(); scope.To == (defs.Address{}) && len(s.sources) > 0 {
		s.classify()
	}
	s.callable = pattern.NewIndex(len(s.callables), func(i int) string { return string(s.callables[i][0]) })
	if !afforded || s.pairs() > MaxPairs {
		return nil, errTooWide
	}
	return s, nil
}

func (s *Survey) leavesOut(source *twins) bool {
	return s.scope.MQeOnly && s.versions[0].Topology.QMgrs[source.ids[0]].Defs.IBM != nil
}

func (s *Survey) addAliases() {
	for _, w := range s.versions {
		for _, qmgr := range w.Topology.Tables() {
			for _, alias := range qmgr.Defs.Aliases {
				s.callables = append(s.callables, []defs.Name{alias})
			}
		}
	}
}

func (s *Survey) pairs() (most int64) {
	if s.scope.To != (defs.Address{}) {
		return int64(len(s.sources)) * s.callable.Cost(pattern.Pattern(s.scope.To.QMgr))
	}
	for version, w := range s.versions {
		var pairs int64
		for _, source := range s.sources {
			if id := source.ids[version]; id != absent {
				pairs += s.matches(&w.Topology.QMgrs[id].Defs)
			}
		}
		most = max(most, pairs)
	}
	return most
}

func (s *Survey) matches(qmgr *defs.QMgr) (count int64) {
	for i := range qmgr.Queues {
		for _, destination := range qmgr.Queues[i].Destinations {
			count += s.callable.Cost(destination)
		}
	}
	return count
}

// Sources yields one queue manager of each set of twins in the first version, with all their names.
func (s *Survey) Sources() iter.Seq2[topologies.ID, []defs.Name] {
	return func(yield func(topologies.ID, []defs.Name) bool) {
		for _, source := range s.sources {
			if source.ids[0] != absent && !yield(source.ids[0], source.names) {
				return
			}
		}
	}
}

// Group is pairs whose routes all go alike.
type Group struct {
	Pairs
	// Routes are the ends of the first pair's in each version: none where that lacks the source.
	Routes [maxVersions][]Route
	// Probe marks an address that no application is known to use.
	Probe bool
}

// Visit traces each group. A group, and its routes, last until visit returns or uses a walker.
func (s *Survey) Visit(visit func(*Group)) {
	v := visitor{targets: targets{Survey: s}, visit: visit}
	for _, source := range s.sources {
		v.reset(source)
		v.gatherAll()
		for i := range v.list {
			v.examine(&v.list[i])
		}
	}
}

type visitor struct {
	targets
	visit func(*Group)
	group Group
}

func (v *visitor) gatherAll() {
	if to := v.scope.To; to != (defs.Address{}) {
		v.matching(pattern.Pattern(to.QMgr), func(found *target) { found.named = []defs.Name{to.Queue} })
		return
	}
	for version, w := range v.versions {
		if id := v.source.ids[version]; id != absent {
			v.gather(version, w.Topology.QMgrs[id])
		}
	}
}

func (v *visitor) examine(t *target) {
	named := newBundle(t.named).names
	for i := range named {
		v.visit(v.trace(t, named[i:i+1]))
	}
	v.examineClasses(t, named)
	if !v.explore(t, v.queuesOf(t), named) && v.scope.Probes && slices.Contains(t.toward[:], true) {
		group := v.trace(t, []defs.Name{v.versions[0].Probe()})
		group.Probe = true
		v.visit(group)
	}
}

// explore visits a bundle's queues but for some, and reports whether there were any.
func (v *visitor) explore(t *target, b *bundle, except []defs.Name) bool {
	queues := b.without(except)
	if len(queues) == 0 {
		return false
	}
	group := v.trace(t, queues)
	parts := v.split(b, group)
	for _, part := range parts {
		v.explore(t, part, except)
	}
	if parts == nil {
		v.visit(group)
	}
	return true
}

func (v *visitor) split(b *bundle, group *Group) []*bundle {
	for version, w := range v.versions {
		if len(group.Queues) == 1 || group.Routes[version] == nil {
			continue
		}
		// Where there are several ways, the ends do not show every hop that had a say.
		if w.explored != nil {
			return b.singly()
		}
		if parts := b.splitAlong(group.Routes[version]); parts != nil {
			return parts
		}
	}
	return nil
}

func (v *visitor) trace(t *target, queues []defs.Name) *Group {
	v.group = Group{Pairs: Pairs{v.source.names, queues, t.names}}
	for version, w := range v.versions {
		if id := v.source.ids[version]; id != absent {
			v.group.Routes[version] = w.Trace(id, v.group.First())
		}
	}
	return &v.group
}
