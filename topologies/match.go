package topologies

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
)

// MaxSteps bounds the work and memory of matching all of an input's patterns. A step is one name
// tried against one pattern; a match that takes more room to keep counts as several.
const MaxSteps = 20_000_000

// The steps that a match adds.
const (
	placeSteps = 1
	linkSteps  = 1
	mergeSteps = 4
	pairSteps  = 8
	queueSteps = 12
)

// Matcher matches a file's names and patterns against a topology that has just been read. Its
// methods are parsers for package tomlfile, and refuse what matches nothing.
type Matcher struct {
	*Topology

	report     *source.Report
	steps      tomlfile.Quota
	fleets     []fleet
	catalogues map[*Model]*catalogue
	// foreseen are the queues as admin messages will create or update them.
	foreseen  map[*Model][]defs.Queue
	linkNames *Names
	doubts    doubts
}

func newMatcher(report *source.Report) *Matcher {
	steps := tomlfile.Quota{Limit: MaxSteps, Of: "steps for matching names and patterns"}
	return &Matcher{report: report, steps: steps, catalogues: map[*Model]*catalogue{}}
}

// NewMatcher returns a matcher for a topology that was read earlier.
func NewMatcher(t *Topology, report *source.Report) *Matcher {
	m := newMatcher(report)
	m.Topology = t
	for _, qmgr := range t.Tables() {
		if qmgr.Fleet != "" { // for hints, which ask only whether it has a count
			m.fleets = append(m.fleets, fleet{name: qmgr.Fleet, count: 1})
		}
	}
	return m
}

// doubts are what earlier mistakes have left unknown. A miss that they could explain is not reported.
type doubts struct {
	prefixes         []string // of the names of queue managers that may be missing
	links, linkNames bool
}

func (m *Matcher) doubtNames(prefix defs.Name) {
	if len(m.doubts.prefixes) > source.MaxProblems {
		m.doubts.prefixes, prefix = nil, ""
	}
	m.doubts.prefixes = append(m.doubts.prefixes, string(prefix))
}

// hides reports whether a pattern could have matched a queue manager that is missing.
func (d doubts) hides(p pattern.Pattern) bool {
	return slices.ContainsFunc(d.prefixes, func(prefix string) bool {
		return strings.HasPrefix(p.Prefix(), prefix) || !p.IsExact() && strings.HasPrefix(prefix, p.Prefix())
	})
}

// excuse silences a complaint that any missing queue manager could explain.
func (d doubts) excuse(err error) error {
	if d.prefixes != nil {
		return tomlfile.ErrReported
	}
	return err
}

func (m *Matcher) spend(count, each int64) error { return m.steps.Take(count, each) }

// Selection is some patterns, and the queue managers that they match, in file order.
type Selection struct {
	Side Side
	IDs  []ID
}

// Selection reads a pattern, or a list of them, each of which must match a queue manager.
func (m *Matcher) Selection(v *tomlfile.Value) (Selection, error) {
	var s Selection
	lists, err := tomlfile.Some(tomlfile.Then(tomlfile.Pattern, func(p pattern.Pattern) ([]ID, error) {
		s.Side = append(s.Side, p)
		ids, err := m.qmgrs(p)
		if err == nil && len(s.Side) > 1 {
			err = m.spend(int64(len(ids)), mergeSteps)
		}
		return ids, err
	}))(v)
	if err != nil {
		return Selection{}, err
	}
	s.IDs = union(lists)
	return s, nil
}

func union[P ~int32 | ~int](lists [][]P) []P {
	if len(lists) == 1 {
		return lists[0]
	}
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// IDs is Selection, for a caller that needs only the queue managers.
func (m *Matcher) IDs(v *tomlfile.Value) ([]ID, error) {
	s, err := m.Selection(v)
	return s.IDs, err
}

func (m *Matcher) qmgrs(p pattern.Pattern) ([]ID, error) {
	if err := m.spend(m.index.names.Cost(p), 1); err != nil {
		return nil, err
	}
	if ids := m.index.names.Select(p); len(ids) > 0 {
		return ids, nil
	}
	if m.doubts.hides(p) {
		return nil, tomlfile.ErrReported
	}
	if id, aliased := m.index.aliases[defs.Name(p)]; aliased {
		return nil, fmt.Errorf("matches no queue manager's name, only an alias%s", source.DidYouMean(string(m.QMgrs[id].Name)))
	}
	return nil, errors.New("matches no queue manager" + m.report.Hint(string(p), m.spellings))
}

// spellings yields what a user may have meant: each table's name or pattern, then each member's name.
func (m *Matcher) spellings(yield func(string) bool) {
	for _, f := range m.fleets {
		if f.count == 0 && !yield(string(f.name)) || f.count > 0 && !yield(string(f.name)+"*") {
			return
		}
	}
	m.index.names.Names()(yield)
}

// Names are the names of a list of tables, such as the flows. One with no name is matched only by "*".
type Names struct {
	matcher  *Matcher
	index    pattern.Index[int]
	noun     string
	doubtful bool
}

// NewNames indexes count names. If they are doubtful, some may be missing through earlier mistakes.
func (m *Matcher) NewNames(noun string, doubtful bool, count int, name func(int) string) *Names {
	return &Names{m, pattern.NewIndex(count, name), noun, doubtful}
}

// Places reads a pattern, or a list of them, each of which must match a name.
func (n *Names) Places(v *tomlfile.Value) ([]int, error) {
	lists, err := tomlfile.Some(tomlfile.Then(tomlfile.Pattern, n.Match))(v)
	return union(lists), err
}

// Match returns the places of the names that a pattern matches, of which there must be one.
func (n *Names) Match(p pattern.Pattern) ([]int, error) {
	if err := n.matcher.spend(n.index.Cost(p), 1+placeSteps); err != nil {
		return nil, err
	}
	if places := n.index.Select(p); len(places) > 0 {
		return places, nil
	}
	if n.doubtful {
		return nil, tomlfile.ErrReported
	}
	return nil, errors.New("matches the name of no " + n.noun + n.matcher.report.Hint(string(p), n.index.Names()))
}

// Sound reports whether nothing that has been read has a mistake.
func (m *Matcher) Sound() bool { return m.report.Err() == nil }
